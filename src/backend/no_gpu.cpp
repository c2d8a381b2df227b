// Takes the place of the GPU code in a build without it.
#include "backend/gpu_probe.hpp"
#include "base/fail.hpp"

namespace seam::detail {

GpuProbe::GpuProbe() noexcept = default;

bool GpuProbe::is_gpu_only(const void* /*data*/) const noexcept { return false; }

Backend gpu_backend() noexcept { return Backend::host; }

int gpu_count() noexcept { return 0; }

void select_gpu(int /*index*/) { fail(ErrorCode::unavailable, "this build has no GPU back end"); }

std::shared_ptr<Device> make_gpu_device() {
  fail(ErrorCode::unavailable, "this build has no GPU back end");
}

}  // namespace seam::detail
