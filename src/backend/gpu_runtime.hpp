// The thin header between CUDA and HIP. SEAM_GPU(Malloc) is cudaMalloc or hipMalloc; the few
// names that differ by more than the prefix are defined here.
#pragma once

#if defined(SEAM_WITH_HIP)
#include <hip/hip_runtime.h>
#define SEAM_GPU(name) hip##name
#else
#include <cuda_runtime.h>
#define SEAM_GPU(name) cuda##name
#endif

#include <cstddef>
#include <seam/field.hpp>
#include <seam/options.hpp>

#include "base/fail.hpp"

namespace seam::detail::gpu {

using Status = SEAM_GPU(Error_t);
using NativeStream = SEAM_GPU(Stream_t);
using NativeEvent = SEAM_GPU(Event_t);

inline constexpr Status success = SEAM_GPU(Success);

#if defined(SEAM_WITH_HIP)
inline constexpr Backend backend = Backend::hip;
inline constexpr Status no_memory = hipErrorOutOfMemory;
using Properties = hipDeviceProp_t;

inline Status allocate_pinned(void** data, std::size_t bytes) {
  return hipHostMalloc(data, bytes,
                       hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent);
}
inline Status free_pinned(void* data) { return hipHostFree(data); }
#else
inline constexpr Backend backend = Backend::cuda;
inline constexpr Status no_memory = cudaErrorMemoryAllocation;
using Properties = cudaDeviceProp;

inline Status allocate_pinned(void** data, std::size_t bytes) {
  return cudaHostAlloc(data, bytes, cudaHostAllocPortable | cudaHostAllocMapped);
}
inline Status free_pinned(void* data) { return cudaFreeHost(data); }
#endif

inline NativeStream native(Stream stream) { return static_cast<NativeStream>(stream.native()); }

/// Forgets a failure that has been dealt with, so that the caller's next check does not see it.
inline void clear_error() noexcept { static_cast<void>(SEAM_GPU(GetLastError)()); }

inline void check(Status status, const char* action) {
  if (status == success) return;
  clear_error();
  fail(status == no_memory ? ErrorCode::out_of_memory : ErrorCode::device, "the GPU failed to ",
       action, ": ", SEAM_GPU(GetErrorString)(status));
}

inline void check_launch(const char* action) { check(SEAM_GPU(GetLastError)(), action); }

}  // namespace seam::detail::gpu
