// Tests that need MPI started otherwise, or that end it or the GPU's work. Each has a launch of two
// ranks to itself, and is disabled in all others.
#include "progress/capture.hpp"
#include "progress/cases.hpp"

namespace seam::test {
namespace {

// A point that both ranks share, in memory that the host can still read after a fault.
struct SharedPoint {
  SharedPoint(const Rig& given, const std::string& options)
      : rig(given),
        field(rig.device(), sizeof(double), detail::Memory::pinned),
        gs(rig.gather_scatter(std::vector<std::int64_t>{1}, threaded(options))) {
    value() = 1;
    sum();
    rig.synchronize();
  }

  [[nodiscard]] double& value() const { return *field.data<double>(); }
  void sum() { gs.apply(&value(), Op::sum, rig.stream()); }

  const Rig& rig;
  detail::Buffer field;
  GatherScatter gs;
};

TEST(DISABLED_Endings, Funneled) {
  int level = 0;
  MPI_Query_thread(&level);
  if (level == MPI_THREAD_MULTIPLE) GTEST_SKIP() << "this MPI gives more than it is asked for";
  const Rig rig;
  EXPECT_TRUE(
      fails(ErrorCode::unavailable, {"MPI_THREAD_MULTIPLE"}, [&] { ring_of(rig, threaded("")); }));
  Exchange ring = ring_of(rig, {.candidates = "thread"});
  ring.prepare(Type::float64);
  EXPECT_EQ(ring.describe().progress, Progress::off);
}

// Work that is still queued completes, and handles and a pending operation outlive MPI.
TEST(DISABLED_Endings, Finalize) {
  const Rig rig(true);
  const Rig undeferred;
  SharedPoint called(rig, "");
  SharedPoint replayed(rig, "send=mapped,receive=mapped");
  SharedPoint forgotten(undeferred, "");
  const auto replay = capture(rig.device(), rig.stream(), [&] { replayed.sum(); });
  const Pending pending = forgotten.gs.start(&forgotten.value(), Op::sum, undeferred.stream());
  if (world_rank() == 0) std::this_thread::sleep_for(std::chrono::milliseconds(100));
  called.sum();
  replay();
  MPI_Finalize();
  rig.synchronize();
  EXPECT_EQ(called.value(), 4);
  EXPECT_EQ(replayed.value(), 4);
  EXPECT_TRUE(comes_true([] { return progress_threads().empty(); }));
  EXPECT_TRUE(fails(ErrorCode::invalid_state, {"finalised"}, [&] { called.sum(); }));
}

// Rank 1 never replays.
TEST(DISABLED_Endings, Halt) {
  const Rig rig;
  MPI_Barrier(MPI_COMM_WORLD);  // On a busy GPU, one rank may have started seconds after the other.
  SharedPoint point(rig, "timeout=3");
  if (world_rank() == 0) {
    // After the fault, destroying the graph would fail too.
    static const auto* const replay =
        new std::function(capture(rig.device(), rig.stream(), [&] { point.sum(); }));
    (*replay)();
    EXPECT_TRUE(fails(ErrorCode::device, {}, [&] { rig.synchronize(); }));
    EXPECT_TRUE(fails(ErrorCode::timeout, {"rank 1"}, [&] { point.sum(); }));
    EXPECT_EQ(point.value(), 2);
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

}  // namespace
}  // namespace seam::test
