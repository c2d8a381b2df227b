#include "runtime/engine.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <utility>

#include "base/hash.hpp"
#include "route/collective.hpp"

namespace seam::detail {
namespace {

static_assert(limits::operations_in_flight * Engine::max_rounds * Plan::max_levels <= tag_router);

bool is_shortage(const Error& error) {
  return error.code() == ErrorCode::unavailable || error.code() == ErrorCode::out_of_memory;
}

// Or MPI would send uninitialised bytes, and a memory checker would report them.
void zero_sends(const Pattern& pattern, Places places, std::size_t word_bytes) {
  for (std::size_t k = 0; k < pattern.sends.size(); ++k) {
    std::memset(address_of(places.on_host[k], word_bytes), 0, pattern.sends[k].words * word_bytes);
  }
}

}  // namespace

Engine::Engine(Context& context, std::vector<Pattern> rounds, bool fuses)
    : context_(context), patterns_(std::move(rounds)) {
  const int rank = context.comm.rank();
  const auto seed = static_cast<std::uint64_t>(rank);
  std::uint64_t pattern_hash = seed;
  std::uint64_t segments = 0;
  std::uint64_t on_node = context.node.ranks.size() - 1;
  for (const Pattern& pattern : patterns_) {
    for (const Segment& segment : pattern.sends) {
      pattern_hash = hash_combine(pattern_hash, static_cast<std::uint64_t>(segment.peer));
      pattern_hash = hash_combine(pattern_hash, segment.words);
      if (segment.peer == rank) ++on_node;
    }
    segments += pattern.sends.size();
  }
  const auto leader = static_cast<std::uint64_t>(context.node.ranks.front());
  std::array totals{mix(pattern_hash), hash_combine(seed, leader), segments, on_node,
                    std::uint64_t{fuses}};
  context.comm.reduce(totals, MPI_SUM);
  pattern_hash_ = totals[0];
  node_hash_ = totals[1];
  reach_ = {.any = totals[2] > 0,
            .on_node = totals[3] > 0,
            .off_node = std::cmp_less(context.node.ranks.size(), context.comm.size()),
            .forwards = context.comm.size() > 2,
            .fuses = totals[4] > 0};
}

// Millions of stores to a stand-in's one point would hide the differences between a GPU's paths.
// Its kernels' lists take some 32 bytes a word anyway, and a quarter of that is allowed.
std::size_t Engine::room_for_fields() const {
  std::size_t bytes = Trial::spare_bytes;
  if (context_.device->uses_host_memory()) return bytes;
  for (const Segment& segment : patterns_.front().sends) bytes += 8 * segment.words;
  for (const Segment& segment : patterns_.front().receives) bytes += 8 * segment.words;
  return bytes;
}

bool Engine::is_prepared(std::size_t word_bytes, int slot) const {
  const auto entry = prepared_.find(capacity_for(word_bytes));
  return entry != prepared_.end() && std::cmp_less(slot, entry->second.slots.size());
}

bool Engine::is_provisional(std::size_t word_bytes) const {
  const auto entry = prepared_.find(capacity_for(word_bytes));
  return entry != prepared_.end() && entry->second.choice.provisional;
}

void Engine::prepare(std::size_t word_bytes, int slots, int spare_slot, const Trial& trial) {
  const std::size_t capacity = capacity_for(word_bytes);
  const auto known = prepared_.find(capacity);
  const bool outdated = known != prepared_.end() && trial.work != nullptr &&
                        !known->second.overlaps &&
                        (known->second.choice.tuned || known->second.choice.cached);
  std::optional<Choice> change;
  if (known == prepared_.end() || outdated) change = choose(word_bytes, spare_slot, trial);
  while (true) {
    try {
      if (change) {
        adopt(*change, trial.work != nullptr, word_bytes, slots);
      } else {
        add_slots(known->second, word_bytes, slots);
      }
      break;
    } catch (const Error& error) {
      // The cache may remember a transport that has stopped working since, and the tuner has seen
      // only that one slot fits.
      const Choice failed = change ? *change : known->second.choice;
      if (!is_shortage(error) || !(failed.cached || failed.tuned)) throw;
      change = failed.cached ? choose(word_bytes, spare_slot, trial, false) : plainest_choice();
    }
  }
  Prepared& prepared = prepared_.at(capacity);
  for (Rounds& rounds : prepared.slots) {
    for (const auto& transfer : rounds) transfer->reserve(word_bytes);
  }
  context_.description = prepared.description;
}

void Engine::adopt(const Choice& choice, bool overlaps, std::size_t word_bytes, int slots) {
  // Operations in flight, and captured graphs, may still use the old buffers. There are also old
  // ones if the caller's work, run by the tuner, has prepared this engine meanwhile.
  const std::size_t capacity = capacity_for(word_bytes);
  const auto old = prepared_.find(capacity);
  const int old_slots = old != prepared_.end() ? static_cast<int>(old->second.slots.size()) : 0;

  Prepared fresh{.choice = choice, .overlaps = overlaps && !choice.provisional};
  add_slots(fresh, word_bytes, std::max({slots, old_slots, 1}));
  fresh.description = describe(choice, fresh.slots.front());
  if (old_slots > 0) retired_.push_back(std::move(old->second.slots));
  prepared_[capacity] = std::move(fresh);
}

void Engine::add_slots(Prepared& prepared, std::size_t word_bytes, int slots) {
  for (auto slot = static_cast<int>(prepared.slots.size()); slot < slots; ++slot) {
    prepared.slots.push_back(make_rounds(prepared.choice.policy, word_bytes, slot));
  }
}

Rounds& Engine::rounds(std::size_t word_bytes, int slot) {
  Prepared& prepared = prepared_.at(capacity_for(word_bytes));
  context_.description = prepared.description;
  return prepared.slots[static_cast<std::size_t>(slot)];
}

int Engine::variant(std::size_t word_bytes) const {
  return prepared_.at(capacity_for(word_bytes)).choice.variant;
}

const std::vector<Plan>& Engine::plans_for(Route route) {
  if (!plans_.contains(route)) {
    std::vector<Plan> plans;
    plans.reserve(patterns_.size());
    for (const Pattern& pattern : patterns_) {
      plans.push_back(
          plan_route(context_.comm, context_.node, route, pattern.sends, pattern.receives));
    }
    plans_[route] = std::move(plans);
  }
  return plans_[route];
}

// Forwarding pays only for short messages, so the routes that this leaves out would lose anyway.
void Engine::require_room_to_try(Route route, std::size_t word_bytes) {
  if (route == Route::pairwise || route == context_.settings.route) return;
  const auto buffer_bytes = [&](Route along) {
    std::uint64_t words = 0;
    for (const Plan& plan : plans_for(along)) {
      words += plan.column_words[0] + plan.column_words[1];
      for (const Stage& stage : plan.stages) {
        for (const Message& message : stage.sends) words += message.words;
      }
    }
    return words * capacity_for(word_bytes);
  };
  const std::uint64_t direct = buffer_bytes(Route::pairwise);
  if (context_.comm.any(buffer_bytes(route) > direct + direct / 8 + Trial::spare_bytes)) {
    fail(ErrorCode::out_of_memory, "its buffers would be much larger than the pairwise route's");
  }
}

Rounds Engine::make_rounds(const Policy& policy, std::size_t word_bytes, int slot) {
  const std::vector<Plan>& plans = plans_for(policy.route);
  Rounds rounds;
  for (std::size_t round = 0; round < plans.size(); ++round) {
    const int first_tag = (slot * int{max_rounds} + static_cast<int>(round)) * Plan::max_levels;
    context_.comm.collectively([&] { rounds.push_back(std::make_unique<Transfer>(context_)); });
    rounds.back()->connect(plans[round], policy, capacity_for(word_bytes),
                           patterns_[round].scratch_words, first_tag);
    if (patterns_[round].padded && context_.device->uses_host_memory()) {
      zero_sends(patterns_[round], rounds.back()->send_places(), capacity_for(word_bytes));
    }
  }
  return rounds;
}

Choice Engine::plainest_choice() const {
  return {list_candidates(context_, reach_).transports.back()};
}

Choice Engine::choose(std::size_t word_bytes, int spare_slot, const Trial& trial, bool use_cache) {
  Candidates candidates = list_candidates(context_, reach_);
  candidates.variants.resize(trial.variants.size() - trial.optional_variants);
  if (candidates.is_single()) return {candidates.transports.front()};
  candidates.variants = trial.variants;

  const std::string subject = concat("pattern=", pattern_hash_, ",word_bytes=", word_bytes,
                                     ",nodes=", node_hash_, ",operation=", trial.label);
  if (use_cache) {
    if (const std::optional<Choice> choice = recall(context_, candidates, subject)) return *choice;
  }

  try {
    context_.comm.collectively([&] {
      if (trial.allocate) trial.allocate();
    });
  } catch (const Error& error) {
    // No room for a second field is no reason to refuse the first.
    if (error.code() != ErrorCode::out_of_memory) throw;
    return plainest_choice();
  }
  const Counters counters = context_.counters;
  Choice choice = tune(context_, candidates, [&](const Choice& candidate) {
    require_room_to_try(candidate.policy.route, word_bytes);
    auto rounds = std::make_shared<Rounds>(make_rounds(candidate.policy, word_bytes, spare_slot));
    return [&trial, rounds, variant = candidate.variant](Stream stream) {
      trial.run(*rounds, variant, stream);
    };
  });
  context_.counters = counters;
  choice.provisional = context_.comm.any(trial.work != nullptr && trial.work->has_failed());
  if (!choice.provisional) remember(context_, candidates, subject, choice);
  return choice;
}

Description Engine::describe(const Choice& choice, const Rounds& rounds) const {
  Description description{.backend = context_.settings.backend,
                          .route = choice.policy.route,
                          .send = context_.path_here(choice.policy.send),
                          .receive = context_.path_here(choice.policy.receive),
                          .same_node = reach_.on_node ? choice.policy.same_node : SameNode::off,
                          .reduction = context_.settings.reduction,
                          .stream_ordered = true,
                          .tuned = choice.tuned,
                          .cached = choice.cached,
                          .schedule = choice.policy.schedule,
                          .progress = choice.policy.progress};
  for (const auto& transfer : rounds) {
    description.stream_ordered &= transfer->stream_ordered();
    description.stages += static_cast<int>(transfer->stages());
    description.messages += static_cast<int>(transfer->messages());
  }
  return description;
}

}  // namespace seam::detail
