#include "bench/local/views.hpp"

#include <cstdlib>
#include <seam/kokkos.hpp>

#include "base/fail.hpp"

namespace seam::bench {
namespace {

template <class Space>
void visit_paths(const Space& space, const Problem& problem, Options options, void* field,
                 const SchemeVisitor& visit) {
  const Kokkos::View<double**, Kokkos::LayoutRight, Space, Kokkos::MemoryUnmanaged> u(
      static_cast<double*>(field), problem.points(), problem.variant.width);
  for (const char* name : {"Seam through Views", "Seam on Kokkos kernels"}) {
    kokkos::GatherScatter gs(space, MPI_COMM_SELF, problem.ids, options);
    const Mask mask = gs.mask(problem.masked);
    const Apply how{.op = problem.variant.average ? Op::average : Op::sum,
                    .mask = problem.variant.mask ? &mask : nullptr};
    visit(name, "all", [&] { gs.apply(space, u, how); });
    options.backend = Backend::kokkos;
  }
}

}  // namespace

void for_each_view_path(detail::Device& device, const Problem& problem, Options options,
                        void* field, [[maybe_unused]] Stream stream, const SchemeVisitor& visit) {
  if (problem.variant.type != Type::float64 || problem.variant.layout != Layout::interleaved) {
    detail::fail(ErrorCode::invalid_argument, "--kokkos takes only interleaved float64 fields");
  }
  if (!Kokkos::is_initialized()) {
    Kokkos::initialize();
    std::atexit([] { Kokkos::finalize(); });
  }
  options.backend = device.backend();
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
  if (device.backend() != Backend::host) {
#if defined(KOKKOS_ENABLE_CUDA)
    const Kokkos::Cuda space(static_cast<cudaStream_t>(stream.native()));
#else
    const Kokkos::HIP space(static_cast<hipStream_t>(stream.native()));
#endif
    return visit_paths(space, problem, options, field, visit);
  }
#endif
  visit_paths(Kokkos::DefaultHostExecutionSpace(), problem, options, field, visit);
}

}  // namespace seam::bench
