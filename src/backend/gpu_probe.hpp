// What the rest of the back-end layer asks of the GPU code, with or without a GPU back end.
#pragma once

#include <memory>

#include "backend/device.hpp"

namespace seam::detail {

/// Recognises GPU memory without starting a GPU context, which a host program should not pay for.
class GpuProbe {
 public:
  GpuProbe() noexcept;

  /// The host cannot read this address.
  [[nodiscard]] bool is_gpu_only(const void* data) const noexcept;

 private:
  [[maybe_unused]] void* query_ = nullptr;
};

/// The current GPU. Throws `unavailable` with the reason.
std::shared_ptr<Device> make_gpu_device();

}  // namespace seam::detail
