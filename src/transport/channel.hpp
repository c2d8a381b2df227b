// A channel carries the messages that one transport has in one plan, stage by stage.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "backend/device.hpp"
#include "kernels/arguments.hpp"

namespace seam::detail {

/// One message of a plan, bound to memory.
struct Link {
  int peer = 0;
  int level = 0;  ///< Below `Plan::max_levels`. It tells the links between two ranks apart.
  std::uint64_t words = 0;
  Place place{};
};

struct StageLinks {
  std::vector<Link> sends;
  std::vector<Link> receives;

  [[nodiscard]] bool empty() const { return sends.empty() && receives.empty(); }
};

/// Some consecutive links of a stage.
struct LinkRange {
  std::size_t first = 0;
  std::size_t count = 0;
};

inline std::byte* address_of(Place place, std::size_t word_bytes) noexcept {
  return place.base + place.offset * word_bytes;
}

inline Place advanced(Place place, std::uint64_t words) noexcept {
  return {place.base, place.offset + words};
}

/// Where an operation stands.
struct Step {
  std::size_t stage = 0;
  std::size_t word_bytes = 0;
  /// A stream's wait has no time limit, and ending one by force would let the work behind it run on
  /// bad data. So under a timeout the host waits, and queues only what can go ahead.
  bool watched = false;
  bool awaits_at_once = false;  ///< `await` of all links follows `enqueue`, on the same stream.
  Event previous{};             ///< The operation before this one is over on the device.
  bool capturing = false;       ///< What is queued goes into a graph.
};

/// The steps come in the order below. Those that take `block` return false if they would have to
/// wait without it; with it they obey the timeout, and name the rank that is late.
class Channel {
 public:
  struct Traits {
    /// The host hands the messages over, after the device has written them. Otherwise all is queued
    /// on streams, and a graph can capture it.
    bool needs_host = false;
    /// What it queues takes long, and would hold the caller's stream up.
    bool needs_stream = false;
    /// It pairs messages by their order alone, so no stage may be left for later.
    bool matches_by_order = false;
    /// Its steps only wait for flags and store them, which a kernel can do in their place.
    bool has_gates = false;
  };

  explicit Channel(Traits given) : traits(given) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  /// No work that uses the channel may be left on any stream.
  virtual ~Channel() = default;

  /// Optional. Readies a word size ahead of its first use.
  virtual void reserve(std::size_t /*word_bytes*/) {}
  /// Optional. The first stage's buffers are free, so its receives may be posted early.
  virtual void post_receives(std::size_t /*word_bytes*/) {}
  /// Takes those receives back, if no message is going to match them.
  virtual void withdraw() {}

  /// Optional. An operation begins, in order on the stream.
  virtual void begin(const Step& /*step*/, Stream /*stream*/) {}
  /// Orders the stream after the places of the stage's sends have become free to write.
  virtual bool acquire(const Step& /*step*/, Stream /*stream*/, bool /*block*/) { return true; }
  /// The sends are in their places, in order on the stream.
  virtual void enqueue(const Step& /*step*/, Stream /*stream*/) {}
  /// With `needs_host`: the device has written these sends, and is done with the receives' places.
  virtual void start(const Step& /*step*/, LinkRange /*sends*/) {}
  /// Whether these messages are in, as the host sees it now.
  virtual bool test(const Step& step, LinkRange receives) = 0;
  /// With `needs_host`: marks the receives that are in.
  virtual void poll(const Step& step, std::span<char> in) {
    for (std::size_t link = 0; link < in.size(); ++link)
      in[link] = in[link] != 0 || test(step, {link, 1}) ? 1 : 0;
  }
  /// Orders the stream after the arrival of these messages.
  virtual bool await(const Step& step, LinkRange receives, Stream stream, bool block) = 0;
  /// All that was received has been read, in order on the stream.
  virtual void release(Stream /*stream*/) {}
  /// Completes whatever the host still has under way.
  virtual bool drain(bool /*block*/) { return true; }

  /// With `needs_host`: a rank whose message of this stage has not arrived, or not left.
  [[nodiscard]] virtual std::optional<int> late_peer(const Step& /*step*/) { return -1; }

  /// After a failure: ends queued work that still waits for other ranks, if it can.
  virtual void abort() noexcept {}

  /// With `has_gates`: the flags of a send or a receive, in a plan of one stage.
  [[nodiscard]] virtual Gate gate(bool /*sent*/, std::size_t /*link*/) const { return {}; }
  /// With `has_gates`: a kernel has been queued in place of `acquire` and `enqueue`.
  virtual void note_launch(const Step& /*step*/) {}

  const Traits traits;
};

struct TransportContext;

/// What a channel is made from. The context and the links outlive it.
struct Connection {
  TransportContext& context;
  /// By stage. A channel whose messages lie in `Memory::shareable` fills in their places.
  std::span<StageLinks> stages;
  std::size_t word_capacity = 0;  ///< The largest word, in bytes.
  int first_tag = 0;              ///< The first of `Plan::max_levels` that are this transfer's.
};

}  // namespace seam::detail
