// The device under test.
#pragma once

#include <memory>

#include "backend/device.hpp"

namespace seam::test {

std::shared_ptr<detail::Device> test_device(int threads = 1);

}  // namespace seam::test
