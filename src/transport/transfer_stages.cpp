// The life of a stage: enqueue, depart, arrive, forward. Each step is written once for all
// channels.
#include <algorithm>
#include <utility>

#include "transport/transfer.hpp"

namespace seam::detail {
namespace {

// Where copies and libraries go. With no work of the caller's to run beside, a second stream would
// only cost time.
Stream aside(const Step& step, Stream callers, Stream side) {
  return step.awaits_at_once ? callers : side;
}

}  // namespace

// The stage's words are where kernels write them, in order on `stream`. Queues all that needs no
// host: first what can follow the kernel at once, and then the rest on the side stream.
void Transfer::enqueue(Stream stream) {
  const auto goes_aside = [](const Carrier* carrier) {
    return carrier->outgoing.staged || carrier->channel->traits.needs_stream;
  };
  phase_ = Phase::open;
  sent_ = batches_sent_ = 0;
  for (Carrier* carrier : carriers_) {
    std::ranges::fill(carrier->arrived, false);
    std::ranges::fill(carrier->received, false);
    if (packs_gated_) {
      carrier->channel->note_launch(step_);
    } else if (!goes_aside(carrier)) {
      carrier->channel->enqueue(step_, stream);
    }
  }
  if (packs_gated_) return;
  if (traits_.needs_stream && step_.stage == 0 && !step_.awaits_at_once) {
    device_.record(joint_, stream);
    device_.wait(side_stream_, joint_);
  }
  for (Carrier* carrier : carriers_) {
    const StageLinks& links = carrier->links[step_.stage];
    if (links.empty()) continue;
    const bool needs_host = carrier->channel->traits.needs_host;
    if (carrier->outgoing.staged && needs_host) {
      auto ready = ready_.begin();
      LinkRange range;
      do {
        range = batch(links.sends, range.first + range.count);
        copy(*carrier, range, true);
        device_.record(*ready++, side_stream_);
      } while (range.first + range.count < links.sends.size());
    } else if (carrier->outgoing.staged) {
      copy(*carrier, {0, links.sends.size()}, true);
    } else if (needs_host) {
      device_.record(ready_[0], stream);
    }
    if (goes_aside(carrier)) carrier->channel->enqueue(step_, aside(step_, caller_, side_stream_));
  }
}

// The messages from `first` on that are copied together.
LinkRange Transfer::batch(std::span<const Link> links, std::size_t first) const {
  if (!pipelined_) return {first, links.size() - first};
  std::uint64_t words = 0;
  for (const Link& link : links) words += link.words;
  const std::uint64_t enough =
      std::max<std::uint64_t>(words / max_batches, min_batch_bytes / step_.word_bytes) + 1;
  std::size_t end = first;
  for (words = 0; end < links.size() && words < enough; ++end) words += links[end].words;
  return {first, end - first};
}

// Hands the stage's messages to the host's channel as the device finishes them. By then it has also
// read whatever lay where the new ones will arrive.
bool Transfer::depart(bool block) {
  if (phase_ != Phase::open) return true;
  Carrier& carrier = buffers_.carriers[0];
  if (traits_.needs_host && !carrier.links[step_.stage].empty()) {
    const std::span<const Link> sends = carrier.links[step_.stage].sends;
    const auto wait = [&](auto&& is_ready) {
      return context_.wait_until(block, is_ready, [] { return std::optional<int>(); });
    };
    if (packs_gated_ && batches_sent_ == 0) {
      if (!wait([&] { return device_.has_happened(done_); })) return false;
      carrier.channel->start(step_, {});
      ++batches_sent_;
    }
    while (sent_ < sends.size() || batches_sent_ == 0) {
      unsigned turns = 0;
      const auto is_ready = [&] {
        if (!packs_gated_) return device_.has_happened(ready_[batches_sent_]);
        // After a fault no flag would ever come, and only a call to the device reports one.
        if (++turns % 1024 == 0) static_cast<void>(device_.has_happened(done_));
        return gates_->take_packed(sent_);
      };
      if (!wait(is_ready)) return false;
      const LinkRange range = packs_gated_              ? LinkRange{sent_, 1}
                              : carrier.outgoing.staged ? batch(sends, sent_)
                                                        : LinkRange{0, sends.size()};
      carrier.channel->start(step_, range);
      sent_ += range.count;
      ++batches_sent_;
      // Looking after every short message would cost more than it gains.
      if (sent_ < sends.size() &&
          (range.count > 1 || sends[range.first].words * step_.word_bytes > min_batch_bytes / 8))
        pass_on(carrier);
    }
  }
  phase_ = Phase::departed;
  return true;
}

// Brings the messages that the host receives to where kernels read them.
bool Transfer::land(bool block) {
  if (!traits_.needs_host) return true;
  Carrier& carrier = buffers_.carriers[0];
  if (!unpacks_gated_) return arrive(carrier, all_receives(carrier), side_stream_, block);
  return context_.wait_until(
      block, [&] { return pass_on(carrier); }, [] { return std::optional<int>(); });
}

// Passes on what has come in so far: to the kernel that waits for it, or to the copy engine.
// Returns true once that is everything.
bool Transfer::pass_on(Carrier& carrier) {
  const std::span<const Link> links = carrier.links[step_.stage].receives;
  if (links.empty() || !(unpacks_gated_ || carrier.incoming.staged)) return true;
  const std::span<char> received(carrier.received.data(), links.size());
  carrier.channel->poll(step_, received);
  bool complete = true;
  for (LinkRange range; range.first < links.size(); range.first += range.count) {
    range = unpacks_gated_ ? LinkRange{range.first, 1} : batch(links, range.first);
    const std::span<char> arrived = std::span(carrier.arrived).subspan(range.first, range.count);
    if (std::ranges::count(received.subspan(range.first, range.count), 0) > 0) {
      complete = false;
    } else if (std::ranges::count(arrived, 0) > 0) {
      unpacks_gated_ ? gates_->announce(range.first) : copy(carrier, range, false);
      std::ranges::fill(arrived, true);
    }
  }
  return complete;
}

// Orders `stream`, which is the caller's or the side stream, after these messages.
bool Transfer::arrive(Carrier& carrier, LinkRange range, Stream stream, bool block) {
  Channel& channel = *carrier.channel;
  const bool is_callers = stream == caller_;
  const bool staged = carrier.incoming.staged;  // The side stream awaits it, and copies it up.
  const std::span<char> arrived = std::span(carrier.arrived).subspan(range.first, range.count);
  if (arrived.empty() || std::ranges::find(arrived, false) != arrived.end()) {
    // A wait must lie behind this rank's own signals. In a graph, nothing else would keep a GPU
    // from putting it in front of them.
    if (is_callers && !channel.traits.needs_host && !channel.traits.needs_stream && !staged)
      join_side_stream();
    // A forwarded message may come by way of this rank's own sends. MPI moves those only while the
    // host calls it, and the next launch may block the host behind the wait, to load its kernel.
    if (block && stages() > 1 && traits_.needs_host && !channel.traits.needs_host)
      buffers_.carriers[0].channel->drain(true);
    // Under a timeout only the channel's own wait can name the rank that is late.
    if (pipelined_ && staged && channel.traits.needs_host && range.count > 1 && !step_.watched) {
      context_.wait_until(
          block, [&] { return pass_on(carrier); }, [] { return std::optional<int>(); });
    }
    if (!channel.await(step_, range, staged ? aside(step_, caller_, side_stream_) : stream, block))
      return false;
    if (staged) {
      joined_ = joined_ && channel.traits.needs_host;
      copy(carrier, range, false);
    }
    std::ranges::fill(arrived, true);
  }
  if (is_callers) join_side_stream();
  return true;
}

// Makes the next stage from what this one brought.
bool Transfer::forward(bool block) {
  Step next = step_;
  ++next.stage;
  for (Carrier* carrier : carriers_) {
    // Here the sender's host may still have to act. A wait queued now could block a caller who
    // synchronises the device before `finish`, while the sender in turn waits for that caller.
    const LinkRange all = all_receives(*carrier);
    if (!block && !stream_ordered_ && !carrier->channel->test(step_, all)) return false;
    if (!arrive(*carrier, all, side_stream_, block)) return false;
  }
  for (Carrier* carrier : carriers_) {
    if (!carrier->channel->acquire(next, side_stream_, block)) return false;
  }
  step_ = next;
  joined_ = false;
  buffers_.forwarding[step_.stage]->run(step_.word_bytes, side_stream_);
  enqueue(side_stream_);
  return true;
}

bool Transfer::reach_last_stage(bool block) {
  while (depart(block)) {
    if (step_.stage + 1 == stages()) return true;
    if (!forward(block)) break;
  }
  return false;
}

// Between the channel's places and the kernels', in as few copies as will do.
void Transfer::copy(const Carrier& carrier, LinkRange range, bool outgoing) {
  const StageLinks& links = carrier.links[step_.stage];
  const KernelPlaces& places = carrier.places[step_.stage];
  std::byte* to = nullptr;
  std::byte* from = nullptr;
  std::size_t bytes = 0;
  const auto flush = [&] {
    if (bytes == 0) return;
    device_.copy(to, from, std::exchange(bytes, 0), aside(step_, caller_, side_stream_));
    joined_ = false;
  };
  for (std::size_t k = range.first; k < range.first + range.count; ++k) {
    if (!outgoing && carrier.arrived[k] != 0) continue;
    const Link& link = (outgoing ? links.sends : links.receives)[k];
    std::byte* const next_to =
        address_of(outgoing ? link.place : places.receives[k], step_.word_bytes);
    std::byte* const next_from =
        address_of(outgoing ? places.sends[k] : link.place, step_.word_bytes);
    if (next_to != to + bytes || next_from != from + bytes) {
      flush();
      to = next_to;
      from = next_from;
    }
    bytes += link.words * step_.word_bytes;
  }
  flush();
}

}  // namespace seam::detail
