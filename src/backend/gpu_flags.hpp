// Raising and awaiting flags in stream order.
#pragma once

#include <span>

#include "backend/device.hpp"

namespace seam::detail::gpu {

/// Stores the flags in order, then waits for the others, with a one-thread kernel. It works on
/// any GPU and any memory, but holds a multiprocessor while it waits.
void signal_and_await_by_kernel(std::span<const FlagStore> stores, std::span<Flag* const> flags,
                                Stream stream);

/// The same, by the stream's own memory operations where the driver has them. AMD documents its
/// stream wait for signal memory alone, which cannot be shared, so AMD GPUs take the kernel.
class FlagQueue {
 public:
  FlagQueue() noexcept;

  void signal_and_await(std::span<const FlagStore> stores, std::span<Flag* const> flags,
                        Stream stream);

 private:
  [[maybe_unused]] void* batch_ = nullptr;
};

}  // namespace seam::detail::gpu
