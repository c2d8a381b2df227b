// The host standing in for a GPU, so that tests without one cover what only a GPU path does.
//
// Another thread runs the queued work, late, and picks among the streams at random; new memory is
// poisoned. A missing event or flag therefore shows as a wrong value.
#pragma once

#include <memory>

#include "backend/device.hpp"

namespace seam::test {

std::shared_ptr<detail::Device> make_deferred_device();

}  // namespace seam::test
