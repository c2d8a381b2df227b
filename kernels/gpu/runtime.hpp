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

#if !defined(SEAM_WITH_HIP) || defined(__HIP_PLATFORM_NVIDIA__)
#define SEAM_ON_NVIDIA
#endif

#include <cstddef>
#include <limits>
#include <seam/field.hpp>
#include <seam/options.hpp>
#include <type_traits>

#include "base/fail.hpp"

namespace seam::detail::gpu {

using Status = SEAM_GPU(Error_t);
using NativeStream = SEAM_GPU(Stream_t);
using NativeEvent = SEAM_GPU(Event_t);

inline constexpr Status success = SEAM_GPU(Success);

#if defined(SEAM_WITH_HIP)
inline constexpr Backend backend = Backend::hip;
inline constexpr Status no_memory = hipErrorOutOfMemory;
inline constexpr auto memory_clock = hipDeviceAttributeMemoryClockRate;
using Properties = hipDeviceProp_t;

inline Status allocate_pinned(void** data, std::size_t bytes) {
  return hipHostMalloc(data, bytes,
                       hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent);
}
inline Status free_pinned(void* data) { return hipHostFree(data); }
#else
inline constexpr Backend backend = Backend::cuda;
inline constexpr Status no_memory = cudaErrorMemoryAllocation;
inline constexpr auto memory_clock = cudaDevAttrMemoryClockRate;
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

/// For memory that other processes open and that holds flags.
inline Status allocate_shareable(void** data, std::size_t bytes) {
  // A handle exposes the whole block that the allocator carved the memory from.
  constexpr std::size_t block = std::size_t{2} << 20;
  bytes = (bytes + block - 1) / block * block;
#if defined(SEAM_ON_NVIDIA)
  return SEAM_GPU(Malloc)(data, bytes);
#else
  // Only fine-grained memory shows another GPU's stores to a kernel that is already running.
  return hipExtMallocWithFlags(data, bytes, hipDeviceMallocFinegrained);
#endif
}

struct Allocation {
  enum Kind { pageable, device, everywhere } kind = pageable;  ///< Mapped or managed: everywhere.
  int ordinal = 0;
};

inline Allocation inspect(const void* data) noexcept {
#if defined(SEAM_ON_NVIDIA)
  cudaPointerAttributes attributes{};
  if (cudaPointerGetAttributes(&attributes, data) != cudaSuccess) clear_error();
  if (attributes.type == cudaMemoryTypeUnregistered) return {};
  const bool on_device = attributes.type == cudaMemoryTypeDevice;
#else
  hipPointerAttribute_t attributes{};
  // ROCm 5 reports ordinary host memory as an error.
  if (hipPointerGetAttributes(&attributes, data) != success) clear_error();
#if HIP_VERSION_MAJOR >= 6
  const bool on_device = attributes.type == hipMemoryTypeDevice && attributes.isManaged == 0;
#else
  const bool on_device = attributes.memoryType == hipMemoryTypeDevice && attributes.isManaged == 0;
#endif
#endif
  if (on_device) return {Allocation::device, attributes.device};
  return {attributes.devicePointer == data ? Allocation::everywhere : Allocation::pageable, 0};
}

/// Whether `Allocation::ordinal` is true. HIP files all device memory that another runtime has
/// allocated, such as OpenMP's, under device 0, as one block that spans the address space.
inline bool knows_owner([[maybe_unused]] const void* data) noexcept {
#if defined(SEAM_ON_NVIDIA)
  return true;
#else
  hipDeviceptr_t base = nullptr;
  std::size_t bytes = 0;
  if (hipMemGetAddressRange(&base, &bytes, const_cast<void*>(data)) != success) clear_error();
  return bytes > 0 && bytes < std::numeric_limits<std::size_t>::max();
#endif
}

/// Whether kernels reach ordinary host memory where it lies, as on GH200 and MI300A. A GPU that
/// gets there only by page faults and migration is better served by a copy.
inline bool shares_host_pages(int ordinal) {
  int reaches = 0;
  int in_place = 1;
#if defined(SEAM_ON_NVIDIA)
  const bool answered =
      cudaDeviceGetAttribute(&reaches, cudaDevAttrPageableMemoryAccessUsesHostPageTables,
                             ordinal) == cudaSuccess;
#else
  const bool answered =
      hipDeviceGetAttribute(&reaches, hipDeviceAttributePageableMemoryAccess, ordinal) == success &&
      hipDeviceGetAttribute(&in_place, hipDeviceAttributeIntegrated, ordinal) == success;
#endif
  if (!answered) clear_error();
  return answered && reaches != 0 && in_place != 0;
}

/// Unlike `<<<>>>`, this returns its own status. The thread's last error may be another library's.
template <class... Parameters>
void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, std::size_t shared_bytes,
            Stream stream, const std::type_identity_t<Parameters>&... arguments) {
  void* addresses[] = {const_cast<void*>(static_cast<const void*>(&arguments))...};
  check(SEAM_GPU(LaunchKernel)(reinterpret_cast<const void*>(kernel), grid, block, addresses,
                               shared_bytes, native(stream)),
        "launch a kernel");
}

/// For programs, after `<<<>>>`.
inline void check_launch(const char* action) { check(SEAM_GPU(GetLastError)(), action); }

}  // namespace seam::detail::gpu
