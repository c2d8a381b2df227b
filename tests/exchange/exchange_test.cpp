// The public Exchange against its definition.
#include <random>

#include "support/reference_fold.hpp"

namespace seam::test {
namespace {

constexpr std::size_t exchange_points = 50;

// Both ends of one pair's lists. Some pairs are silent or one-way, and indices repeat.
std::vector<std::int64_t> pair_list(int from, int to, bool senders_end, std::uint64_t seed) {
  std::mt19937_64 random(seed * 1'000'003 + static_cast<unsigned>(from * 1000 + to));
  std::vector<std::int64_t> list(random() % 3 == 0 ? 0 : random() % 80);
  if (senders_end) random.discard(list.size());
  for (std::int64_t& index : list) index = static_cast<std::int64_t>(random() % exchange_points);
  return list;
}

Exchange random_exchange(const Rig& rig, const Options& options, std::uint64_t seed) {
  std::vector<IndexList> sends;
  std::vector<IndexList> receives;
  for (int peer = world_size() - 1; peer >= 0; --peer) {
    sends.push_back({peer, pair_list(world_rank(), peer, true, seed)});
    receives.push_back({peer, pair_list(peer, world_rank(), false, seed)});
  }
  return rig.exchange(sends, receives, options);
}

TEST(Exchange, MatchesItsDefinitionForEveryPairOfChoices) {
  enum Axis { route, same_node, reduction, deferred, op, type, layout, steps, aliased };
  std::uint64_t seed = 0;
  for (const std::vector<int>& pick : covering_pairs({3, 3, 3, 2, 5, 6, 4, 2, 2})) {
    SCOPED_TRACE(testing::PrintToString(pick));
    const Rig rig(pick[deferred] != 0);
    Options options = plain_mpi();
    options.route = static_cast<Route>(1 + pick[route]);
    options.same_node = static_cast<SameNode>(1 + pick[same_node]);
    options.reduction = static_cast<Reduction>(pick[reduction]);
    options.ranks_per_node = static_cast<int>(++seed % 3);
    if (!rig.supports(options)) options.same_node = SameNode::off;
    const Shape shape{static_cast<Type>(pick[type]), 1 + static_cast<int>(seed % 4)};
    Op how = pick[op] == 4 ? Op::replace : static_cast<Op>(pick[op]);
    if (shape.parts() == 2 && how != Op::replace) how = Op::sum;

    const std::size_t scalars = shape.scalars();
    const auto values = [&](int rank) {
      return random_values(shape.type, exchange_points * scalars, seed * 100 + unsigned(rank),
                           options.reduction == Reduction::atomic);
    };
    const Bits before = values(pick[aliased] != 0 ? world_rank() : 99);
    std::vector<Bits> parts(before.size());
    for (std::size_t k = 0; k < before.size(); ++k) parts[k] = {before[k]};
    for (int peer = 0; peer < world_size(); ++peer) {
      const Bits theirs = values(peer);
      const auto sent = pair_list(peer, world_rank(), true, seed);
      const auto received = pair_list(peer, world_rank(), false, seed);
      for (std::size_t k = 0; k < sent.size() * scalars; ++k) {
        parts[std::size_t(received[k / scalars]) * scalars + k % scalars].push_back(
            theirs[std::size_t(sent[k / scalars]) * scalars + k % scalars]);
      }
    }
    Bits expected;
    for (const Bits& part : parts)
      expected.push_back(reference_fold(shape.type, how, *options.reduction, {part}));

    Exchange exchange = random_exchange(rig, options, seed);
    PlacedField to(rig, shape, static_cast<Arrangement>(pick[layout]), before);
    PlacedField other(rig, shape, static_cast<Arrangement>(seed % 4), values(world_rank()));
    const Field target = to.field();
    const Field source = pick[aliased] != 0 ? target : other.field();
    if (pick[steps] != 0) {
      const detail::OwnedStream sending(rig.device());
      PendingExchange pending = exchange.post_receives(shape.type, shape.width);
      pending.send(source, sending);
      pending.progress();
      pending.finish(target, how, rig.stream());
    } else {
      exchange.apply(source, target, how, rig.stream());
    }
    EXPECT_TRUE(to.holds(expected));
  }
}

TEST(Exchange, BadListsFailOnAllRanks) {
  const Rig rig;
  const int last = world_size() - 1;
  const auto set_up = [&](const std::vector<IndexList>& from_first,
                          const std::vector<IndexList>& on_last) {
    return [=, &rig] {
      const std::vector<IndexList> none;
      static_cast<void>(rig.exchange(world_rank() == 0 ? from_first : none,
                                     world_rank() == last ? on_last : none));
    };
  };
  const std::vector<std::string> both{"rank 0", "rank " + std::to_string(last)};
  EXPECT_TRUE(fails(ErrorCode::mismatch, both, set_up({{last, {1, 2}}}, {{0, {1, 2, 3}}})));
  EXPECT_TRUE(fails(ErrorCode::mismatch, both, set_up({{last, {1, 2}}}, {})));
  EXPECT_TRUE(fails(ErrorCode::mismatch, both, set_up({}, {{0, {1}}})));
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, {"index -1"}, set_up({{last, {-1}}}, {{0, {1}}})));
  EXPECT_TRUE(
      fails(ErrorCode::limit_exceeded, {"index"}, set_up({{last, {1}}}, {{0, {1LL << 32}}})));
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, {"names rank"}, set_up({{last + 1, {1}}}, {})));
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, {"two send"}, set_up({{0, {1}}, {0, {2}}}, {})));
}

TEST(Exchange, StepsOutOfOrderAreRefusedAndDroppedOnesDoNoHarm) {
  const Rig rig(true);
  const int next = (world_rank() + 1) % world_size();
  const int previous = (world_rank() + world_size() - 1) % world_size();
  Exchange exchange = rig.exchange({{next, {0}}}, {{previous, {1}}}, plain_mpi());
  DeviceVector<int> stale(rig, {-1, -1});
  DeviceVector<int> u(rig, {world_rank(), -2});
  static_cast<void>(exchange.post_receives(Type::int64));
  exchange.post_receives(Type::int32).send(stale, rig.stream());
  if (world_rank() == 0) {  // One rank's exception unwinds past its exchange, and it tries again.
    EXPECT_TRUE(fails(ErrorCode::invalid_argument, {"has 0 values"},
                      [&] { exchange.post_receives(Type::int32).send(std::span(u.data(), 0)); }));
  }

  PendingExchange pending = exchange.post_receives(Type::int32);
  EXPECT_TRUE(fails(ErrorCode::invalid_state, {"send first"}, [&] { pending.finish(u); }));
  EXPECT_TRUE(
      fails(ErrorCode::invalid_argument, {"width 2"}, [&] { pending.send(interleaved(u, 2)); }));
  pending.send(u, rig.stream());
  EXPECT_TRUE(fails(ErrorCode::invalid_state, {"has been sent"}, [&] { pending.send(u); }));
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, {"need 2"},
                    [&] { pending.finish(std::span(u.data(), 1)); }));
  pending.finish(u, Op::replace, rig.stream());
  EXPECT_TRUE(fails(ErrorCode::invalid_state, {"post_receives"}, [&] { pending.finish(u); }));
  EXPECT_EQ(u.read(), (std::vector{world_rank(), previous}));
}

}  // namespace
}  // namespace seam::test
