#include <array>

#include "backend/gpu_flags.hpp"
#include "base/shared_library.hpp"
#include "kernels/gpu/runtime.hpp"

#if defined(SEAM_ON_NVIDIA)
#include <cuda.h>
#endif

namespace seam::detail::gpu {
namespace {

// Stores and then waits, few enough to travel as a kernel argument.
struct FlagSteps {
  static constexpr std::size_t capacity = 64;

  FlagStore step[capacity];
  std::size_t stores = 0;
  std::size_t count = 0;
};

__global__ void run_flag_steps(const FlagSteps steps) {
  for (std::size_t k = 0; k < steps.count; ++k) {
    volatile Flag* const flag = steps.step[k].flag;
    __threadfence_system();
    if (k < steps.stores) {
      *flag = steps.step[k].value;
    } else {
      while (*flag == 0) {
      }
    }
  }
  __threadfence_system();
}

__global__ void fault() {
#if defined(SEAM_ON_NVIDIA)
  __trap();
#else
  __builtin_trap();
#endif
}

// Returns false if the driver has no `batch` function, or it does not work on this GPU.
bool queue_by_driver([[maybe_unused]] void* batch, [[maybe_unused]] const FlagSteps& steps,
                     [[maybe_unused]] bool flushes, [[maybe_unused]] Stream stream) {
#if defined(SEAM_ON_NVIDIA)
  if (batch == nullptr) return false;
  using Batch = CUresult(CUstream, unsigned, CUstreamBatchMemOpParams*, unsigned);
  std::array<CUstreamBatchMemOpParams, FlagSteps::capacity> operations;
  for (std::size_t k = 0; k < steps.count; ++k) {
    // A store and a wait are described by the same fields. Zero flags mean "after a memory
    // barrier" for the one and "at least this value" for the other.
    operations[k] = {};
    auto& operation = operations[k].writeValue;
    operation.operation =
        k < steps.stores ? CU_STREAM_MEM_OP_WRITE_VALUE_32 : CU_STREAM_MEM_OP_WAIT_VALUE_32;
    operation.address = reinterpret_cast<CUdeviceptr>(steps.step[k].flag);
    operation.value = steps.step[k].value;
  }
  // A GPU may reorder a peer's writes, so that the flag overtakes the message.
  if (flushes && steps.count > steps.stores) {
    operations[steps.count - 1].waitValue.flags = CU_STREAM_WAIT_VALUE_FLUSH;
  }
  const CUresult status = reinterpret_cast<Batch*>(batch)(
      native(stream), static_cast<unsigned>(steps.count), operations.data(), 0);
  if (status == CUDA_SUCCESS || status == CUDA_ERROR_NOT_SUPPORTED) return status == CUDA_SUCCESS;
  fail(ErrorCode::device, "the GPU failed to queue a flag operation: CUDA driver error ",
       static_cast<int>(status));
#else
  return false;  // hipStreamWaitValue32 is documented only for signal memory.
#endif
}

}  // namespace

FlagQueue::FlagQueue([[maybe_unused]] bool always_by_kernel) noexcept {
#if defined(SEAM_ON_NVIDIA)
  void* const driver = always_by_kernel ? nullptr : open_library("libcuda.so.1");
  if (driver != nullptr) batch_ = dlsym(driver, "cuStreamBatchMemOp_v2");
  int ordinal = 0;
  int can_flush = 0;
  if (cudaGetDevice(&ordinal) != cudaSuccess ||
      cudaDeviceGetAttribute(&can_flush, cudaDevAttrCanFlushRemoteWrites, ordinal) != cudaSuccess) {
    clear_error();
  }
  flushes_ = can_flush != 0;
#endif
}

void FlagQueue::signal_and_await(std::span<const FlagStore> stores, std::span<Flag* const> flags,
                                 Stream stream) {
  while (!stores.empty() || !flags.empty()) {
    FlagSteps steps;
    for (; !stores.empty() && steps.count < FlagSteps::capacity; stores = stores.subspan(1)) {
      steps.step[steps.count++] = stores.front();
    }
    steps.stores = steps.count;
    for (; !flags.empty() && steps.count < FlagSteps::capacity; flags = flags.subspan(1)) {
      steps.step[steps.count++] = {flags.front(), 1};
    }
    if (queue_by_driver(batch_, steps, flushes_, stream)) continue;
    batch_ = nullptr;
    launch(run_flag_steps, 1, 1, 0, stream, steps);
  }
}

void load_fault_kernel() {
  SEAM_GPU(FuncAttributes) attributes{};
  check(SEAM_GPU(FuncGetAttributes)(&attributes, reinterpret_cast<const void*>(fault)),
        "load a kernel");
}

// A stream may share its hardware queue with one that waits, so this tries as many as there can be.
void launch_fault_kernel() noexcept {
  constexpr int most_queues = 32;
  for (int queue = 0; queue < most_queues; ++queue) {
    NativeStream stream = nullptr;
    if (SEAM_GPU(StreamCreateWithFlags)(&stream, SEAM_GPU(StreamNonBlocking)) != success ||
        SEAM_GPU(LaunchKernel)(reinterpret_cast<const void*>(fault), 1, 1, nullptr, 0, stream) !=
            success) {
      return;  // It has faulted.
    }
  }
}

}  // namespace seam::detail::gpu
