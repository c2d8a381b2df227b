// The device under test. Another back end runs the kernel tests by linking its own definition.
#pragma once

#include <memory>

#include "backend/device.hpp"

namespace seam::test {

std::shared_ptr<detail::Device> test_device(int threads = 1);

}  // namespace seam::test
