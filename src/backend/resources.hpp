// Owners of a back end's memory, streams and events. The device must outlive them.
#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "backend/device.hpp"

namespace seam::detail {

class Buffer {
 public:
  Buffer() = default;
  Buffer(Device& device, std::size_t bytes, Memory memory = Memory::device)
      : device_(&device),
        data_(bytes > 0 ? device.allocate(bytes, memory) : nullptr),
        bytes_(bytes),
        memory_(memory) {}
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer() {
    if (data_ != nullptr) device_->release(data_, bytes_, memory_);
  }

  template <class T = std::byte>
  [[nodiscard]] T* data() const noexcept {
    return static_cast<T*>(data_);
  }
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }

  /// Leaks the memory, because MPI or another process may still write to it.
  void abandon() noexcept { data_ = nullptr; }

 private:
  void swap(Buffer& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    std::swap(memory_, other.memory_);
  }

  Device* device_ = nullptr;
  void* data_ = nullptr;
  std::size_t bytes_ = 0;
  Memory memory_ = Memory::device;
};

class OwnedStream {
 public:
  explicit OwnedStream(Device& device) : device_(device), stream_(device.create_stream()) {}
  OwnedStream(const OwnedStream&) = delete;
  OwnedStream& operator=(const OwnedStream&) = delete;
  ~OwnedStream() { device_.destroy_stream(stream_); }

  operator Stream() const noexcept { return stream_; }

 private:
  Device& device_;
  Stream stream_;
};

class OwnedEvent {
 public:
  explicit OwnedEvent(Device& device) : device_(device), event_(device.create_event()) {}
  OwnedEvent(const OwnedEvent&) = delete;
  OwnedEvent& operator=(const OwnedEvent&) = delete;
  ~OwnedEvent() { device_.destroy_event(event_); }

  operator Event() const noexcept { return event_; }

 private:
  Device& device_;
  Event event_;
};

/// For the length of a public call: the handle's device is current, inside a profiler range.
class DeviceScope {
 public:
  DeviceScope(Device& device, const char* name) : device_(device), previous_(device.enter()) {
    device.begin_range(name);
  }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope() {
    device_.end_range();
    device_.leave(previous_);
  }

 private:
  Device& device_;
  int previous_;
};

/// A copy that is complete on return, and waits for no other work.
inline void copy_now(Device& device, void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  const OwnedStream stream(device);
  device.copy(to, from, bytes, stream);
  device.synchronize(stream);
}

template <class T>
Buffer upload(Device& device, std::span<const T> values) {
  Buffer buffer(device, values.size_bytes());
  copy_now(device, buffer.data(), values.data(), values.size_bytes());
  return buffer;
}

template <class T>
Buffer upload(Device& device, const std::vector<T>& values) {
  return upload(device, std::span<const T>(values));
}

}  // namespace seam::detail
