// Timing on the GPU.
#pragma once

#include <functional>
#include <seam/field.hpp>

namespace seam::bench {

/// The GPU's time for the work that `queue` puts on `stream`, between two events. The stream is
/// kept busy meanwhile, as a solver's is, so that small kernels do not wait for their launches.
double gpu_seconds(Stream stream, const std::function<void()>& queue);

}  // namespace seam::bench
