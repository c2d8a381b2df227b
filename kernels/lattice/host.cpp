#include "kernels/lattice/launch.hpp"

namespace seam::detail::qcd {

template <class Kernel>
void run_on_host(const Kernel& kernel, [[maybe_unused]] int threads) {
  const int sites = kernel.sites();
  const int copies = kernel.copies.count();
#ifdef _OPENMP
#pragma omp parallel for num_threads(threads) if (threads > 1) schedule(static)
#endif
  for (int item = 0; item < sites; ++item) {
    for (int copy = 0; copy < copies; ++copy) kernel(item, copy);
  }
}

#define SEAM_INSTANTIATE(...) template void run_on_host(const __VA_ARGS__&, int);
SEAM_LATTICE_KERNELS(SEAM_INSTANTIATE)
#undef SEAM_INSTANTIATE

}  // namespace seam::detail::qcd
