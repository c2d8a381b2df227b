#include "support/kokkos.hpp"

#include <seam/kokkos/binding.hpp>

namespace seam::test {

void start_kokkos() { Kokkos::initialize(); }
void stop_kokkos() { Kokkos::finalize(); }

std::shared_ptr<detail::Device> make_kokkos_device() {
  return detail::make_kokkos_device(detail::KokkosSpace::preferred,
                                    std::make_shared<Kokkos::DefaultExecutionSpace>());
}

}  // namespace seam::test
