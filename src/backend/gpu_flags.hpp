// Raising and awaiting flags in stream order.
#pragma once

#include <span>

#include "backend/device.hpp"

namespace seam::detail::gpu {

/// Uses the stream's own memory operations where the driver has them, and else a one-thread kernel,
/// which works on any GPU and any memory but holds a multiprocessor while it waits. AMD documents
/// its stream wait for signal memory alone, which cannot be shared, so AMD GPUs take the kernel.
class FlagQueue {
 public:
  /// For the current GPU.
  explicit FlagQueue(bool always_by_kernel = false) noexcept;

  /// Stores the flags in order, then waits for the others.
  void signal_and_await(std::span<const FlagStore> stores, std::span<Flag* const> flags,
                        Stream stream);

 private:
  void* batch_ = nullptr;
  bool flushes_ = false;
};

/// A kernel's first launch may wait for the whole GPU, which the next function cannot afford.
void load_fault_kernel();
/// Makes the current GPU fault, past the streams that wait for flags.
void launch_fault_kernel() noexcept;

}  // namespace seam::detail::gpu
