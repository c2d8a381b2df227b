// What goes wrong on the progress thread reaches the caller, and no stream runs on without its
// data.
#include "exchange/exchange_state.hpp"
#include "progress/capture.hpp"
#include "progress/cases.hpp"
#include "runtime/access.hpp"

namespace seam::test {
namespace {

class ProgressFailures : public testing::Test {
 protected:
  void SetUp() override {
    if (world_size() == 1) GTEST_SKIP() << "needs a rank to wait for";
  }
  void TearDown() override { MPI_Barrier(MPI_COMM_WORLD); }

  // Rank 1 sends its point 0 to rank 0's point 1.
  static Exchange one_way(const Rig& rig, const std::string& options, std::size_t words = 1) {
    using Lists = std::vector<IndexList>;
    return rig.exchange(
        world_rank() == 1 ? Lists{{0, std::vector<std::int64_t>(words, 0)}} : Lists{},
        world_rank() == 0 ? Lists{{1, std::vector<std::int64_t>(words, 1)}} : Lists{},
        threaded(options));
  }

  // Only now, so that a slow machine cannot time out during the set-up.
  static void lose_all_ranks_but(int rank, Exchange& exchange) {
    exchange.prepare(Type::float64);
    detail::Communicator& comm = detail::Access::state(exchange).context.comm;
    comm.set_timeout(0.2);
    if (world_rank() != rank) comm.abandon();
  }
};

TEST_F(ProgressFailures, ATimeoutNamesTheRankAndSparesTheField) {
  for (const bool deferred : {true, false}) {
    for (const int present : {0, 1}) {
      const Rig rig(deferred);
      const DeviceVector<double> u(rig, {3, 5});
      Exchange exchange = one_way(rig, "timeout=120", 10'000);
      lose_all_ranks_but(present, exchange);
      const auto call = [&] { exchange.apply(u, u, Op::sum, rig.stream()); };
      if (world_rank() == present) {
        EXPECT_TRUE(fails(ErrorCode::timeout, {present == 0 ? "rank 1" : "rank 0"}, call));
        EXPECT_TRUE(fails(ErrorCode::invalid_state, {"timed out"}, call));
        EXPECT_EQ(u.read(), (std::vector<double>{3, 5}));
      }
      MPI_Barrier(MPI_COMM_WORLD);
    }
  }
}

// A real GPU does not recover from this, so it has a launch of its own.
TEST_F(ProgressFailures, ATimeoutInAGraphHaltsTheDevice) {
  if (backend() != Backend::host) GTEST_SKIP() << "see endings_test.cpp";
  const Rig rig(true);
  const DeviceVector<double> u(rig, {3, 5});
  Exchange exchange = one_way(rig, "timeout=120");
  lose_all_ranks_but(0, exchange);
  if (world_rank() != 0) return;
  const auto call = [&] { exchange.apply(u, u, Op::sum, rig.stream()); };
  capture(rig.device(), rig.stream(), call)();
  EXPECT_TRUE(fails(ErrorCode::device, {}, [&] { rig.synchronize(); }));
  EXPECT_TRUE(fails(ErrorCode::timeout, {"rank 1"}, call));
  EXPECT_EQ(u.data()[1], 5);
}

class BrokenChannel final : public detail::Channel {
 public:
  BrokenChannel() : Channel({.needs_host = true}) {}

  bool test(const detail::Step& /*step*/, detail::LinkRange /*receives*/) override {
    throw Error(ErrorCode::mpi, "the network is down");
  }
  bool await(const detail::Step& step, detail::LinkRange receives, Stream /*stream*/,
             bool /*block*/) override {
    return test(step, receives);
  }
};

TEST_F(ProgressFailures, AnErrorOnTheThreadReachesTheCaller) {
  if (backend() != Backend::host) GTEST_SKIP() << "it would halt the GPU";
  for (const auto& [deferred, timeout] : {std::pair{false, "0"}, {true, "0"}, {true, "120"}}) {
    const Rig rig(deferred);
    const DeviceVector<double> u(rig, {3, 5});
    Exchange ring = ring_of(rig, threaded(std::string("timeout=") + timeout));
    detail::Context& context = detail::Access::state(ring).context;
    std::ranges::find(context.transports, Path::staged, &detail::Transport::path)->connect =
        [](const detail::Connection&) { return std::make_unique<BrokenChannel>(); };
    PendingExchange pending = ring.post_receives(Type::float64);
    const auto send_and_finish = [&] {
      pending.send(u, rig.stream());
      EXPECT_TRUE(comes_true([&] { return context.job_failure.get() != nullptr; }));
      pending.finish(u, Op::sum);
    };
    EXPECT_TRUE(fails(ErrorCode::mpi, {"the network is down"}, send_and_finish));
    EXPECT_EQ(u.data()[1], 5);
    // Under a timeout no stream has been made to wait, so the device goes on.
    if (timeout[0] != '0') {
      EXPECT_EQ(u.read()[1], 5);
    }
  }
}

}  // namespace
}  // namespace seam::test
