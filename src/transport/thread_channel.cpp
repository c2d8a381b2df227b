// A channel that needs the host, made stream-ordered: the progress thread is its host.
//
// The two sides pass flags in pinned memory, stage by stage:
//
//     stream:  pack;  raise packed;                     await arrived;  unpack;  lower arrived
//     thread:         await and lower packed;  receive and send;  raise arrived
//
// A stage's last arrival is held back until its sends are complete too. A stream that has seen all
// arrivals thus owns all buffers again, and needs no credit. The values are the same in every
// operation, so a captured graph can be replayed.
#include <cstdio>
#include <cstring>
#include <utility>

#include "backend/resources.hpp"
#include "transport/context.hpp"

namespace seam::detail {
namespace {

bool is_raised(const Flag* flag) { return __atomic_load_n(flag, __ATOMIC_ACQUIRE) != 0; }

// The thread learns of a replay from the stream alone, so one more flag describes the operation.
struct Heading {
  static constexpr Flag in_graph = Flag{1} << 30;
  static constexpr Flag watched = Flag{1} << 29;
  static constexpr Flag word_bytes = watched - 1;
};

// The flags of one stage. Each side has one for each link, or else one for all, or for none.
struct StageFlags {
  std::size_t sends = 0;
  std::size_t receives = 0;
  std::vector<FlagStore> packed{};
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
    // A replay may have changed it.
    if (std::exchange(last_heading_, heading) == heading && !captured_) return;
    device_.signal(
        {&(headings_.try_emplace(heading, FlagStore{heading_, heading}).first->second), 1}, stream);
  }

  void enqueue(const Step& step, Stream stream) override {
    if (!step.awaits_at_once) device_.signal(stages_[step.stage].packed, stream);
    note_launch(step);
  }

  void note_launch(const Step& step) override {
    if (step.capturing || stages_[step.stage].packed.empty()) return;
    const std::uint64_t queued = ++queued_;
    if (!step.watched) owed_ = queued;
    thread_.wake();
  }

  // Until the previous operation has lowered them, raised flags are its own.
  bool test(const Step& step, LinkRange receives) override {
    context_.job_failure.rethrow();
    return device_.has_happened(step.previous) &&
           std::ranges::all_of(stages_[step.stage].flags_of(receives), is_raised);
  }

  bool await(const Step& step, LinkRange receives, Stream stream, bool block) override {
    const StageFlags& stage = stages_[step.stage];
    if (step.awaits_at_once) return device_.signal_and_await(stage.packed, stage.arrived, stream);
    if (stage.arrived.empty()) return true;
    const auto are_in = [&] { return test(step, receives); };
    if (step.watched && !context_.wait_until(block, are_in, [&] { return give_up(); }))
      return false;
    return device_.await(stage.flags_of(receives), stream);
  }

  void release(Stream stream) override { device_.signal(lowerings_, stream); }

  void abort() noexcept override { aborted_ = true; }

  [[nodiscard]] Gate gate(bool sent, std::size_t link) const override {
    return sent ? Gate{.passed = stages_[0].packed[link].flag}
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
      for (FlagStore& store : stage.packed) store = {new_flag(), 1};
      for (Flag*& flag : stage.arrived) lowerings_.push_back({flag = new_flag(), 0});
    }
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

  bool take_off() {
    while (stages_[next_stage_].packed.empty()) next_stage_ = (next_stage_ + 1) % stages_.size();
    const StageFlags& stage = stages_[next_stage_];
    if (std::ranges::none_of(stage.packed, is_raised, &FlagStore::flag)) return false;

    const Flag heading = __atomic_load_n(heading_, __ATOMIC_RELAXED);
    const Step step{.stage = next_stage_,
                    .word_bytes = heading & Heading::word_bytes,
                    .watched = (heading & Heading::watched) != 0,
                    .capturing = (heading & Heading::in_graph) != 0};
    // A caller who watches keeps the time itself, from when it begins to wait.
    flight_.emplace(stage, step, step.watched ? 0 : context_.comm.timeout());
    received_.assign(stage.receives, 0);
    announced_.assign(stage.arrived.size(), 0);
    device_.enter_in_background();  // A GPU-aware MPI works on the thread's current device.
    return true;
  }

  void send_packed() {
    const StageFlags& stage = stages_[next_stage_];
    for (std::size_t k = 0; k < stage.packed.size() && flight_->unsent > 0; ++k) {
      if (!is_raised(stage.packed[k].flag)) continue;
      __atomic_store_n(stage.packed[k].flag, 0, __ATOMIC_RELAXED);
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
  std::map<Flag, FlagStore> headings_;  // A stream may read a store when it gets there.
  Flag last_heading_ = 0;
  bool aborted_ = false;

  // Stages outside graphs are counted as they are queued and as they are served.
  std::atomic<std::uint64_t> queued_ = 0;
  std::atomic<std::uint64_t> owed_ = 0;  // A stream waits for all up to this one.
  std::atomic<std::uint64_t> served_ = 0;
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
