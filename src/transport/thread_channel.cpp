// A channel that needs the host, made stream-ordered: the progress thread is its host.
//
// The two sides pass flags in pinned memory, stage by stage:
//
//     stream:  pack;  lower arrived;  raise packed;                       await arrived;  unpack
//     thread:         await and lower packed;  receive and send;  raise arrived
//
// A stage's last arrival is held back until its sends are complete too. A stream that has seen all
// arrivals thus owns all buffers again, and needs no credit. The values are the same in every
// operation, so a captured graph can be replayed. A kernel lowers `arrived` as it passes, so where
// kernels may take the stream's place, the stream too lowers it after the unpack.
#include <cstdio>
#include <cstring>
#include <utility>

#include "backend/resources.hpp"
#include "transport/context.hpp"

namespace seam::detail {
namespace {

Flag value_of(const Flag* flag) { return __atomic_load_n(flag, __ATOMIC_ACQUIRE); }
bool is_raised(const Flag* flag) { return value_of(flag) != 0; }

// The thread learns of a replay from the stream alone, which therefore describes the operation in
// the value of `packed`. A kernel stores 1 there, and the stream has put the value beside it.
struct Heading {
  static constexpr Flag beside = 1;
  static constexpr Flag in_graph = Flag{1} << 30;
  static constexpr Flag watched = Flag{1} << 29;
  static constexpr Flag word_bytes = watched - 1;
};

// The flags of one stage. Each side has one for each link, or else one for all, or for none.
struct StageFlags {
  std::size_t sends = 0;
  std::size_t receives = 0;
  std::vector<Flag*> packed{};
  std::vector<Flag*> arrived{};

  [[nodiscard]] LinkRange sends_of(std::size_t flag) const {
    return packed.size() == sends ? LinkRange{flag, 1} : LinkRange{0, sends};
  }
  [[nodiscard]] LinkRange receives_of(std::size_t flag) const {
    return arrived.size() == receives ? LinkRange{flag, 1} : LinkRange{0, receives};
  }
  [[nodiscard]] std::span<Flag* const> flags_of(LinkRange links) const {
    const std::span<Flag* const> all(arrived);
    return arrived.size() == receives ? all.subspan(links.first, links.count) : all;
  }
};

// What a stream stores in the operations of one heading.
struct Announcement {
  FlagStore heading{};
  std::vector<std::vector<FlagStore>> by_stage{};
};

class ThreadChannel final : public Channel, ProgressThread::Job {
 public:
  ThreadChannel(TransportContext& context, std::span<const StageLinks> stages,
                std::unique_ptr<Channel>& driven, bool gated)
      : Channel({.has_gates = gated}),
        context_(context),
        device_(*context.device),
        thread_(*context.progress_thread),
        probe_(device_) {
    allocate(stages);
    device_.prepare_to_halt();
    thread_.add(*this);
    driven_ = std::move(driven);
    // Selecting a GPU takes locks that the caller may later hold while it waits for the thread.
    thread_.wake();
    while (!entered_) std::this_thread::yield();
  }

  ~ThreadChannel() override {
    settle();
    thread_.remove(*this);
    if (stopped_ || aborted_) leak(memory_);
  }

  void reserve(std::size_t word_bytes) override {
    const auto paused = thread_.pause();
    driven_->reserve(word_bytes);
  }

  void begin(const Step& step, Stream stream) override {
    const Flag heading = static_cast<Flag>(step.word_bytes) |
                         (step.capturing ? Heading::in_graph : 0) |
                         (step.watched ? Heading::watched : 0);
    if (step.capturing && !captured_.exchange(true)) thread_.wake();
    const Announcement* const last = std::exchange(announcement_, &announcement_of(heading));
    // A replay may have changed it.
    if (traits.has_gates && (last != announcement_ || captured_))
      device_.signal({&announcement_->heading, 1}, stream);
  }

  void enqueue(const Step& step, Stream stream) override {
    if (!step.awaits_at_once) device_.signal(announcement_->by_stage[step.stage], stream);
    note_launch(step);
  }

  void note_launch(const Step& step) override {
    if (step.capturing || stages_[step.stage].packed.empty()) return;
    const std::uint64_t queued = ++queued_;
    if (!step.watched) owed_ = queued;
    thread_.wake();
  }

  // Until the thread has seen this stage begin, raised flags may be an earlier operation's.
  bool test(const Step& step, LinkRange receives) override {
    context_.job_failure.rethrow();
    static_cast<void>(device_.has_happened(probe_));  // Throws if the device has failed.
    return begun_ >= queued_ &&
           std::ranges::all_of(stages_[step.stage].flags_of(receives), is_raised);
  }

  bool await(const Step& step, LinkRange receives, Stream stream, bool block) override {
    const StageFlags& stage = stages_[step.stage];
    if (step.awaits_at_once)
      return device_.signal_and_await(announcement_->by_stage[0], stage.arrived, stream);
    if (stage.arrived.empty()) return true;
    const auto are_in = [&] { return test(step, receives); };
    if (step.watched && !context_.wait_until(block, are_in, [&] { return give_up(); }))
      return false;
    return device_.await(stage.flags_of(receives), stream);
  }

  void release(Stream stream) override {
    if (traits.has_gates) device_.signal(lowerings_, stream);
  }

  void abort() noexcept override { aborted_ = true; }

  [[nodiscard]] Gate gate(bool sent, std::size_t link) const override {
    return sent ? Gate{.passed = stages_[0].packed[link]}
                : Gate{.on_host = stages_[0].arrived[link]};
  }

 private:
  using Need = ProgressThread::Need;

  // The stage that the thread is driving.
  struct Flight {
    Flight(const StageFlags& stage, Step begun, double timeout)
        : step(begun),
          deadline(timeout),
          unsent(stage.packed.size()),
          unannounced(stage.arrived.size()) {}

    Step step;
    Deadline deadline;
    std::size_t unsent;
    std::size_t unannounced;
  };

  void allocate(std::span<const StageLinks> links) {
    // Each flag costs a stream some trips across the bus, which a kernel makes in parallel. The
    // lattice, which awaits its messages one by one, has no more than this.
    constexpr std::size_t most_stream_flags = 8;
    constexpr std::size_t line_bytes = 128;
    std::size_t count = 1;
    for (const StageLinks& stage : links) {
      StageFlags& flags =
          stages_.emplace_back(StageFlags{stage.sends.size(), stage.receives.size()});
      if (stage.empty()) continue;
      const bool one_each = traits.has_gates || flags.receives <= most_stream_flags;
      flags.packed.resize(traits.has_gates ? flags.sends : 1);
      flags.arrived.resize(one_each ? std::max<std::size_t>(flags.receives, 1) : 1);
      count += flags.packed.size() + flags.arrived.size();
      received_.reserve(flags.receives);
      announced_.reserve(flags.arrived.size());
    }

    memory_ = Buffer(device_, count * line_bytes, Memory::pinned);
    std::memset(memory_.data(), 0, memory_.bytes());
    const auto new_flag = [&] {
      return reinterpret_cast<Flag*>(memory_.data() + --count * line_bytes);
    };
    heading_ = new_flag();
    for (StageFlags& stage : stages_) {
      for (Flag*& flag : stage.packed) flag = new_flag();
      for (Flag*& flag : stage.arrived) lowerings_.push_back({flag = new_flag(), 0});
    }
  }

  const Announcement& announcement_of(Flag heading) {
    if (const auto known = announcements_.find(heading); known != announcements_.end())
      return known->second;
    Announcement made{{heading_, heading}};
    for (const StageFlags& stage : stages_) {
      std::vector<FlagStore>& stores = made.by_stage.emplace_back();
      for (Flag* flag : stage.arrived) {
        if (!traits.has_gates) stores.push_back({flag, 0});
      }
      for (Flag* flag : stage.packed) stores.push_back({flag, heading});
    }
    return announcements_[heading] = std::move(made);
  }

  // The caller's own wait has timed out. Nobody is late while this rank's stream has yet to pack.
  std::optional<int> give_up() {
    const auto paused = thread_.pause();
    const std::optional<int> peer = flight_ ? driven_->late_peer(flight_->step) : std::nullopt;
    if (peer && served_ >= owed_) stopped_ = true;
    return peer;
  }

  void settle() noexcept override {
    if (stopped_ || (served_ >= owed_ && !captured_)) return;
    try {
      const DeviceScope scope(device_, "seam: wait for the progress thread");
      if (captured_) device_.synchronize_all();  // Nothing tells which stream has a replay.
      while (served_ < owed_ && !stopped_) {
        static_cast<void>(device_.has_happened(probe_));  // Throws if the device has failed.
        std::this_thread::yield();
      }
    } catch (...) {
      context_.job_failure.report(current_error());
    }
  }

  // All below runs on the thread.

  Need advance() noexcept override {
    if (!entered_) enter_device();
    if (stopped_) return Need::nothing;
    if (!flight_ && served_ >= queued_ && !captured_) return Need::nothing;
    try {
      if (!flight_ && !take_off()) return Need::listening;
      send_packed();
      announce_arrivals();
      if (flight_ && flight_->deadline.passed()) {
        if (const std::optional<int> peer = driven_->late_peer(flight_->step))
          flight_->deadline.fail_waiting_for(*peer);
      }
    } catch (...) {
      stop(current_error());
    }
    return Need::driving;
  }

  void enter_device() noexcept {
    try {
      device_.enter_in_background();
    } catch (...) {
      context_.job_failure.report(current_error());
    }
    entered_ = true;
  }

  bool take_off() {
    while (stages_[next_stage_].packed.empty()) next_stage_ = (next_stage_ + 1) % stages_.size();
    const StageFlags& stage = stages_[next_stage_];
    const auto raised = std::ranges::find_if(stage.packed, is_raised);
    if (raised == stage.packed.end()) return false;

    const Flag heading = value_of(value_of(*raised) == Heading::beside ? heading_ : *raised);
    const Step step{.stage = next_stage_,
                    .word_bytes = heading & Heading::word_bytes,
                    .watched = (heading & Heading::watched) != 0,
                    .capturing = (heading & Heading::in_graph) != 0};
    // A caller who watches keeps the time itself, from when it begins to wait.
    flight_.emplace(stage, step, step.watched ? 0 : context_.comm.timeout());
    if (!step.capturing) ++begun_;
    received_.assign(stage.receives, 0);
    announced_.assign(stage.arrived.size(), 0);
    device_.enter_in_background();  // A GPU-aware MPI works on the thread's current device.
    return true;
  }

  void send_packed() {
    const StageFlags& stage = stages_[next_stage_];
    for (std::size_t k = 0; k < stage.packed.size() && flight_->unsent > 0; ++k) {
      if (!is_raised(stage.packed[k])) continue;
      __atomic_store_n(stage.packed[k], 0, __ATOMIC_RELAXED);
      driven_->start(flight_->step, stage.sends_of(k));
      --flight_->unsent;
    }
  }

  void announce_arrivals() {
    const StageFlags& stage = stages_[next_stage_];
    if (!received_.empty()) driven_->poll(flight_->step, received_);
    for (std::size_t k = 0; k < stage.arrived.size(); ++k) {
      const LinkRange links = stage.receives_of(k);
      const std::span<const char> in = std::span(received_).subspan(links.first, links.count);
      if (announced_[k] != 0 || std::ranges::count(in, 0) > 0) continue;
      const bool is_last = flight_->unannounced == 1;
      if (is_last && (flight_->unsent > 0 || !driven_->drain(false))) return;
      announced_[k] = 1;
      --flight_->unannounced;
      __atomic_store_n(stage.arrived[k], 1, __ATOMIC_RELEASE);
    }
    if (flight_->unannounced > 0) return;
    driven_->release({});
    if (!flight_->step.capturing) ++served_;
    flight_.reset();
    next_stage_ = (next_stage_ + 1) % stages_.size();
  }

  // A stream that awaits the messages can neither go on without them nor be left waiting, since the
  // caller may be waiting for it in turn. Only a fault of the device ends it, and says nothing of
  // the cause.
  void stop(const Error& error) noexcept {
    context_.job_failure.report(error);
    if (!flight_->step.watched || served_ < owed_) {
      std::fprintf(stderr, "seam: rank %d stops its GPU's work, which waits for messages: %s\n",
                   context_.comm.rank(), error.what());
      device_.halt();
    }
    stopped_ = true;
  }

  TransportContext& context_;
  Device& device_;
  ProgressThread& thread_;
  OwnedEvent probe_;
  Buffer memory_;
  Flag* heading_ = nullptr;
  std::vector<StageFlags> stages_;
  std::vector<FlagStore> lowerings_;

  // The caller's.
  std::map<Flag, Announcement> announcements_;  // A stream may read a store when it gets there.
  const Announcement* announcement_ = nullptr;  // Of the latest operation.
  bool aborted_ = false;

  // Stages outside graphs are counted as they are queued, begun and served.
  std::atomic<std::uint64_t> queued_ = 0;
  std::atomic<std::uint64_t> owed_ = 0;  // A stream waits for all up to this one.
  std::atomic<std::uint64_t> begun_ = 0;
  std::atomic<std::uint64_t> served_ = 0;
  std::atomic<bool> entered_ = false;
  std::atomic<bool> captured_ = false;
  std::atomic<bool> stopped_ = false;

  // The thread's.
  std::unique_ptr<Channel> driven_;
  std::size_t next_stage_ = 0;
  std::optional<Flight> flight_;
  std::vector<char> received_;   // By link.
  std::vector<char> announced_;  // By flag.
};

}  // namespace

void drive_by_thread(std::unique_ptr<Channel>& channel, TransportContext& context,
                     std::span<const StageLinks> stages, bool gated) {
  // Without a message each way, a kernel would neither tell the thread nor hear from it.
  gated = gated && stages.size() == 1 && !stages[0].sends.empty() && !stages[0].receives.empty();
  channel = std::make_unique<ThreadChannel>(context, stages, channel, gated);
}

}  // namespace seam::detail
