// The CUDA and HIP back end.
#include <cstring>
#include <memory>
#include <string>
#include <utility>

#include "backend/gpu_flags.hpp"
#include "backend/gpu_prefetch.hpp"
#include "backend/gpu_probe.hpp"
#include "backend/gpu_ranges.hpp"
#include "kernels/gpu/runtime.hpp"
#include "kernels/kernels.hpp"

namespace seam::detail {
namespace {

using gpu::check;
using gpu::native;

gpu::NativeEvent native(Event event) { return static_cast<gpu::NativeEvent>(event.native); }

// For clean-up, which has no one to report to and may run after the runtime has shut down.
void ignore(gpu::Status status) noexcept {
  if (status != gpu::success) gpu::clear_error();
}

class GpuDevice final : public Device {
 public:
  GpuDevice() {
    check(SEAM_GPU(GetDevice)(&ordinal_), "name the current device");
    reaches_host_memory_ = gpu::shares_host_pages(ordinal_);
    kernels_ = make_gpu_kernels(*this);
  }

  Backend backend() const override { return gpu::backend; }
  bool uses_host_memory() const override { return false; }
  bool reaches_host_memory() const override { return reaches_host_memory_; }
  Kernels& kernels() override { return *kernels_; }

  std::string name() const override {
    gpu::Properties properties{};
    check(SEAM_GPU(GetDeviceProperties)(&properties, ordinal_), "report its properties");
    return properties.name;
  }

  std::string location() const override {
    std::array<char, 64> bus{};
    check(SEAM_GPU(DeviceGetPCIBusId)(bus.data(), static_cast<int>(bus.size()), ordinal_),
          "report its place");
    return bus.data();
  }

  void* allocate(std::size_t bytes, Memory memory) override {
    void* data = nullptr;
    const gpu::Status status = memory == Memory::pinned      ? gpu::allocate_pinned(&data, bytes)
                               : memory == Memory::shareable ? gpu::allocate_shareable(&data, bytes)
                                                             : SEAM_GPU(Malloc)(&data, bytes);
    if (status != gpu::success) check(status, concat("allocate ", bytes, " bytes").c_str());
    return data;
  }

  void release(void* data, std::size_t /*bytes*/, Memory memory) noexcept override {
    ignore(memory == Memory::pinned ? gpu::free_pinned(data) : SEAM_GPU(Free)(data));
  }

  Residence locate(const void* data) const override {
    const gpu::Allocation allocation = gpu::inspect(data);
    if (allocation.kind == gpu::Allocation::pageable) return Residence::host;
    const bool elsewhere = allocation.kind == gpu::Allocation::device &&
                           allocation.ordinal != ordinal_ && gpu::knows_owner(data);
    return elsewhere ? Residence::foreign : Residence::device;
  }

  [[nodiscard]] bool passes_site_gates() const override { return true; }

  void copy(void* to, const void* from, std::size_t bytes, Stream stream) override {
    if (bytes == 0) return;
    check(SEAM_GPU(MemcpyAsync)(to, from, bytes, SEAM_GPU(MemcpyDefault), native(stream)), "copy");
  }

  void copy_rows(std::byte* to, std::size_t to_pitch, const std::byte* from, std::size_t from_pitch,
                 std::size_t bytes, std::size_t count, Stream stream) override {
    constexpr std::size_t max_pitch = std::numeric_limits<int>::max();
    if (to_pitch > max_pitch || from_pitch > max_pitch)
      return Device::copy_rows(to, to_pitch, from, from_pitch, bytes, count, stream);
    check(SEAM_GPU(Memcpy2DAsync)(to, to_pitch, from, from_pitch, bytes, count,
                                  SEAM_GPU(MemcpyDefault), native(stream)),
          "copy");
  }

  void fill(void* to, unsigned char byte, std::size_t bytes, Stream stream) override {
    if (bytes > 0) check(SEAM_GPU(MemsetAsync)(to, byte, bytes, native(stream)), "fill memory");
  }

  void prefetch(std::span<const std::byte> bytes, bool to_host, Stream stream) override {
    gpu::prefetch(bytes.data(), bytes.size(), ordinal_, to_host, stream);
  }

  Stream create_stream() override {
    int lowest = 0;
    int highest = 0;
    check(SEAM_GPU(DeviceGetStreamPriorityRange)(&lowest, &highest), "report stream priorities");
    gpu::NativeStream stream = nullptr;
    check(SEAM_GPU(StreamCreateWithPriority)(&stream, SEAM_GPU(StreamNonBlocking), highest),
          "create a stream");
    return stream;
  }

  void destroy_stream(Stream stream) noexcept override {
    ignore(SEAM_GPU(StreamDestroy)(native(stream)));
  }

  void synchronize(Stream stream) override {
    check(SEAM_GPU(StreamSynchronize)(native(stream)), "finish a stream's work");
  }

  void synchronize_all() override { check(SEAM_GPU(DeviceSynchronize)(), "finish its work"); }

  bool is_capturing(Stream stream) const override {
    if (stream == Stream{}) return false;  // The null stream cannot be captured.
    auto status = SEAM_GPU(StreamCaptureStatusNone);
    check(SEAM_GPU(StreamIsCapturing)(native(stream), &status), "inspect the stream");
    return status != SEAM_GPU(StreamCaptureStatusNone);
  }

  Event create_event() override {
    gpu::NativeEvent event = nullptr;
    check(SEAM_GPU(EventCreateWithFlags)(&event, SEAM_GPU(EventDisableTiming)), "create an event");
    return {event};
  }

  void destroy_event(Event event) noexcept override {
    ignore(SEAM_GPU(EventDestroy)(native(event)));
  }

  void record(Event event, Stream stream) override {
    check(SEAM_GPU(EventRecord)(native(event), native(stream)), "record an event");
  }

  void wait(Stream stream, Event event) override {
    check(SEAM_GPU(StreamWaitEvent)(native(stream), native(event), 0), "queue a wait");
  }

  bool has_happened(Event event) override {
    const gpu::Status status = SEAM_GPU(EventQuery)(native(event));
    if (status == SEAM_GPU(ErrorNotReady)) {
      gpu::clear_error();
      return false;
    }
    check(status, "finish earlier work");
    return true;
  }

  int enter() override {
    int previous = 0;
    check(SEAM_GPU(GetDevice)(&previous), "name the current device");
    // Even if it is the same: this binds the context to a thread that has not used the GPU yet.
    check(SEAM_GPU(SetDevice)(ordinal_), "select the handle's device");
    return previous;
  }

  void leave(int previous) noexcept override {
    if (previous != ordinal_) ignore(SEAM_GPU(SetDevice)(previous));
  }

  void enter_in_background() override {
    thread_local int current = -1;
    if (std::exchange(current, ordinal_) == ordinal_) return;
    check(SEAM_GPU(SetDevice)(ordinal_), "select the handle's device");
    auto mode = SEAM_GPU(StreamCaptureModeRelaxed);
    check(SEAM_GPU(ThreadExchangeStreamCaptureMode)(&mode), "set a thread's capture mode");
  }

  void prepare_to_halt() override { gpu::load_fault_kernel(); }
  void halt() noexcept override { gpu::launch_fault_kernel(); }

  void begin_range(const char* name) noexcept override { ranges_.begin(name); }
  void end_range() noexcept override { ranges_.end(); }

  std::string why_no_sharing() const override { return {}; }

  SharedHandle share(void* data, std::size_t bytes) override {
    IpcHandle ipc{};
    check_sharing(SEAM_GPU(IpcGetMemHandle)(&ipc, data), "share its memory");
    SharedHandle handle{.bytes = bytes};
    std::memcpy(handle.token.data(), &ipc, sizeof ipc);
    return handle;
  }

  void* open(const SharedHandle& handle) override {
    IpcHandle ipc{};
    std::memcpy(&ipc, handle.token.data(), sizeof ipc);
    void* data = nullptr;
    check_sharing(SEAM_GPU(IpcOpenMemHandle)(&data, ipc, SEAM_GPU(IpcMemLazyEnablePeerAccess)),
                  "open another rank's memory");
    return data;
  }

  void close(void* data, const SharedHandle& /*handle*/) noexcept override {
    ignore(SEAM_GPU(IpcCloseMemHandle)(data));
  }

  void signal(std::span<const FlagStore> stores, Stream stream) override {
    flags_.signal_and_await(stores, {}, stream);
  }

  bool await(std::span<Flag* const> flags, Stream stream) override {
    return signal_and_await({}, flags, stream);
  }

  bool signal_and_await(std::span<const FlagStore> stores, std::span<Flag* const> flags,
                        Stream stream) override {
    flags_.signal_and_await(stores, flags, stream);
    return true;
  }

 private:
  using IpcHandle = SEAM_GPU(IpcMemHandle_t);
  static_assert(sizeof(IpcHandle) <= sizeof(SharedHandle::token));

  static void check_sharing(gpu::Status status, const char* action) {
    if (status == gpu::success) return;
    gpu::clear_error();
    fail(ErrorCode::unavailable, "the GPU cannot ", action, " (", SEAM_GPU(GetErrorString)(status),
         "); let each rank see all GPUs of its node, or set same_node=off");
  }

  int ordinal_ = 0;
  bool reaches_host_memory_ = false;
  gpu::FlagQueue flags_;
  gpu::Ranges ranges_;
  std::unique_ptr<Kernels> kernels_;
};

}  // namespace

std::shared_ptr<Device> make_gpu_device() {
  int count = 0;
  const gpu::Status status = SEAM_GPU(GetDeviceCount)(&count);
  if (status != gpu::success || count == 0) {
    gpu::clear_error();
    fail(ErrorCode::unavailable, "backend=", to_string(gpu::backend), " found no GPU to use (",
         SEAM_GPU(GetErrorString)(status), "); check the driver, or use backend=host");
  }
  return std::make_shared<GpuDevice>();
}

}  // namespace seam::detail
