// The back end on any Kokkos execution space. A stream is the address of an instance.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstring>
#include <memory>
#include <utility>

#include "backend/device.hpp"
#include "base/fail.hpp"
#include "kernels/kokkos/kernels.hpp"

namespace seam::detail::portable {

/// All that a space which computes in host memory needs: its work is done when a call returns.
template <class Space>
class KokkosDevice : public Device {
 public:
  explicit KokkosDevice(std::shared_ptr<const Space> first)
      : first_(std::move(first)), launch_(*first_), kernels_(*this, launch_) {}

  [[nodiscard]] Backend backend() const override { return Backend::kokkos; }
  [[nodiscard]] std::string name() const override { return concat("Kokkos ", Space::name()); }
  [[nodiscard]] bool uses_host_memory() const override { return on_host<Space>; }
  [[nodiscard]] Kernels& kernels() override { return kernels_; }

  [[nodiscard]] void* allocate(std::size_t bytes, Memory /*memory*/) override {
    return allocate_in(typename Space::memory_space(), bytes);
  }
  void release(void* data, std::size_t bytes, Memory /*memory*/) noexcept override {
    typename Space::memory_space().deallocate(label, data, bytes);
  }

  /// The types of the caller's Views have settled that.
  [[nodiscard]] Residence locate(const void* /*data*/) const override { return Residence::device; }

  void copy(void* to, const void* from, std::size_t bytes, Stream stream) override {
    synchronize(stream);
    if (bytes > 0) std::memcpy(to, from, bytes);
  }
  void fill(void* to, unsigned char byte, std::size_t bytes, Stream stream) override {
    synchronize(stream);
    if (bytes > 0) std::memset(to, byte, bytes);
  }
  void synchronize(Stream stream) override { instance(stream).fence(); }

  void begin_range(const char* name) noexcept override {
    if (Kokkos::Profiling::profileLibraryLoaded()) Kokkos::Profiling::pushRegion(name);
  }
  void end_range() noexcept override {
    if (Kokkos::Profiling::profileLibraryLoaded()) Kokkos::Profiling::popRegion();
  }

 protected:
  static constexpr const char* label = "seam::buffer";

  [[nodiscard]] const Space& instance(Stream stream) const { return launch_.instance(stream); }

  template <class MemorySpace>
  static void* allocate_in(const MemorySpace& space, std::size_t bytes) {
    try {
      return space.allocate(label, bytes);
    } catch (const std::exception&) {
      fail(ErrorCode::out_of_memory, "Kokkos could not allocate ", bytes, " bytes in ",
           MemorySpace::name());
    }
  }

 private:
  std::shared_ptr<const Space> first_;
  Launcher<Space> launch_;
  KokkosKernels<Space> kernels_;
};

#ifdef KOKKOS_HAS_SHARED_HOST_PINNED_SPACE

/// A space with its own memory and queues. Kokkos has no events, so an event here is the instance
/// that it was recorded on, and to wait for it is to fence that instance alone.
template <class Space>
class KokkosAccelerator final : public KokkosDevice<Space> {
  using Base = KokkosDevice<Space>;
  using Bytes = Kokkos::View<unsigned char*, typename Space::memory_space, Kokkos::MemoryUnmanaged>;
  struct Recorded {
    const Space* on = nullptr;
  };

 public:
  explicit KokkosAccelerator(std::shared_ptr<const Space> first)
      : Base(first), internal_(Kokkos::Experimental::partition_space(*first, 1)[0]) {}

  [[nodiscard]] void* allocate(std::size_t bytes, Memory memory) override {
    if (memory != Memory::pinned) return Base::allocate(bytes, memory);
    return Base::allocate_in(Kokkos::SharedHostPinnedSpace(), bytes);
  }
  void release(void* data, std::size_t bytes, Memory memory) noexcept override {
    if (memory != Memory::pinned) return Base::release(data, bytes, memory);
    Kokkos::SharedHostPinnedSpace().deallocate(Base::label, data, bytes);
  }

  /// CUDA, HIP and SYCL take the direction of a copy from its addresses, not from the Views' types.
  void copy(void* to, const void* from, std::size_t bytes, Stream stream) override {
    Kokkos::deep_copy(this->instance(stream), Bytes(static_cast<unsigned char*>(to), bytes),
                      typename Bytes::const_type(static_cast<const unsigned char*>(from), bytes));
  }
  void fill(void* to, unsigned char byte, std::size_t bytes, Stream stream) override {
    Kokkos::deep_copy(this->instance(stream), Bytes(static_cast<unsigned char*>(to), bytes), byte);
  }

  /// Instances are slow to make, so all of a handle's streams are this one.
  [[nodiscard]] Stream create_stream() override { return static_cast<void*>(&internal_); }

  [[nodiscard]] Event create_event() override { return {new Recorded}; }
  void destroy_event(Event event) noexcept override { delete &recorded(event); }
  void record(Event event, Stream stream) override { recorded(event).on = &this->instance(stream); }
  void wait(Stream stream, Event event) override {
    if (recorded(event).on != &this->instance(stream)) complete(event);
  }
  [[nodiscard]] bool has_happened(Event event) override {
    complete(event);
    return true;
  }

 private:
  static Recorded& recorded(Event event) { return *static_cast<Recorded*>(event.native); }

  static void complete(Event event) {
    const Space* on = std::exchange(recorded(event).on, nullptr);
    if (on != nullptr) on->fence("seam::wait");
  }

  Space internal_;
};

#else

/// Spaces with their own memory need Kokkos 4.
template <class Space>
class KokkosAccelerator;

#endif

}  // namespace seam::detail::portable
