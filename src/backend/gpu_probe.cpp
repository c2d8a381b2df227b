#include "backend/gpu_probe.hpp"

#include "base/shared_library.hpp"
#include "kernels/gpu/runtime.hpp"

#if defined(SEAM_ON_NVIDIA)
#include <cuda.h>
#endif

namespace seam::detail {

Backend gpu_backend() noexcept { return gpu::backend; }

int gpu_count() noexcept {
  int count = 0;
  if (SEAM_GPU(GetDeviceCount)(&count) == gpu::success) return count;
  gpu::clear_error();
  return 0;
}

void select_gpu(int index) { gpu::check(SEAM_GPU(SetDevice)(index), "select a device"); }

#if defined(SEAM_ON_NVIDIA)

// Unlike the runtime, the driver answers "not initialised" rather than initialising itself.
GpuProbe::GpuProbe() noexcept {
  static void* const driver = open_library("libcuda.so.1");  // A search that fails is slow.
  if (driver != nullptr) query_ = dlsym(driver, "cuPointerGetAttributes");
}

bool GpuProbe::is_gpu_only(const void* data) const noexcept {
  if (query_ == nullptr) return false;
  unsigned type = 0;
  unsigned managed = 0;
  CUpointer_attribute questions[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                     CU_POINTER_ATTRIBUTE_IS_MANAGED};
  void* answers[] = {&type, &managed};
  const CUresult status = reinterpret_cast<decltype(&cuPointerGetAttributes)>(query_)(
      2, questions, answers, reinterpret_cast<CUdeviceptr>(data));
  return status == CUDA_SUCCESS && type == CU_MEMORYTYPE_DEVICE && managed == 0;
}

#else

GpuProbe::GpuProbe() noexcept : query_(gpu_count() > 0 ? this : nullptr) {}

bool GpuProbe::is_gpu_only(const void* data) const noexcept {
  return query_ != nullptr && gpu::inspect(data).kind == gpu::Allocation::device;
}

#endif

}  // namespace seam::detail
