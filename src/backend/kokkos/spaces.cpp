// Compiles the Kokkos back end for each execution space, and chooses a space's back end.
#include <seam/kokkos/binding.hpp>
#include <type_traits>

#include "backend/kokkos/device.hpp"

namespace seam::detail {
namespace {

template <class Visitor>
auto visit_space(KokkosSpace space, Visitor visitor) {
  if (space == KokkosSpace::preferred) {
    return visitor(std::type_identity<Kokkos::DefaultExecutionSpace>());
  }
#ifdef KOKKOS_ENABLE_SERIAL
  if (space == KokkosSpace::serial) return visitor(std::type_identity<Kokkos::Serial>());
#endif
  return visitor(std::type_identity<Kokkos::DefaultHostExecutionSpace>());
}

/// The back end of this build, other than kokkos, that shares the space's memory and streams.
template <class Space>
constexpr Backend native_backend = portable::on_host<Space> ? Backend::host : Backend::kokkos;
#if defined(KOKKOS_ENABLE_CUDA) && defined(SEAM_WITH_CUDA)
template <>
constexpr Backend native_backend<Kokkos::Cuda> = Backend::cuda;
#elif defined(KOKKOS_ENABLE_HIP) && defined(SEAM_WITH_HIP)
template <>
constexpr Backend native_backend<Kokkos::HIP> = Backend::hip;
#endif

}  // namespace

std::optional<Backend> choose_kokkos_backend(std::optional<Backend> asked, KokkosSpace space) {
  return visit_space(space, [&](auto tag) -> std::optional<Backend> {
    using Space = typename decltype(tag)::type;
    constexpr Backend native = native_backend<Space>;
    // On the host, Kokkos's threads are the ones that the caller has set up.
    if (!asked) return native == Backend::host ? Backend::kokkos : native;
    return *asked == native || *asked == Backend::kokkos ? asked : std::nullopt;
  });
}

std::shared_ptr<Device> make_kokkos_device(KokkosSpace space,
                                           std::shared_ptr<const void> instance) {
  if (!Kokkos::is_initialized()) fail(ErrorCode::invalid_state, "Kokkos is not initialised");
  return visit_space(space, [&](auto tag) -> std::shared_ptr<Device> {
    using Space = typename decltype(tag)::type;
    using Chosen = std::conditional_t<portable::on_host<Space>, portable::KokkosDevice<Space>,
                                      portable::KokkosAccelerator<Space>>;
    return std::make_shared<Chosen>(std::static_pointer_cast<const Space>(std::move(instance)));
  });
}

}  // namespace seam::detail
