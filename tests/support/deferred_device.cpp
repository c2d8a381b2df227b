#include "support/deferred_device.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <thread>
#include <utility>

#include "backend/host_device.hpp"
#include "base/fail.hpp"
#include "kernels/lattice/launch.hpp"
#include "kernels/team/launch.hpp"
#include "support/deferred_fused.hpp"
#include "support/world.hpp"

namespace seam::test {
namespace {

using namespace detail;

class StreamRunner {
 public:
  // Returns false if it must be tried again.
  using Task = std::function<bool()>;
  using Queue = std::deque<Task>;

  StreamRunner() : queues_(1), worker_([this] { work(); }) {}
  StreamRunner(const StreamRunner&) = delete;
  StreamRunner& operator=(const StreamRunner&) = delete;
  ~StreamRunner() {
    change([&] { stopping_ = true; });
    worker_.join();
  }

  Stream create() {
    const std::lock_guard lock(mutex_);
    return static_cast<void*>(&queues_.emplace_back());
  }

  void push(Stream stream, Task task) {
    change([&] {
      if (!halted_) (captured_ ? *captured_ : queue(stream)).push_back(std::move(task));
    });
  }

  Queue capture(const std::function<void()>& work) {
    captured_.emplace();
    work();
    return *std::exchange(captured_, std::nullopt);
  }
  [[nodiscard]] bool is_capturing() const { return captured_.has_value(); }

  void halt() {
    change([&] {
      halted_ = true;
      for (Queue& dropped : queues_) dropped.clear();
    });
  }
  void require_running() const {
    if (halted_) fail(ErrorCode::device, "the deferred device has been halted");
  }

  template <class Work>
  void launch(Stream stream, const Work& work) {
    push(stream, [work] { return work(), true; });
  }

  void drain(Stream stream) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return queue(stream).empty(); });
    require_running();
  }

  void drain_all() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return busy_queues().empty(); });
  }

 private:
  Queue& queue(Stream stream) {
    return stream == Stream{} ? queues_.front() : *static_cast<Queue*>(stream.native());
  }

  template <class Change>
  void change(Change&& apply) {
    const std::lock_guard lock(mutex_);
    apply();
    changed_.notify_all();
  }

  std::vector<Queue*> busy_queues() {
    std::vector<Queue*> busy;
    for (Queue& candidate : queues_) {
      if (!candidate.empty()) busy.push_back(&candidate);
    }
    return busy;
  }

  void work() {
    std::minstd_rand random(1);
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, [&] { return stopping_ || !busy_queues().empty(); }), !stopping_) {
      std::vector<Queue*> busy = busy_queues();
      std::shuffle(busy.begin(), busy.end(), random);
      const auto ran =
          std::find_if(busy.begin(), busy.end(), [](Queue* q) { return q->front()(); });
      if (ran != busy.end()) (*ran)->pop_front();
      changed_.notify_all();
      if (ran != busy.end() && random() % 4 != 0) continue;
      lock.unlock();
      std::this_thread::yield();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Queue> queues_;
  std::optional<Queue> captured_;
  std::atomic<bool> halted_ = false;
  bool stopping_ = false;
  std::thread worker_;
};

template <class Kernel, class Argument>
class Queued : public Kernel {
 public:
  Queued(std::unique_ptr<Kernel> kernel, StreamRunner& runner)
      : kernel_(std::move(kernel)), runner_(runner) {}
  Queued(const Queued&) = delete;
  Queued& operator=(const Queued&) = delete;
  ~Queued() override { runner_.drain_all(); }

  void run(Argument argument, Stream stream) const override {
    runner_.launch(stream, [this, argument] { kernel_->run(argument, {}); });
  }

 protected:
  std::unique_ptr<Kernel> kernel_;
  StreamRunner& runner_;
};

struct QueuedFold : Queued<FoldKernel, const FoldCall&> {
  using Queued::Queued;
  std::size_t scratch_words() const override { return kernel_->scratch_words(); }
};

struct QueuedGroups : Queued<GroupKernel, const GroupCall&> {
  using Queued::Queued;
  std::unique_ptr<GroupMask> plan_mask(const Lists<Index>& masked,
                                       const std::vector<bool>& members) const override {
    return kernel_->plan_mask(masked, members);
  }
};

class DeferredDevice final : public HostDevice, Kernels {
 public:
  explicit DeferredDevice(Quirks quirks) : HostDevice(1), quirks_(std::move(quirks)) {}

  bool uses_host_memory() const override { return false; }
  bool reaches_host_memory() const override { return quirks_.reaches_host_memory; }
  std::string location() const override { return quirks_.location; }
  Kernels& kernels() override { return *this; }
  StreamRunner& runner() { return runner_; }

  void* allocate(std::size_t bytes, Memory memory) override {
    if (quirks_.at_allocate) quirks_.at_allocate(bytes);
    void* const data = HostDevice::allocate(bytes, memory);
    allocations_[static_cast<const char*>(data)] = {bytes, memory};
    return std::memset(data, 0xff, bytes);
  }

  void release(void* data, std::size_t bytes, Memory memory) noexcept override {
    runner_.drain_all();
    allocations_.erase(static_cast<const char*>(data));
    HostDevice::release(data, bytes, memory);
  }

  std::optional<Memory> memory_of(const void* data) const {
    const auto* const address = static_cast<const char*>(data);
    const auto after = allocations_.upper_bound(address);
    if (after == allocations_.begin()) return {};
    const auto& [first, allocation] = *std::prev(after);
    return address < first + allocation.first ? std::optional(allocation.second) : std::nullopt;
  }

  Residence locate(const void* data) const override {
    return memory_of(data) ? Residence::device : Residence::host;
  }

  void copy(void* to, const void* from, std::size_t bytes, Stream stream) override {
    if (quirks_.at_copy) quirks_.at_copy(to, from);
    runner_.launch(stream, [=, this] { HostDevice::copy(to, from, bytes, {}); });
  }

  void fill(void* to, unsigned char byte, std::size_t bytes, Stream stream) override {
    runner_.launch(stream, [=, this] { HostDevice::fill(to, byte, bytes, {}); });
  }

  void prefetch(std::span<const std::byte> bytes, bool to_host, Stream stream) override {
    if (quirks_.at_prefetch) quirks_.at_prefetch(bytes, to_host, stream);
  }

  Stream create_stream() override { return runner_.create(); }
  void synchronize(Stream stream) override { runner_.drain(stream); }
  void synchronize_all() override { runner_.drain_all(); }
  bool is_capturing(Stream /*stream*/) const override { return runner_.is_capturing(); }
  void halt() noexcept override { runner_.halt(); }

  Event create_event() override { return {new Latest(std::make_shared<std::atomic<bool>>(true))}; }
  void destroy_event(Event event) noexcept override { delete &latest(event); }
  bool has_happened(Event event) override {
    runner_.require_running();
    return *latest(event);
  }

  void record(Event event, Stream stream) override {
    if (runner_.is_capturing()) return;  // A replay is one chain.
    latest(event) = std::make_shared<std::atomic<bool>>(false);
    runner_.launch(stream, [happened = latest(event)] { *happened = true; });
  }

  void wait(Stream stream, Event event) override {
    if (runner_.is_capturing()) return;
    runner_.push(stream, [happened = latest(event)] { return happened->load(); });
  }

  // The token's last byte, which the host leaves free, names the owner.
  SharedHandle share(void* data, std::size_t bytes) override {
    SharedHandle handle = HostDevice::share(data, bytes);
    handle.token.back() = static_cast<char>(world_rank());
    return handle;
  }

  void* open(const SharedHandle& handle) override {
    if (quirks_.at_open) quirks_.at_open();
    if (std::ranges::count(quirks_.hidden_ranks, handle.token.back()) > 0) {
      fail(ErrorCode::unavailable, "that GPU is hidden");
    }
    return HostDevice::open(handle);
  }

  void signal(std::span<const FlagStore> stores, Stream stream) override {
    runner_.launch(stream, [=, this] { HostDevice::signal(stores, {}); });
  }

  bool await(std::span<Flag* const> flags, Stream stream) override {
    if (quirks_.at_early_wait && !HostDevice::await(flags, {})) quirks_.at_early_wait();
    runner_.push(stream, [=, this] { return HostDevice::await(flags, {}); });
    return true;
  }

 private:
  // An event's latest record.
  using Latest = std::shared_ptr<std::atomic<bool>>;
  static Latest& latest(Event event) { return *static_cast<Latest*>(event.native); }

  std::unique_ptr<FoldKernel> plan_fold(const FoldRows& rows) override {
    return std::make_unique<QueuedFold>(HostDevice::kernels().plan_fold(rows), runner_);
  }
  std::unique_ptr<UpdateKernel> plan_updates(std::span<const Update> updates) override {
    return std::make_unique<Queued<UpdateKernel, const FoldCall&>>(
        HostDevice::kernels().plan_updates(updates), runner_);
  }
  std::unique_ptr<GroupKernel> plan_groups(const Lists<Index>& groups,
                                           std::size_t points) override {
    return std::make_unique<QueuedGroups>(HostDevice::kernels().plan_groups(groups, points),
                                          runner_);
  }
  std::unique_ptr<MoveKernel> plan_moves(std::span<const Move> moves) override {
    return std::make_unique<Queued<MoveKernel, std::size_t>>(
        HostDevice::kernels().plan_moves(moves), runner_);
  }
  void run_sites(const SiteKernel& kernel, Stream stream) override {
    if (quirks_.at_site_gates && kernel.gates.state != nullptr) quirks_.at_site_gates(kernel.gates);
    launch_through_gates(*this, kernel.gates, stream, [&] {
      runner_.launch(stream, [=, this] { HostDevice::kernels().run_sites(kernel, {}); });
    });
  }
  bool passes_site_gates() const override { return true; }
  std::unique_ptr<FusedKernel> plan_fused(const FusedRows& rows) override {
    return plan_deferred_fused(*this, rows);
  }
  void run_teams(const TeamKernel& kernel, Stream stream) override {
    runner_.launch(stream, [=, this] { HostDevice::kernels().run_teams(kernel, {}); });
  }

  Quirks quirks_;
  std::map<const char*, std::pair<std::size_t, Memory>> allocations_;
  StreamRunner runner_;
};

}  // namespace

std::shared_ptr<detail::Device> make_deferred_device(Quirks quirks) {
  return std::make_shared<DeferredDevice>(std::move(quirks));
}

bool is_device_only(const detail::Device& device, const void* data) {
  return static_cast<const DeferredDevice&>(device).memory_of(data).value_or(Memory::pinned) !=
         Memory::pinned;
}

void retry_on_stream(detail::Device& device, Stream stream, std::function<bool()> task) {
  static_cast<DeferredDevice&>(device).runner().push(stream, std::move(task));
}

std::function<void()> capture_deferred(detail::Device& device, Stream stream,
                                       const std::function<void()>& work) {
  StreamRunner& runner = static_cast<DeferredDevice&>(device).runner();
  return [&runner, stream, tasks = runner.capture(work)] {
    for (const StreamRunner::Task& task : tasks) runner.push(stream, task);
  };
}

}  // namespace seam::test
