// One pattern of segments, with the plans, policies and buffers that move it.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "route/plan.hpp"
#include "runtime/context.hpp"
#include "transport/transfer.hpp"
#include "tuning/tuner.hpp"

namespace seam::detail {

/// What a rank exchanges in one round.
struct Pattern {
  std::vector<Segment> sends;
  std::vector<Segment> receives;
  /// Words that the client wants beside the messages, from packing until unpacking. They are one
  /// more segment, after the last, in both tables of places.
  std::uint64_t scratch_words = 0;
  bool padded = false;  ///< The pack leaves some words unwritten.
};

/// A transfer for each round of an operation, in order.
using Rounds = std::vector<std::unique_ptr<Transfer>>;

/// The caller's own work in the middle of an operation. If it throws, the ranks must still stay in
/// step, so the exception is kept until `rethrow`, and further work is skipped.
class CallerWork {
 public:
  template <class Function, class... Arguments>
  void run(const Function& function, const Arguments&... arguments) {
    try {
      if (function && !thrown_) function(arguments...);
    } catch (...) {
      thrown_ = std::current_exception();
    }
  }

  [[nodiscard]] bool has_failed() const { return thrown_ != nullptr; }

  void rethrow() const {
    if (thrown_) std::rethrow_exception(thrown_);
  }

 private:
  std::exception_ptr thrown_;
};

/// The client's whole operation, on data of its own, for the tuner to time.
struct Trial {
  /// What tuning may take beyond the call itself: little beside what any MPI process holds.
  static constexpr std::size_t spare_bytes = std::size_t{2} << 20;

  /// Local; called once before the first `run`, and only if there is something to time.
  std::function<void()> allocate{};
  /// Collective. `variant` is below `variants`.
  std::function<void(Rounds&, int variant, Stream)> run{};
  /// Names of the client's own alternatives, if the tuner is to choose among them too.
  std::vector<std::string> variants{};
  /// What else the best choice depends on, for the cache key: no spaces, the same on all ranks.
  std::string label{};
  /// Set if `run` includes other work. A choice that was made without it is then made again.
  const CallerWork* work = nullptr;
  /// So many at the end of `variants` are tried only if the tuner has something else to decide.
  std::size_t optional_variants = 0;
};

class Engine {
 public:
  static constexpr std::size_t max_rounds = 2;

  /// Buffers come in powers of two, so a caller who uses many widths tunes and allocates few times.
  static std::size_t capacity_for(std::size_t word_bytes) { return std::bit_ceil(word_bytes); }

  /// Collective. The patterns must match across ranks (see `check_segments`).
  /// `fuses` says whether the client has a fused kernel on this rank.
  Engine(Context& context, std::vector<Pattern> rounds, bool fuses = false);

  [[nodiscard]] const std::vector<Pattern>& patterns() const { return patterns_; }

  /// Local. The bytes that a trial may spend on fields.
  [[nodiscard]] std::size_t room_for_fields() const;

  /// Local. Whether `rounds` can be called. Words of similar size share their buffers.
  [[nodiscard]] bool is_prepared(std::size_t word_bytes, int slot) const;

  /// Local. Whether the caller's work failed during tuning. The next trial that overlaps tunes
  /// anew.
  [[nodiscard]] bool is_provisional(std::size_t word_bytes) const;

  /// Collective. Chooses a policy for this word size unless it has one, and allocates slots 0 to
  /// `slots` - 1. `spare_slot` is one that no operation holds, for the tuner's messages. Failures
  /// reach all ranks. The trial may itself call this.
  void prepare(std::size_t word_bytes, int slots, int spare_slot, const Trial& trial);

  /// Local. The transfers of a slot. Also notes their policy in the context's description.
  [[nodiscard]] Rounds& rounds(std::size_t word_bytes, int slot);

  /// Local. The client's alternative that the tuner chose.
  [[nodiscard]] int variant(std::size_t word_bytes) const;

 private:
  struct Prepared {
    Choice choice;
    bool overlaps = false;
    Description description{};
    std::deque<Rounds> slots{};  // Clients hold references to them.
  };

  /// Replaces this word size's slots with ones for `choice`. If it throws, nothing has changed.
  void adopt(const Choice& choice, bool overlaps, std::size_t word_bytes, int slots);
  void add_slots(Prepared& prepared, std::size_t word_bytes, int slots);
  [[nodiscard]] const std::vector<Plan>& plans_for(Route route);
  /// Collective. Throws if forwarding would take much more memory than the pairwise route.
  void require_room_to_try(Route route, std::size_t word_bytes);
  [[nodiscard]] Rounds make_rounds(const Policy& policy, std::size_t word_bytes, int slot);
  /// The candidate that asks the least of the machine.
  [[nodiscard]] Choice plainest_choice() const;
  [[nodiscard]] Choice choose(std::size_t word_bytes, int spare_slot, const Trial& trial,
                              bool use_cache = true);
  [[nodiscard]] Description describe(const Choice& choice, const Rounds& rounds) const;

  Context& context_;
  std::vector<Pattern> patterns_;
  std::uint64_t pattern_hash_ = 0;  // Of all ranks' patterns.
  std::uint64_t node_hash_ = 0;
  Reach reach_;
  std::map<Route, std::vector<Plan>> plans_;
  std::deque<std::deque<Rounds>> retired_;
  std::map<std::size_t, Prepared> prepared_;  // By word capacity.
};

}  // namespace seam::detail
