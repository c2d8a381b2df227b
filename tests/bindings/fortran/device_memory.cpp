// Memory and a stream for the Fortran tests: the GPU's once one is selected, else the host's.
#include <cstddef>
#include <cstdlib>
#include <cstring>

#if defined(SEAM_WITH_HIP)
#include <hip/hip_runtime_api.h>
#define GPU(name) hip##name
#elif defined(SEAM_WITH_CUDA)
#include <cuda_runtime_api.h>
#define GPU(name) cuda##name
#endif

#ifdef GPU
namespace {

GPU(Stream_t) stream = nullptr;

void check(GPU(Error_t) status) {
  if (status != GPU(Success)) std::abort();
}

}  // namespace
#endif

extern "C" {

/// Returns a stream that does not wait for the null stream, or null if there is no GPU.
void* test_select_gpu([[maybe_unused]] int rank) {
#ifdef GPU
  int count = 0;
  if (GPU(GetDeviceCount)(&count) != GPU(Success) || count == 0) return nullptr;
  check(GPU(SetDevice)(rank % count));
  check(GPU(StreamCreateWithFlags)(&stream, GPU(StreamNonBlocking)));
  return stream;
#else
  return nullptr;
#endif
}

void* test_allocate(std::size_t bytes) {
#ifdef GPU
  if (stream != nullptr) {
    void* memory = nullptr;
    check(GPU(Malloc)(&memory, bytes));
    return memory;
  }
#endif
  return std::malloc(bytes);
}

/// Waits for the stream alone, so work that Seam put on any other would go unseen.
void test_copy(void* to, const void* from, std::size_t bytes) {
#ifdef GPU
  if (stream != nullptr) {
    check(GPU(MemcpyAsync)(to, from, bytes, GPU(MemcpyDefault), stream));
    check(GPU(StreamSynchronize)(stream));
    return;
  }
#endif
  std::memcpy(to, from, bytes);
}

}  // extern "C"
