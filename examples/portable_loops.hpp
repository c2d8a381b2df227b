// Arrays and loops for the examples: on the GPU under a CUDA or HIP compiler, else on the host.
#pragma once

#include <cstddef>
#include <memory>
#include <seam/seam.hpp>
#include <stdexcept>
#include <vector>

#if defined(__HIP__) || defined(__HIP_PLATFORM_NVIDIA__)
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
inline constexpr auto backend = seam::Backend::hip;
#elif defined(__CUDACC__)
#include <cuda_runtime.h>
#define GPU(name) cuda##name
inline constexpr auto backend = seam::Backend::cuda;
#else
inline constexpr auto backend = seam::Backend::host;
#endif

#ifdef GPU

#define LOOP_BODY [=] __device__

inline void check(GPU(Error_t) status) {
  if (status != GPU(Success)) throw std::runtime_error(GPU(GetErrorString)(status));
}

/// False if there is no GPU.
inline bool select_device(int rank) {
  int count = 0;
  if (GPU(GetDeviceCount)(&count) != GPU(Success) || count == 0) return false;
  check(GPU(SetDevice)(rank % count));
  return true;
}

template <class T>
class DeviceArray {
 public:
  DeviceArray(const std::vector<T>& values) : size_(values.size()) {
    T* data = nullptr;
    check(GPU(Malloc)(&data, size_ * sizeof(T)));
    data_.reset(data, GPU(Free));
    check(GPU(Memcpy)(data, values.data(), size_ * sizeof(T), GPU(MemcpyHostToDevice)));
  }

  [[nodiscard]] T* data() { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  std::size_t size_;
  std::shared_ptr<T> data_;
};

template <class Body>
__global__ void loop_kernel(int count, Body body) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < count) body(i);
}

/// At first the null stream, which is also Seam's default.
inline GPU(Stream_t) loop_stream = nullptr;

template <class Body>
void for_each(int count, Body body, seam::Stream stream = loop_stream) {
  const auto native = static_cast<GPU(Stream_t)>(stream.native());
  if (count > 0) loop_kernel<<<(count + 255) / 256, 256, 0, native>>>(count, body);
  check(GPU(GetLastError)());
}

template <class T>
std::vector<T> to_host(DeviceArray<T>& array) {
  std::vector<T> values(array.size());
  check(
      GPU(Memcpy)(values.data(), array.data(), array.size() * sizeof(T), GPU(MemcpyDeviceToHost)));
  return values;
}

#else

#define LOOP_BODY [=]

inline bool select_device(int /*rank*/) { return true; }

template <class T>
using DeviceArray = std::vector<T>;

template <class Body>
void for_each(int count, Body body, seam::Stream /*stream*/ = {}) {
  for (int i = 0; i < count; ++i) body(i);
}

template <class T>
std::vector<T> to_host(DeviceArray<T>& array) {
  return array;
}

#endif
