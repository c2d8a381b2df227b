// The stage loop: runs one plan, over any channels, on the buffers of one slot.
//
//     open(word_bytes, stream);    then the client packs into send_places(), on the stream
//     send(stream);                then any other work, and flush() or progress() at will
//     await_all(stream);           then the client unpacks from receive_places(), on the stream
//     close(stream);
//
// Each of the four steps is collective. Waits obey the handle's timeout. Run the steps inside
// `disable_on_error`, after `require_capturable`.
//
// Under `progress=thread` a GPU's transfer has a channel that the thread drives. The host has no
// stream to forward on, so there the thread runs this loop itself between the client's steps.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "backend/resources.hpp"
#include "transport/buffers.hpp"
#include "transport/gates.hpp"

namespace seam::detail {

/// The same table of places in host memory and in device memory. It never changes.
struct Places {
  std::span<const Place> on_host;
  const Place* on_device = nullptr;
};

class Transfer {
 public:
  /// Local. `connect` comes next.
  explicit Transfer(TransportContext& context);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  /// Collective where GPUs share memory.
  ~Transfer();

  /// Collective; failures reach all ranks. Uses `Plan::max_levels` tags from `first_tag` on.
  void connect(const Plan& plan, const Policy& policy, std::size_t word_capacity,
               std::uint64_t scratch_words, int first_tag);

  /// By segment, in the client's order. Buffers are aligned to 64 bytes.
  [[nodiscard]] Places send_places() const;
  [[nodiscard]] Places receive_places() const;

  /// No rank's host ever waits for this transfer.
  [[nodiscard]] bool stream_ordered() const { return stream_ordered_ && !some_host_waits_; }
  [[nodiscard]] std::size_t stages() const { return buffers_.forwarding.size(); }
  /// That this rank sends in one operation.
  [[nodiscard]] std::size_t messages() const { return messages_; }
  /// Throws, and does no harm, if `stream` is capturing and this cannot be captured. Once open,
  /// also if a capture has begun or ended since.
  void require_capturable(Stream stream) const;

  /// Readies a word size ahead of its first use.
  void reserve(std::size_t word_bytes);

  /// Optional, before `open`: posts the first receives early. `withdraw`, which is collective,
  /// takes them back.
  void post_receives(std::size_t word_bytes);
  void withdraw();

  /// Null unless a fused kernel may run this. None may if it is watched, since it would wait.
  [[nodiscard]] const Gates* gates() const { return is_watched() ? nullptr : gates_.get(); }
  /// Whether each segment has a gate of its own.
  [[nodiscard]] bool has_gates() const { return gates() != nullptr && !gates_->are_shared(); }
  /// A pack is in place of the steps up to `send`, and an unpack of those from `await_all` on.
  void run_fused(const FusedKernel& kernel, FusedCall call, std::size_t word_bytes, Stream stream);

  void open(std::size_t word_bytes, Stream stream);
  /// Never blocks, so the client can queue more work before the host waits for the pack.
  void send(Stream stream);
  /// Its two halves. The first marks the point on the stream at which the words are packed, and
  /// queues all that needs no host. Work that is queued between them delays no message.
  void enqueue_send(Stream stream);
  void start_send();
  /// Blocks until the first stage's messages have left.
  void flush();
  /// Never blocks. True once nothing is left for the host to move.
  bool progress();
  /// Never blocks. True once the segment has arrived, so that `await` will not wait.
  bool test(std::size_t segment);
  /// The same for all segments and `await_all`.
  bool has_arrived();
  /// Orders `stream` after the arrival of one segment, or all. Blocks only for MPI or the host.
  void await(std::size_t segment, Stream stream);
  void await_all(Stream stream);
  /// `send` and `await_all` with nothing between them, which may save a call to the GPU.
  void send_and_await_all(Stream stream);
  /// Hands the buffers back once the stream gets here. Awaits whatever was not awaited.
  void close(Stream stream);

 private:
  // A pipeline moves a stage in a few batches of messages, each worth the cost of a copy's call.
  static constexpr std::size_t max_batches = 8;
  static constexpr std::size_t min_batch_bytes = std::size_t{96} << 10;

  [[nodiscard]] bool is_watched() const { return host_waits_ || context_.comm.timeout() > 0; }
  void use_thread();
  void begin(std::size_t word_bytes, Stream stream);
  void end(Stream stream);

  // The steps of a stage, in order. Those that take `block` return false if they would have to.
  void enqueue(Stream stream);
  bool depart(bool block);
  bool land(bool block);
  bool pass_on(Carrier& carrier);
  bool arrive(Carrier& carrier, LinkRange range, Stream stream, bool block);
  bool forward(bool block);
  bool reach_last_stage(bool block);
  bool move_on();

  [[nodiscard]] LinkRange all_receives(const Carrier& carrier) const {
    return {0, carrier.links[step_.stage].receives.size()};
  }
  [[nodiscard]] LinkRange batch(std::span<const Link> links, std::size_t first) const;
  void copy(const Carrier& carrier, LinkRange range, bool outgoing);
  void follow(Stream stream);
  void join_side_stream();

  TransportContext& context_;
  Device& device_;
  Buffers buffers_;
  std::vector<Carrier*> carriers_;  // Those with messages, the one between nodes first.
  std::unique_ptr<Gates> gates_;
  std::unique_ptr<Errand> errand_;
  bool pipelined_ = false;
  bool host_waits_ = false;
  bool thread_calls_driver_ = false;
  bool was_captured_ = false;
  std::size_t messages_ = 0;
  std::uint64_t words_ = 0;
  Channel::Traits traits_;  // Of any of them, and of the copies and forwarding between them.
  bool stream_ordered_ = false;
  bool some_host_waits_ = false;  // For a peer's signal, unless a graph is capturing.

  OwnedStream side_stream_;       // Copies and forwarding run here, ahead of the caller's work.
  std::deque<OwnedEvent> ready_;  // By batch: the current stage's messages are in place.
  OwnedEvent joint_;              // Orders one stream after another.
  OwnedEvent done_;               // The last operation no longer uses the buffers.

  // The operation in flight.
  enum class Phase { idle, open, departed, awaited };
  Phase phase_ = Phase::idle;
  Step step_;
  Stream caller_;
  std::size_t sent_ = 0;  // Messages of this stage that the host has handed over.
  std::size_t batches_sent_ = 0;
  bool packs_gated_ = false;
  bool unpacks_gated_ = false;
  bool joined_ = true;  // The caller's stream follows all that is on the side stream.
};

}  // namespace seam::detail
