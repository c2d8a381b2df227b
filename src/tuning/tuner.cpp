#include "tuning/tuner.hpp"

#include <algorithm>
#include <cstdio>
#include <limits>

#include "backend/resources.hpp"
#include "base/hash.hpp"
#include "tuning/tune_cache.hpp"

namespace seam::detail {
namespace {

constexpr double seconds_per_sweep = 2;  // No further candidate of a sweep starts after this.
constexpr double seconds_per_batch = 2e-3;
constexpr std::uint64_t max_batch = 50;
constexpr int batches = 5;
// A later candidate must win by more than the noise, so that choices repeat.
constexpr double winning_ratio = 0.98;

template <class T>
std::vector<T> unless_fixed(T given, std::vector<T> open) {
  return given == T::automatic ? std::move(open) : std::vector<T>{given};
}

// What `auto` may choose on one axis of the table of transports, the likeliest winner first.
template <class Value>
std::vector<Value> on_offer(const TransportContext& context, Value Transport::* axis) {
  std::vector<Value> values;
  for (const Transport& transport : context.transports) {
    const Availability& availability = transport.availability;
    if (transport.*axis == Value::automatic) continue;
    if (availability.obstacle.empty() && !availability.on_request) {
      values.insert(values.begin(), transport.*axis);
    }
  }
  return values;
}

// Pairs of paths, those that are alike first.
std::vector<Policy> network_paths(const TransportContext& context) {
  const Settings& settings = context.settings;
  const std::vector<Path> open = on_offer(context, &Transport::path);
  std::vector<Policy> pairs;
  for (const Path send : unless_fixed(settings.send, open)) {
    for (const Path receive : unless_fixed(settings.receive, open)) {
      pairs.push_back({.send = send, .receive = receive});
    }
  }
  std::stable_partition(pairs.begin(), pairs.end(),
                        [](const Policy& pair) { return pair.send == pair.receive; });
  return pairs;
}

// Whether `schedule=pipelined` changes anything: it needs copies to cut up, or messages that a
// kernel can hand over.
bool can_pipeline(const TransportContext& context, const Policy& policy, bool uses_network,
                  bool fuses) {
  if (context.device->uses_host_memory()) return false;
  const Placement out = context.transport(policy.send).outgoing;
  const Placement in = context.transport(policy.receive).incoming;
  if (uses_network && (out.staged || in.staged)) return true;
  return fuses && (!uses_network || (out.memory != Memory::device && in.memory == out.memory)) &&
         (policy.same_node == SameNode::off ||
          !context.transport(policy.same_node).outgoing.staged);
}

std::string label_of(const Choice& choice, const Candidates& candidates) {
  const Policy& policy = choice.policy;
  std::string name = to_string(Options{.route = policy.route,
                                       .send = policy.send,
                                       .receive = policy.receive,
                                       .same_node = policy.same_node});
  // A choice of version 1.0 is a stepwise one, and keeps its text.
  if (policy.schedule == Schedule::pipelined) name += ",schedule=pipelined";
  if (candidates.variants.empty()) return name;
  return concat(name, ",variant=", candidates.variants[static_cast<std::size_t>(choice.variant)]);
}

template <class Visit>
void for_each_choice(const Candidates& candidates, Visit&& visit) {
  for (Policy policy : candidates.transports) {
    for (const Route route : candidates.routes) {
      policy.route = route;
      const int variants = std::max(1, static_cast<int>(candidates.variants.size()));
      for (int variant = 0; variant < variants; ++variant) visit(Choice{policy, variant});
    }
  }
}

// A choice made among other candidates says nothing about these.
std::string cache_key(const TransportContext& context, const Candidates& candidates,
                      const std::string& subject) {
  std::string device = context.device->name();
  std::replace_if(device.begin(), device.end(), [](char c) { return c <= ' ' || c > '~'; }, '_');
  std::uint64_t offered = 0;
  for_each_choice(candidates, [&](const Choice& choice) {
    offered += hash_text(label_of(choice, candidates));
  });
  return concat(subject, ",ranks=", context.comm.size(), ",threads=", context.settings.threads,
                ",backend=", to_string(context.settings.backend), ",device=", device,
                ",candidates=", offered);
}

void report(const TransportContext& context, const std::string& line) {
  if (context.settings.verbose && context.comm.rank() == context.comm.leader()) {
    std::fprintf(stderr, "seam: %s\n", line.c_str());
  }
}

// Collective. The slowest rank's value, in whole nanoseconds so that all ranks compare alike.
double slowest(const Communicator& comm, double seconds) {
  return 1e-9 * static_cast<double>(comm.max(static_cast<std::uint64_t>(seconds * 1e9) + 1));
}

double seconds_per_operation(TransportContext& context, const TimedOperation& operation) {
  const OwnedStream stream(*context.device);
  const auto time_batch = [&](std::uint64_t count) {
    const double begun = MPI_Wtime();
    for (std::uint64_t k = 0; k < count; ++k) operation(stream);
    context.device->synchronize(stream);
    return slowest(context.comm, MPI_Wtime() - begun) / static_cast<double>(count);
  };
  time_batch(1);  // Connects the ranks and loads the kernels.
  double best = time_batch(1);
  const auto count =
      std::clamp<std::uint64_t>(static_cast<std::uint64_t>(seconds_per_batch / best), 1, max_batch);
  const int repeats = best > 10 * seconds_per_batch ? 1 : batches;
  for (int batch = 0; batch < repeats; ++batch) best = std::min(best, time_batch(count));
  return best;
}

}  // namespace

Candidates list_candidates(const TransportContext& context, const Reach& reach) {
  const Settings& settings = context.settings;
  std::vector<Route> routes{Route::pairwise};
  if (reach.any && reach.forwards) {
    routes.push_back(Route::crystal);
    if (reach.on_node && reach.off_node) routes.push_back(Route::node);
  }
  std::vector<SameNode> node_paths;
  if (reach.any && reach.on_node) node_paths = on_offer(context, &Transport::same_node);
  node_paths.push_back(SameNode::off);

  Candidates candidates{unless_fixed(settings.route, routes), {}, {}};
  const std::vector<Policy> pairs = network_paths(context);
  int paths = 0;
  for (Policy policy : pairs) {
    const bool first = policy == pairs.front();
    policy.route = candidates.routes.front();
    for (const SameNode same_node : unless_fixed(settings.same_node, node_paths)) {
      policy.same_node = same_node;
      const bool uses_network =
          reach.any && (reach.off_node || context.any_strangers || same_node == SameNode::off);
      if (!first && !uses_network) continue;
      const bool pipelines = reach.any && can_pipeline(context, policy, uses_network, reach.fuses);
      for (const Schedule schedule :
           pipelines ? unless_fixed(settings.schedule, {Schedule::pipelined, Schedule::stepwise})
                     : std::vector{Schedule::stepwise}) {
        policy.schedule = schedule;
        candidates.transports.push_back(policy);
      }
      ++paths;
    }
  }
  // A caller who has fixed all else is not made to wait for the tuner. A kernel that waits only
  // loses where it keeps another rank off the GPU.
  if (paths == 1 && candidates.routes.size() == 1) {
    candidates.transports = {context.shares_gpu ? candidates.transports.back()
                                                : candidates.transports.front()};
  }
  return candidates;
}

std::optional<Choice> recall(TransportContext& context, const Candidates& candidates,
                             const std::string& subject) {
  std::string name;
  context.comm.collectively([&] {
    const std::string& path = context.settings.tune_cache;
    if (context.comm.rank() != context.comm.leader() || path.empty()) return;
    name = find_in_tune_cache(path, cache_key(context, candidates, subject)).value_or("");
  });
  name = context.comm.broadcast(name, context.comm.leader());
  std::optional<Choice> found;
  for_each_choice(candidates, [&](const Choice& choice) {
    if (label_of(choice, candidates) == name) found = {choice.policy, choice.variant, false, true};
  });
  if (found) report(context, concat("the cache says ", name));
  return found;
}

// Transports, schedules and the client's variants decide together what overlaps, so every
// combination is timed. Routes hardly interact with them, and are tried with the best.
Choice tune(TransportContext& context, const Candidates& candidates, const Launcher& launch) {
  Choice best;
  double best_seconds = std::numeric_limits<double>::infinity();
  std::optional<Error> refusal;

  const auto sweep = [&](std::size_t first, std::size_t count, auto&& vary) {
    std::optional<double> begun;  // After the first candidate, which pays for connecting the ranks.
    for (std::size_t k = first; k < count; ++k) {
      Choice choice = best;
      vary(choice, k);
      TimedOperation operation;
      try {
        operation = launch(choice);
      } catch (const Error& error) {
        if (context.comm.is_abandoned() || error.code() == ErrorCode::mpi) throw;
        report(context, concat(label_of(choice, candidates), " does not work: ", error.what()));
        refusal = error;
        continue;
      }
      const double seconds =
          context.disable_on_error([&] { return seconds_per_operation(context, operation); });
      report(context, concat(label_of(choice, candidates), " takes ",
                             static_cast<std::uint64_t>(seconds * 1e9), " ns"));
      if (seconds < winning_ratio * best_seconds) {
        best = {choice.policy, choice.variant, true, false};
        best_seconds = seconds;
      }
      if (!begun) begun = MPI_Wtime();
      if (slowest(context.comm, MPI_Wtime() - *begun) > seconds_per_sweep) break;
    }
  };
  const std::size_t variants = std::max<std::size_t>(1, candidates.variants.size());
  sweep(0, candidates.transports.size() * variants, [&](Choice& choice, std::size_t k) {
    choice = {candidates.transports[k / variants], static_cast<int>(k % variants)};
  });
  if (!best.tuned) throw *refusal;
  sweep(1, candidates.routes.size(),
        [&](Choice& choice, std::size_t k) { choice.policy.route = candidates.routes[k]; });
  report(context, concat("chose ", label_of(best, candidates)));
  return best;
}

void remember(TransportContext& context, const Candidates& candidates, const std::string& subject,
              const Choice& choice) {
  context.comm.collectively([&] {
    const std::string& path = context.settings.tune_cache;
    if (context.comm.rank() != context.comm.leader() || path.empty()) return;
    const std::string why_not = store_in_tune_cache(path, cache_key(context, candidates, subject),
                                                    label_of(choice, candidates));
    if (!why_not.empty()) report(context, concat("did not update ", path, ": ", why_not));
  });
}

}  // namespace seam::detail
