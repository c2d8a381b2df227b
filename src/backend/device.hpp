// What the layers above need from a back end: memory, streams, events, flags and kernels.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <seam/field.hpp>
#include <seam/options.hpp>
#include <span>
#include <string>

#include "kernels/arguments.hpp"
#include "kernels/buffer.hpp"

namespace seam::detail {

class Kernels;

/// Managed and mapped memory count as device memory. On the host back end, ordinary memory is
/// `device`, and a GPU's memory is `foreign`.
enum class Residence { device, host, foreign };

struct Event {
  void* native = nullptr;
};

/// What another process needs to open shareable memory. Plain bytes, fit for a message.
struct SharedHandle {
  std::array<char, 64> token{};
  std::uint64_t bytes = 0;
};

struct FlagStore {
  Flag* flag = nullptr;
  Flag value = 0;
};

/// Work is ordered within a stream and may run after the call returns. No call waits for the
/// whole device, except `synchronize_all` and the runtime's own allocator.
class Device : public Allocator {
 public:
  [[nodiscard]] virtual Backend backend() const = 0;
  [[nodiscard]] virtual std::string name() const = 0;
  /// Tells a GPU from the others of its node, whichever process asks. Empty if it is none.
  [[nodiscard]] virtual std::string location() const { return {}; }
  /// Device memory is ordinary memory, so MPI takes it as it is.
  [[nodiscard]] virtual bool uses_host_memory() const = 0;
  /// Kernels work on ordinary host memory at about the speed of a copy, so none is worth making.
  [[nodiscard]] virtual bool reaches_host_memory() const { return false; }
  [[nodiscard]] virtual Kernels& kernels() = 0;
  /// Whether `Kernels::run_sites` can await and raise the flags of messages.
  [[nodiscard]] virtual bool passes_site_gates() const { return false; }

  // Inline, as all of this class must be: libseam_kokkos sees none of libseam's private symbols.
  void copy_now(void* to, const void* from, std::size_t bytes) final {
    if (bytes == 0) return;
    const auto destroy = [this](const Stream* stream) { destroy_stream(*stream); };
    const Stream stream = create_stream();
    const std::unique_ptr<const Stream, decltype(destroy)> owner(&stream, destroy);
    copy(to, from, bytes, stream);
    synchronize(stream);
  }
  [[nodiscard]] virtual Residence locate(const void* data) const = 0;
  /// Between any two kinds of memory, ordinary host memory included. No bytes need no memory.
  virtual void copy(void* to, const void* from, std::size_t bytes, Stream stream) = 0;
  /// `copy` for `count` rows of `bytes` each. A pitch is the distance from one row to the next.
  virtual void copy_rows(std::byte* to, std::size_t to_pitch, const std::byte* from,
                         std::size_t from_pitch, std::size_t bytes, std::size_t count,
                         Stream stream) {
    for (std::size_t row = 0; row < count; ++row)
      copy(to + row * to_pitch, from + row * from_pitch, bytes, stream);
  }
  virtual void fill(void* to, unsigned char byte, std::size_t bytes, Stream stream) = 0;

  /// Starts moving managed memory to the device or the host. Other memory stays where it is.
  virtual void prefetch(std::span<const std::byte> /*bytes*/, bool /*to_host*/, Stream /*stream*/) {
  }

  // The defaults from here on suit a back end whose work is done when the call returns.

  /// A high-priority stream that does not wait for the null stream.
  [[nodiscard]] virtual Stream create_stream() { return {}; }
  virtual void destroy_stream(Stream /*stream*/) noexcept {}
  virtual void synchronize(Stream /*stream*/) {}
  virtual void synchronize_all() {}  ///< The caller's streams too.
  [[nodiscard]] virtual bool is_capturing(Stream /*stream*/) const { return false; }

  [[nodiscard]] virtual Event create_event() { return {}; }
  virtual void destroy_event(Event /*event*/) noexcept {}
  virtual void record(Event /*event*/, Stream /*stream*/) {}
  /// Later work on `stream` waits for the event's latest record.
  virtual void wait(Stream /*stream*/, Event /*event*/) {}
  /// True for an event that was never recorded.
  [[nodiscard]] virtual bool has_happened(Event /*event*/) { return true; }

  /// Makes this the thread's current device, and returns what `leave` needs to undo that.
  [[nodiscard]] virtual int enter() { return 0; }
  virtual void leave(int /*previous*/) noexcept {}
  /// `enter` for good, on a thread of Seam's whose calls are no part of any other's capture.
  virtual void enter_in_background() {}

  /// Ends all queued work with an error, as a fault in a kernel does. The process cannot use the
  /// device again. Any thread may call it, once `prepare_to_halt` has been.
  virtual void halt() noexcept {}
  virtual void prepare_to_halt() {}

  /// A named range for profilers.
  virtual void begin_range(const char* /*name*/) noexcept {}
  virtual void end_range() noexcept {}

  // Sharing memory within a node. Nothing below is called unless `why_no_sharing` is empty.

  [[nodiscard]] virtual std::string why_no_sharing() const {
    return "this back end cannot share memory between processes";
  }
  [[nodiscard]] virtual SharedHandle share(void* /*data*/, std::size_t /*bytes*/) { return {}; }
  /// Everyone who needs the handle has opened it.
  virtual void withdraw(const SharedHandle& /*handle*/) noexcept {}
  [[nodiscard]] virtual void* open(const SharedHandle& /*handle*/) { return nullptr; }
  virtual void close(void* /*data*/, const SharedHandle& /*handle*/) noexcept {}

  /// Stores the flags, after all earlier writes of the stream are visible to other processes.
  virtual void signal(std::span<const FlagStore> /*stores*/, Stream /*stream*/) {}
  /// Returns true if later work on `stream` will run only after all flags are raised. A GPU queues
  /// the wait and always returns true; the host looks once and does not block.
  [[nodiscard]] virtual bool await(std::span<Flag* const> /*flags*/, Stream /*stream*/) {
    return true;
  }
  /// `signal` and then `await`, for a back end that can queue both in one call.
  [[nodiscard]] virtual bool signal_and_await(std::span<const FlagStore> stores,
                                              std::span<Flag* const> flags, Stream stream) {
    signal(stores, stream);
    return await(flags, stream);
  }
};

/// Local. The host, or the current GPU. Throws `unavailable` with the reason.
std::shared_ptr<Device> make_device(Backend backend, int threads = 1);

/// The GPU back end of this build: cuda or hip, or host if it has none.
Backend gpu_backend() noexcept;

/// GPUs that this process can use: 0 without a GPU back end or a driver.
int gpu_count() noexcept;

/// For programs, not for the library: sets the thread's current GPU.
void select_gpu(int index);

}  // namespace seam::detail
