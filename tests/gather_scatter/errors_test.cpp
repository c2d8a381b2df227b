// Bad input names its cause, reaches the right ranks, and leaves the handle working.
#include <complex>

#include "backend/host_device.hpp"
#include "gather_scatter/oracle.hpp"
#include "gather_scatter/state.hpp"
#include "runtime/access.hpp"

namespace seam::test {
namespace {

constexpr ErrorCode bad_argument = ErrorCode::invalid_argument;
const Ids pair_and_common{1, 1, 2};

bool is_last_rank() { return world_rank() == world_size() - 1; }

void expect_working(const Rig& rig, GatherScatter& gs) {
  DeviceVector<double> u(rig, {1, 2, 1});
  gs.apply(u, Op::sum, rig.stream());
  const double ranks = world_size();
  EXPECT_EQ(u.read(), (std::vector<double>{3 * ranks, 3 * ranks, ranks}));
}

TEST(Errors, ASetUpFailureOnOneRankReachesAll) {
  const Rig rig;
  const auto set_up = [&](const Options& odd_one_out) {
    return [&, odd_one_out] {
      static_cast<void>(
          rig.gather_scatter(pair_and_common, is_last_rank() ? odd_one_out : Options{}));
    };
  };
  EXPECT_TRUE(fails(ErrorCode::invalid_option, {"threads", "1 to"}, set_up({.threads = 0})));
  EXPECT_TRUE(fails(ErrorCode::invalid_option, {"timeout"}, set_up({.timeout = -1})));
  if (world_size() == 1) return;
  EXPECT_TRUE(fails(ErrorCode::mismatch, {"route=auto", "route=crystal", "rank 0"},
                    set_up({.route = Route::crystal})));
}

// A device whose memory runs out after some allocations.
class ScarceDevice : public detail::HostDevice {
 public:
  explicit ScarceDevice(int allocations) : HostDevice(1), left(allocations) {}

  void* allocate(std::size_t bytes, detail::Memory memory) override {
    if (left == 0) throw std::bad_alloc();
    --left;
    return HostDevice::allocate(bytes, memory);
  }

  int left;
};

TEST(Errors, OneRankOutOfMemoryFailsAllAndLeavesTheHandleWorking) {
  if (backend() != Backend::host || world_size() == 1) GTEST_SKIP() << "needs host ranks";
  const Rig rig;
  constexpr int plenty = 1000;
  int failures = 0;
  for (int allocations = 0; allocations < 12; ++allocations) {
    const auto device = std::make_shared<ScarceDevice>(is_last_rank() ? allocations : plenty);
    GatherScatter gs(MPI_COMM_WORLD, pair_and_common, {.route = Route::crystal, .max_sharers = 2},
                     device);
    const bool failed =
        fails(ErrorCode::out_of_memory, {"rank " + std::to_string(world_size() - 1)},
              [&] { gs.prepare(Type::float64, 1, 2); });
    const detail::Communicator comm(MPI_COMM_WORLD);
    EXPECT_EQ(comm.any(failed), comm.all(failed));
    failures += failed ? 1 : 0;
    device->left = plenty;
    expect_working(rig, gs);
  }
  EXPECT_GT(failures, 2);
}

TEST(Errors, WhatIsUnavailableSaysWhy) {
  const Backend missing = detail::gpu_backend() == Backend::hip ? Backend::cuda : Backend::hip;
  EXPECT_TRUE(fails(ErrorCode::unavailable, {"SEAM_ENABLE_"},
                    [&] { GatherScatter(MPI_COMM_WORLD, pair_and_common, {.backend = missing}); }));
  EXPECT_TRUE(fails(ErrorCode::unavailable, {"send=nccl", "backend=cuda"},
                    [&] { GatherScatter(MPI_COMM_WORLD, pair_and_common, {.send = Path::nccl}); }));
  EXPECT_TRUE(
      fails(bad_argument, {"null"}, [&] { GatherScatter(MPI_COMM_NULL, pair_and_common); }));

  const Rig rig(true);
  if (rig.supports({.send = Path::direct})) return;
  if (!detail::probe_gpu_aware_mpi(rig.device(), false).obstacle.empty()) {
    EXPECT_TRUE(fails(ErrorCode::unavailable, {"receive=direct", "aware"}, [&] {
      static_cast<void>(rig.gather_scatter(pair_and_common, {.receive = Path::direct}));
    }));
  }
  GatherScatter gs = rig.gather_scatter(pair_and_common, {.same_node = SameNode::off});
  expect_working(rig, gs);
  EXPECT_NE(gs.describe().send, Path::direct);
  EXPECT_NE(gs.describe().receive, Path::direct);
}

TEST(Errors, BadArgumentsAreLocalAndHarmless) {
  const Rig rig;
  GatherScatter gs = rig.gather_scatter(pair_and_common, plain_mpi());
  const GatherScatter other = rig.gather_scatter(pair_and_common, plain_mpi());
  const std::vector<double> before{1, 2, 3, 4, 5, 6, 7, 8};
  DeviceVector<double> u(rig, before);
  if (is_last_rank()) {
    const auto refuses = [&](const std::string& cause, const Field& field, const Apply& how = {}) {
      return fails(bad_argument, {cause}, [&] { gs.apply(field, how); });
    };
    EXPECT_TRUE(refuses("has 2 values", std::span(u.data(), 2)));
    EXPECT_TRUE(refuses("need 9", interleaved(u, 3)));
    EXPECT_TRUE(refuses("need 9", strided(u, 2, 6)));
    EXPECT_TRUE(refuses("overlap", strided(u, 2, 2)));
    EXPECT_TRUE(refuses("absurd", strided(u.data(), 3, std::size_t{1} << 63)));
    EXPECT_TRUE(refuses("overlap", separate(u.data() + 2, u.data())));
    EXPECT_TRUE(refuses("null", static_cast<double*>(nullptr)));
    EXPECT_TRUE(refuses("at least one component", interleaved(u, 0)));
    EXPECT_TRUE(refuses("replace", u, {.op = Op::replace}));
    EXPECT_TRUE(refuses("floating-point", reinterpret_cast<int*>(u.data()), {.op = Op::average}));
    EXPECT_TRUE(
        refuses("complex", reinterpret_cast<std::complex<double>*>(u.data()), {.op = Op::min}));
    const Mask foreign = other.mask(Ids{0});
    const Mask for_two = gs.mask(std::vector<Ids>{{0}, {1}});
    EXPECT_TRUE(refuses("another handle", u, {.mask = &foreign}));
    EXPECT_TRUE(refuses("2 components", u, {.mask = &for_two}));
    EXPECT_TRUE(fails(bad_argument, {"point 3"}, [&] { static_cast<void>(gs.mask(Ids{3})); }));
    EXPECT_TRUE(fails(bad_argument, {"alike"}, [&] { gs.gather(u, interleaved(u, 2)); }));
    EXPECT_TRUE(
        fails(bad_argument, {"elements"}, [&] { static_cast<void>(gs.boundary_elements(2)); }));
    EXPECT_TRUE(fails(ErrorCode::limit_exceeded, {"components"},
                      [&] { gs.apply(interleaved(u.data(), limits::components + 1)); }));
  }
  if (gs.owned_count() > 0) {
    EXPECT_TRUE(fails(bad_argument, {"overlap"}, [&] { gs.gather(u, u); }));
  }
  EXPECT_EQ(gs.counters().messages, 0U);
  EXPECT_EQ(u.read(), before);
  expect_working(rig, gs);
}

TEST(Errors, AFieldTakesOneOperationAtATime) {
  const Rig rig;
  GatherScatter gs = rig.gather_scatter(pair_and_common, plain_mpi());
  DeviceVector<double> u(rig, {1, 2, 3});
  const Pending pending = gs.start(u, Op::sum, rig.stream());
  EXPECT_TRUE(fails(bad_argument, {"in flight"}, [&] { gs.apply(u); }));
}

TEST(Errors, AHostHandleRefusesGpuMemory) {
  if (backend() != Backend::cuda && backend() != Backend::hip) GTEST_SKIP() << "needs a GPU";
  const Rig rig;
  DeviceVector<double> u(rig, {1, 2, 3});
  GatherScatter gs(MPI_COMM_WORLD, pair_and_common);
  EXPECT_TRUE(fails(bad_argument, {"GPU memory", "backend"}, [&] { gs.apply(u); }));
}

TEST(Errors, CheckComparesTheRanksArguments) {
  const Rig rig;
  Options options = plain_mpi();
  options.check = true;
  GatherScatter gs = rig.gather_scatter(pair_and_common, options);
  DeviceVector<double> u(rig, std::vector<double>(6));
  EXPECT_TRUE(fails(bad_argument, {"has 1 values"},
                    [&] { gs.apply(std::span(u.data(), is_last_rank() ? 1 : 3)); }));
  DeviceVector<double> owned(rig, std::vector<double>(3));
  EXPECT_TRUE(fails(bad_argument, {"no ignore_flags"},
                    [&] { gs.gather(u, owned, {.ignore_flags = is_last_rank()}); }));
  if (world_size() > 1) {
    EXPECT_TRUE(fails(ErrorCode::mismatch, {"sum", "max"},
                      [&] { gs.apply(u, is_last_rank() ? Op::max : Op::sum); }));
    EXPECT_TRUE(fails(ErrorCode::mismatch, {"x 1", "x 2"},
                      [&] { gs.apply(interleaved(u, is_last_rank() ? 2 : 1)); }));
  }
  expect_working(rig, gs);
}

TEST(Errors, AMovedFromHandleSaysSo) {
  const Rig rig;
  std::vector<GatherScatter> handles;
  handles.push_back(rig.gather_scatter(pair_and_common, plain_mpi()));
  GatherScatter moved = std::move(handles.front());
  EXPECT_TRUE(
      fails(ErrorCode::invalid_state, {"moved"}, [&] { handles.front().prepare(Type::float64); }));
  EXPECT_TRUE(fails(ErrorCode::limit_exceeded, {"in_flight"},
                    [&] { moved.prepare(Type::float64, 1, 257); }));
  expect_working(rig, moved);
}

TEST(Errors, ATimeoutNamesTheAwaitedRankAndGivesNoRankAWrongResult) {
  if (world_size() == 1) GTEST_SKIP() << "needs a rank to miss";
  enum Axis { deferred, same_node, route };
  for (const std::vector<int>& pick : covering_pairs({2, 2, 2})) {
    const Rig rig(pick[deferred] != 0);
    Options options = plain_mpi();
    options.same_node = pick[same_node] != 0 ? SameNode::write : SameNode::off;
    options.route = pick[route] != 0 ? Route::crystal : Route::pairwise;
    options.timeout = 60;
    if (!rig.supports(options)) continue;
    DeviceVector<double> u(rig, {1, 2, 3});
    DeviceVector<double> v(rig, {1, 2, 3});
    GatherScatter gs = rig.gather_scatter(pair_and_common, options);
    gs.prepare(Type::float64, 1, 2);
    expect_working(rig, gs);
    // Set-up on a busy machine could itself outlast a short timeout.
    detail::Communicator& comm = detail::Access::state(gs).context.comm;
    comm.set_timeout(0.3);
    MPI_Barrier(MPI_COMM_WORLD);

    if (is_last_rank()) {
      comm.abandon();  // As if it had died.
    } else {
      // On a crystal route the awaited rank may be one that forwards.
      const std::string rank =
          pick[route] != 0 ? "rank " : "rank " + std::to_string(world_size() - 1);
      EXPECT_TRUE(fails(ErrorCode::timeout, {rank}, [&] {
        const Pending other = gs.start(v, Op::sum, rig.stream());
        gs.apply(u, Op::sum, rig.stream());
      }));
      EXPECT_TRUE(fails(ErrorCode::invalid_state, {"unusable", "timed out"}, [&] { gs.apply(u); }));
      EXPECT_EQ(u.read(), (std::vector<double>{1, 2, 3}));
    }
    MPI_Barrier(MPI_COMM_WORLD);
  }
}

// Slips that must not compile.
static_assert(!std::is_convertible_v<std::vector<double>, Field>);
static_assert(!std::is_convertible_v<const std::vector<double>&, Field>);
static_assert(!std::is_convertible_v<double*, Stream>);
static_assert(!std::is_convertible_v<void**, Stream>);
static_assert(!std::is_convertible_v<Mask*, Stream>);
static_assert(!std::is_convertible_v<Stream*, Stream>);
static_assert(std::is_convertible_v<CUstream_st*, Stream>);
static_assert(std::is_convertible_v<ihipStream_t*, Stream>);

template <class A>
concept Gathers = requires(GatherScatter gs, Field to) { gs.start_gather(std::declval<A>(), to); };
template <class A>
concept Scatters =
    requires(GatherScatter gs, Field to) { gs.start_scatter(std::declval<A>(), to); };
template <class... A>
constexpr bool all_start = ((Gathers<A> && Scatters<A>) && ...);

static_assert(!Gathers<std::vector<double>> && !Scatters<std::vector<double>>);
static_assert(all_start<const std::vector<double>&, std::span<double>, double*, ConstField>);

}  // namespace
}  // namespace seam::test
