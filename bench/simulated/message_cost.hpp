// Charges both ends of a message for the processor's time, through MPI's profiling interface.
// SimGrid can do that itself only for eager messages, which take it time quadratic in their number.
#pragma once

namespace seam::simulated {

/// At each end, before the cost of its bytes.
inline constexpr double seconds_per_message = 0.5e-6;

}  // namespace seam::simulated
