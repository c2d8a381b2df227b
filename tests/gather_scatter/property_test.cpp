// Every pair of options and arguments against the oracle, bit for bit.
#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "gather_scatter/oracle.hpp"

namespace seam::test {
namespace {

enum HandleAxis { route, send, receive, same_node, reduction, nodes, flags, hubs, deferred };
enum CallAxis { action = deferred + 1, op, type, layout, width, mask, split, residence, axes };

const std::vector<int> axis_sizes{3, 3, 3, 3, 3, 3, 2, 2, 2, 8, 5, 6, 4, 3, 3, 2, 2};

Options options_of(const std::vector<int>& pick, const Rig& rig) {
  Options options{.route = static_cast<Route>(1 + pick[route]),
                  .send = static_cast<Path>(1 + pick[send]),
                  .receive = static_cast<Path>(1 + pick[receive]),
                  .same_node = static_cast<SameNode>(1 + pick[same_node]),
                  .reduction = static_cast<Reduction>(pick[reduction]),
                  .ranks_per_node = pick[nodes],
                  .max_sharers = pick[hubs] != 0 ? 2 : 32};
  if (!rig.supports({.send = options.send})) options.send = Path::mapped;
  if (!rig.supports({.receive = options.receive})) options.receive = Path::staged;
  if (!rig.supports({.same_node = options.same_node})) options.same_node = SameNode::off;
  return options;
}

Op op_of(const std::vector<int>& pick, Action what, Type values) {
  const auto wanted = static_cast<Op>(pick[op]);
  if (what == Action::scatter || what == Action::update_ghosts || what == Action::gather_owned)
    return Op::sum;
  if (values >= Type::complex64) return wanted == Op::average ? wanted : Op::sum;
  return values >= Type::int32 && wanted == Op::average ? Op::sum : wanted;
}

// Zeroes the masked entries of `expected`.
Mask random_mask(const GatherScatter& gs, Shape shape, bool per_component, Bits& expected) {
  std::minstd_rand random(static_cast<unsigned>(expected.size()) + 1);
  std::vector<Ids> lists(per_component ? static_cast<std::size_t>(shape.width) : 1);
  for (Ids& list : lists) {
    while (list.size() < gs.size() / 4)
      list.push_back(static_cast<std::int64_t>(random() % gs.size()));
  }
  for (std::size_t scalar = 0; scalar < shape.scalars(); ++scalar) {
    for (const std::int64_t point : lists[per_component ? scalar / shape.parts() : 0]) {
      expected[static_cast<std::size_t>(point) * shape.scalars() + scalar] = 0;
    }
  }
  return per_component ? gs.mask(lists) : gs.mask(lists.front());
}

void run_whole(GatherScatter& gs, Action what, const Field& from, const Field& to,
               const Apply& how) {
  if (what == Action::gather) return gs.gather(from, to, how.op, how.stream);
  if (what == Action::gather_owned) return gs.gather_owned(from, to, how.stream);
  if (what == Action::scatter) return gs.scatter(from, to, how.stream);
  if (what == Action::update_ghosts) return gs.update_ghosts(to, how.stream);
  if (what == Action::reduce_ghosts) return gs.reduce_ghosts(to, how.op, how.stream);
  gs.apply(to, how);
}

Pending run_start(GatherScatter& gs, Action what, const Field& from, const Field& to,
                  const Apply& how) {
  if (what == Action::gather) return gs.start_gather(from, to, how.op, how.stream);
  if (what == Action::scatter) return gs.start_scatter(from, to, how.stream);
  if (what == Action::update_ghosts) return gs.start_update_ghosts(to, how.stream);
  if (what == Action::reduce_ghosts) return gs.start_reduce_ghosts(to, how.op, how.stream);
  return gs.start(to, how);
}

void check_one_call(const Rig& rig, GatherScatter& gs, const Oracle& oracle,
                    const std::vector<int>& pick, std::uint64_t seed) {
  SCOPED_TRACE(testing::PrintToString(pick));
  const auto what = static_cast<Action>(pick[action]);
  const auto order = static_cast<Reduction>(pick[reduction]);
  const Shape shape{static_cast<Type>(pick[type]), std::array{1, 3, 11}[std::size_t(pick[width])]};
  const int rank = world_rank();
  Apply how{op_of(pick, what, shape.type), what == Action::apply_transposed, nullptr, rig.stream()};
  how.ignore_flags = what == Action::apply_ignoring_flags;

  const auto values = [&](std::size_t points, int salt) {
    return random_values(shape.type, points * shape.scalars(), seed * 100 + unsigned(salt),
                         order == Reduction::atomic);
  };
  std::vector<Bits> inputs(static_cast<std::size_t>(world_size()));
  for (int r = 0; r < world_size(); ++r)
    inputs[std::size_t(r)] = values(oracle.input_length(what, r), r);
  const Bits& input = inputs[static_cast<std::size_t>(rank)];
  const bool in_place =
      what != Action::gather && what != Action::scatter && what != Action::gather_owned;
  const Bits before = in_place ? input : values(oracle.output_length(what, rank), 99);
  Bits expected = oracle.result(what, how.op, order, shape, inputs, rank, before);
  Mask zeroes;
  if ((what <= Action::apply_transposed || how.ignore_flags) && pick[mask] != 0) {
    zeroes = random_mask(gs, shape, pick[mask] == 2, expected);
    how.mask = &zeroes;
  }

  // Odd ranks alone pass host arrays, since that choice is each rank's own.
  const bool on_host = pick[residence] != 0 && rank % 2 == (world_size() > 1 ? 1 : 0) &&
                       backend() != Backend::kokkos;
  PlacedField from(rig, shape, static_cast<Arrangement>((unsigned(pick[layout]) + seed) % 4),
                   input);
  PlacedField to(rig, shape, static_cast<Arrangement>(pick[layout]), before, on_host);
  if (pick[split] != 0 && what != Action::gather_owned) {
    Pending pending = run_start(gs, what, from.field(), to.field(), how);
    pending.progress();
    pending.finish();
  } else {
    run_whole(gs, what, from.field(), to.field(), how);
  }
  EXPECT_TRUE(to.holds(expected));
  EXPECT_TRUE(from.holds(input));
}

TEST(GatherScatter, MatchesTheOracleForEveryPairOfChoices) {
  std::minstd_rand random(7);
  std::uint64_t seed = 0;
  for (std::vector<int> pick : covering_pairs(axis_sizes)) {
    const Rig rig(pick[deferred] != 0);
    const Options options = options_of(pick, rig);
    SCOPED_TRACE(to_string(options));
    const Oracle oracle(random_ids(world_size(), ++seed, pick[flags] != 0));
    GatherScatter gs = rig.gather_scatter(oracle.ids(world_rank()), options);
    check_one_call(rig, gs, oracle, pick, seed);
    // The same handle with other arguments, half the time for a plain apply.
    for (std::size_t axis = action; axis < axes; ++axis) {
      pick[axis] = static_cast<int>(random()) % axis_sizes[axis];
    }
    if (seed % 2 == 0) pick[action] = 0;
    check_one_call(rig, gs, oracle, pick, seed + 1000);
  }
}

// A fused kernel runs under few policies, which the pairs above seldom hit.
TEST(GatherScatter, MatchesTheOracleWithTheHaloInOneLaunch) {
  const Rig rig(true);
  if (rig.device().uses_host_memory() || backend() == Backend::kokkos)
    GTEST_SKIP() << "no fused kernel";
  std::uint64_t seed = 0;
  for (const char* path : {"same_node=write", "same_node=off,reduction=reproducible",
                           "same_node=write,ranks_per_node=2"}) {
    const Options options = parse_options(
        std::string("route=pairwise,send=mapped,receive=mapped,schedule=pipelined,") + path);
    // Without the one id that has very many copies, whose row no fused kernel takes.
    std::vector<Ids> ids = random_ids(world_size(), ++seed, options.ranks_per_node.has_value());
    for (Ids& list : ids) {
      std::map<std::int64_t, int> copies;
      for (std::int64_t& id : list) id = ++copies[std::abs(id)] > 8 ? 0 : id;
    }
    const Oracle oracle(ids);
    GatherScatter gs = rig.gather_scatter(oracle.ids(world_rank()), options);
    for (std::vector<int> pick : covering_pairs({axis_sizes.begin() + action, axis_sizes.end()})) {
      pick.insert(pick.begin(), action, 0);
      pick[reduction] = static_cast<int>(options.reduction.value_or(Reduction::ordered));
      check_one_call(rig, gs, oracle, pick, ++seed);
    }
    gs.prepare(Type::float64);
    EXPECT_TRUE(gs.describe().schedule == Schedule::pipelined || gs.describe().messages == 0)
        << path;
  }
}

TEST(GatherScatter, AnswersQueriesAsTheOracleDoes) {
  const Rig rig;
  const int rank = world_rank();
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    const Oracle oracle(random_ids(world_size(), seed, seed % 2 == 0));
    const Ids& ids = oracle.ids(rank);
    const GatherScatter gs = rig.gather_scatter(ids, {.max_sharers = seed < 3 ? 32 : 2});
    EXPECT_EQ(gs.size(), ids.size());
    EXPECT_EQ(gs.global_unique_count(), oracle.unique_count());
    EXPECT_EQ(gs.multiplicity(), oracle.multiplicity(rank));
    EXPECT_EQ(gs.owned_points(), oracle.owned_points(rank));
    EXPECT_EQ(gs.compact_index(), oracle.compact_index(rank));
    EXPECT_EQ(gs.owned_count() + gs.ghost_count(),
              oracle.input_length(Action::update_ghosts, rank));

    Ids on_boundary;
    Ids only_owners(ids.size());
    std::map<int, std::set<std::int64_t>> shared_with;
    for (std::size_t point = 0; point < ids.size(); ++point) {
      const std::vector<int> sharers = oracle.sharers(ids[point]);
      if (sharers.size() > 1) on_boundary.push_back(static_cast<std::int64_t>(point));
      for (const int other : sharers) shared_with[other].insert(ids[point]);
      only_owners[point] = -std::abs(ids[point]);
    }
    EXPECT_EQ(gs.boundary_elements(1), on_boundary);

    for (const std::int64_t point : oracle.owned_points(rank))
      only_owners[std::size_t(point)] *= -1;
    Ids flagged = ids;
    unique(MPI_COMM_WORLD, flagged);
    EXPECT_EQ(flagged, only_owners);

    if (seed != 1) continue;  // Flags and hubs thin the messages out.
    shared_with.erase(rank);
    EXPECT_EQ(gs.peers().size(), shared_with.size());
    for (const Peer& peer : gs.peers()) {
      EXPECT_EQ(peer.words_sent, shared_with[peer.rank].size());
      EXPECT_EQ(peer.words_received, shared_with[peer.rank].size());
    }
  }
}

}  // namespace
}  // namespace seam::test
