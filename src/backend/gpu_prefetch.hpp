// Moving managed memory ahead of its use.
#pragma once

#include "kernels/gpu/runtime.hpp"

namespace seam::detail::gpu {

/// To GPU `ordinal`, or from it to the host. Leaves other kinds of memory alone, and does nothing
/// for a GPU that cannot page on demand, where the runtime would report an error.
inline void prefetch(const void* data, std::size_t bytes, int ordinal, bool to_host,
                     Stream stream) {
  int pages = 0;
#if defined(SEAM_ON_NVIDIA)
  cudaPointerAttributes attributes{};
  if (cudaPointerGetAttributes(&attributes, data) != cudaSuccess ||
      cudaDeviceGetAttribute(&pages, cudaDevAttrConcurrentManagedAccess, ordinal) != cudaSuccess) {
    clear_error();
  }
  if (attributes.type != cudaMemoryTypeManaged || pages == 0) return;
#else
  hipPointerAttribute_t attributes{};
  if (hipPointerGetAttributes(&attributes, data) != success ||
      hipDeviceGetAttribute(&pages, hipDeviceAttributeConcurrentManagedAccess, ordinal) !=
          success) {
    clear_error();
  }
  if (attributes.isManaged == 0 || pages == 0) return;
#endif
#if !defined(SEAM_WITH_HIP) && CUDART_VERSION >= 13000
  cudaMemLocation target{};
  target.type = to_host ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
  target.id = ordinal;
  check(cudaMemPrefetchAsync(data, bytes, target, 0, native(stream)), "prefetch");
#else
  const int target = to_host ? SEAM_GPU(CpuDeviceId) : ordinal;
  check(SEAM_GPU(MemPrefetchAsync)(data, bytes, target, native(stream)), "prefetch");
#endif
}

}  // namespace seam::detail::gpu
