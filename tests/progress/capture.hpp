// A graph on whichever device stands behind a test.
#pragma once

#include <functional>

#include "backend/device.hpp"

namespace seam::test {

/// Returns what replays `work` on `stream`. The device is a GPU or the deferred one.
std::function<void()> capture(detail::Device& device, Stream stream,
                              const std::function<void()>& work);

}  // namespace seam::test
