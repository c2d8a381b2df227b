// NCCL or NVSHMEM between ranks, whichever SEAM_TEST_PATH names. The stress test runs beside these.
#include <deque>

#include "exchange/sums.hpp"

namespace seam::test {
namespace {

Options on_tested_path(const std::string& policy) {
  Options options = parse_options(policy);
  options.send = tested_path();
  return options;
}

// Keeps one NCCL communicator open for all the tests' handles, since each takes a second to start.
class OpenNccl : public testing::Environment {
 public:
  void SetUp() override {
    if (tested_path() != Path::nccl) return;
    gs_ = Rig().gather_scatter(Ids{1}, on_tested_path("route=pairwise,same_node=off"));
    gs_->prepare(Type::float64);
  }
  void TearDown() override { gs_.reset(); }

 private:
  std::optional<GatherScatter> gs_;
};

[[maybe_unused]] const auto* const open_nccl = testing::AddGlobalTestEnvironment(new OpenNccl);

class Library : public testing::Test {
 protected:
  void SetUp() override {
    if (!tested_path()) GTEST_SKIP() << "needs SEAM_TEST_PATH";
  }

  [[nodiscard]] GatherScatter handle(const std::string& policy) const {
    return rig.gather_scatter(oracle.ids(world_rank()), on_tested_path(policy));
  }

  void expect_right_sum(GatherScatter& gs) const {
    const CheckedSum sum(rig, oracle, 0);
    gs.apply(sum.field(), Op::sum, rig.stream());
    EXPECT_TRUE(sum.is_right()) << to_string(gs.describe());
    EXPECT_EQ(gs.describe().send, tested_path());
  }

  const Rig rig;
  const Oracle oracle{random_ids(world_size(), 1, false)};
};

// Two operations of each handle, on streams of their own, finish in another order than they began.
TEST_F(Library, SeveralHandlesAreInFlightTogether) {
  GatherScatter handles[] = {handle("route=pairwise,same_node=off"),
                             handle("route=crystal,same_node=off"),
                             handle("route=node,same_node=write,ranks_per_node=2")};
  const auto sessions = [](const GatherScatter& gs) {
    return detail::Access::state(gs).context.sessions;
  };
  for (GatherScatter& gs : handles) {
    gs.prepare(Type::float64, 1, 2);
    EXPECT_EQ(sessions(gs), sessions(handles[0]));
  }
  constexpr std::size_t count = 2 * std::size(handles);
  std::deque<detail::OwnedStream> streams;
  while (streams.size() < count) streams.emplace_back(rig.device());
  for (std::size_t round = 0; round < 3; ++round) {
    std::deque<CheckedSum> sums;
    while (sums.size() < count) sums.emplace_back(rig, oracle, round * count + sums.size());
    std::vector<Pending> pending(count);
    for (std::size_t k = 0; k < count; ++k)
      pending[k] = handles[k % std::size(handles)].start(sums[k].field(), Op::sum, streams[k]);
    for (std::size_t k = 0; k < count; ++k) pending[(5 * k + round) % count].finish();
    for (std::size_t k = 0; k < count; ++k) {
      rig.device().synchronize(streams[k]);
      EXPECT_TRUE(sums[k].is_right()) << "round " << round << ", operation " << k;
    }
  }
}

TEST_F(Library, TheTunerChoosesAllElse) {
  GatherScatter gs = handle("same_node=off");
  expect_right_sum(gs);
}

TEST_F(Library, TheTunerTakesItFromTheCandidates) {
  GatherScatter gs = rig.gather_scatter(
      oracle.ids(world_rank()),
      {.candidates = std::string(to_string(*tested_path())) + "+pairwise+crystal"});
  expect_right_sum(gs);
  EXPECT_TRUE(gs.describe().tuned);
}

TEST_F(Library, ATimeoutThatIsMetChangesNothing) {
  GatherScatter gs = handle("route=crystal,same_node=off,timeout=60");
  for (int round = 0; round < 3; ++round) expect_right_sum(gs);
}

TEST_F(Library, ATimeoutEndsOneHandleAndNoOther) {
  if (world_size() == 1) GTEST_SKIP() << "needs a rank to wait for";
  GatherScatter other = handle("route=pairwise,same_node=off");
  expect_right_sum(other);
  {
    GatherScatter gs =
        rig.gather_scatter(Ids{1}, on_tested_path("route=pairwise,same_node=off,timeout=60"));
    // NCCL does not tell which message of a group is missing.
    const bool is_known = tested_path() == Path::nvshmem || world_size() == 2;
    expect_timeout_without_rank_one(rig, gs, is_known ? "rank 1" : "the other ranks");
  }
  expect_right_sum(other);
}

TEST_F(Library, IdleRanksMayStayAway) {
  if (world_size() < 3) GTEST_SKIP() << "two ranks work, and the others are idle";
  const bool works = world_rank() == 1 || world_rank() == 2;
  GatherScatter gs =
      rig.gather_scatter(works ? Ids{1} : Ids{}, on_tested_path("route=pairwise,same_node=off"));
  if (!works) return;
  const DeviceVector<int> u(rig, {world_rank()});
  gs.apply(u, Op::sum, rig.stream());
  EXPECT_EQ(u.read(), std::vector{3});
}

}  // namespace
}  // namespace seam::test
