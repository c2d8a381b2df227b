#include "support/device.hpp"

#include "support/world.hpp"

namespace seam::test {

std::shared_ptr<detail::Device> test_device(int threads) {
  if (auto brought = device()) return brought;
  return detail::make_device(backend(), threads);
}

}  // namespace seam::test
