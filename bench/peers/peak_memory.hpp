// The most resident memory that a step adds to this process.
#pragma once

#include <cstdint>
#include <optional>

namespace seam::bench {

class PeakMemory {
 public:
  /// Starts to watch, after handing freed memory back, which the step could otherwise reuse unseen.
  PeakMemory();

  /// Nothing if the system does not tell.
  [[nodiscard]] std::optional<std::uint64_t> added_bytes() const;

 private:
  std::optional<std::uint64_t> at_start_;
};

}  // namespace seam::bench
