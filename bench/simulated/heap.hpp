// Counts each simulated rank's heap. All ranks share one process, so the system cannot tell.
#pragma once

#include <cstdint>

namespace seam::simulated {

struct Heap {
  std::int64_t bytes = 0;
  std::int64_t peak_bytes = 0;
};

/// Adds what the calling rank allocates and frees to `heap`, or to none if that is null. Returns
/// the one before.
Heap* count_heap_in(Heap* heap);

}  // namespace seam::simulated
