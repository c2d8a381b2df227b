// What only a real GPU can show: graphs, mapped memory and the flag kernel.
#include <numeric>

#include "backend/gpu_flags.hpp"
#include "kernels/gpu/runtime.hpp"
#include "support/graph.hpp"
#include "support/rig.hpp"

namespace seam::test {
namespace {

class Gpu : public testing::Test {
 protected:
  void SetUp() override {
    if (backend() != detail::gpu_backend()) GTEST_SKIP() << "needs a GPU";
  }
};

Exchange ring_exchange(const Rig& rig, const Options& options) {
  return rig.exchange({{(world_rank() + 1) % world_size(), {0}}},
                      {{(world_rank() + world_size() - 1) % world_size(), {1}}}, options);
}

TEST_F(Gpu, AnotherLibrarysErrorIsNotOurs) {
  const Rig rig;
  Exchange exchange =
      ring_exchange(rig, parse_options("route=crystal,same_node=write,schedule=stepwise"));
  exchange.prepare(Type::float64);
  DeviceVector<double> u(rig, {1.0 + world_rank(), 0});
  EXPECT_NE(SEAM_GPU(SetDevice)(detail::gpu_count()), detail::gpu::success);
  EXPECT_NO_THROW(exchange.apply(u, u, Op::sum, rig.stream()));
  detail::gpu::clear_error();
  EXPECT_EQ(u.read()[1], 1 + (world_rank() + world_size() - 1) % world_size());
}

TEST_F(Gpu, AGraphReplaysWithNewData) {
  const Rig rig;
  const std::vector<std::int64_t> ids{1, 1, 2};
  const double ranks = world_size();
  for (const char* path :
       {"route=pairwise,same_node=write,schedule=stepwise",
        "route=pairwise,same_node=write,schedule=pipelined",
        "route=crystal,same_node=write,max_sharers=2", "route=crystal,same_node=copy",
        "route=pairwise,send=nccl,same_node=off", "route=crystal,send=nccl,same_node=off",
        "route=pairwise,send=nvshmem,same_node=off,schedule=stepwise",
        "route=pairwise,send=nvshmem,same_node=off,schedule=pipelined",
        "route=crystal,send=nvshmem,same_node=off,max_sharers=2"}) {
    const Options options = parse_options(path);
    if (!rig.supports(options)) continue;
    GatherScatter gs = rig.gather_scatter(ids, options);
    Exchange exchange = ring_exchange(rig, options);
    gs.prepare(Type::float64);
    exchange.prepare(Type::float64);
    EXPECT_TRUE(gs.describe().stream_ordered && exchange.describe().stream_ordered) << path;

    DeviceVector<double> u(rig, {0, 0, 0});
    DeviceVector<double> v(rig, {0, 0});
    const auto work = [&] {
      Pending pending = gs.start(u, Op::sum, rig.stream());
      exchange.apply(v, v, Op::sum, rig.stream());
      pending.finish();
    };
    Graph graph(rig.stream(), work);
    for (int round = 1; round <= 6; ++round) {
      const double x = round;
      u.write({x, 2 * x, 4 * x});
      v.write({x + world_rank(), 100});
      round == 3 ? work() : graph.replay();
      EXPECT_EQ(u.read(), (std::vector{3 * x * ranks, 3 * x * ranks, 4 * x * ranks})) << path;
      EXPECT_EQ(v.read()[1], 100 + x + (world_rank() + world_size() - 1) % world_size()) << path;
    }
  }
}

// Each rank's first unpack fills its GPU while it waits for the peer's second call, which in turn
// can start only if that peer's first makes room.
TEST_F(Gpu, AWaitingKernelMakesRoomForTheOneThatItWaitsFor) {
  if (world_size() != 2) GTEST_SKIP() << "two ranks make the cycle";
  const Rig rig;
  std::vector<std::int64_t> all(std::size_t{3} << 19);
  std::iota(all.begin(), all.end(), 0);
  const std::vector<IndexList> lists{{1 - world_rank(), all}};
  const Options options = parse_options("route=pairwise,same_node=write,schedule=pipelined");
  Exchange exchanges[] = {rig.exchange(lists, lists, options), rig.exchange(lists, lists, options)};
  const detail::OwnedStream other(rig.device());
  const Stream streams[] = {rig.stream(), other};
  const DeviceVector<std::int64_t> fields[] = {{rig, all}, {rig, all}};
  for (const int first : {0, world_rank()}) {
    for (const int k : {first, 1 - first})
      exchanges[k].apply(fields[k], fields[k], Op::sum, streams[k]);
    for (const Stream stream : streams) rig.device().synchronize(stream);
  }
  for (std::int64_t& value : all) value *= 4;
  EXPECT_TRUE(fields[0].read() == all && fields[1].read() == all);
}

TEST_F(Gpu, WhatCannotBeCapturedSaysSo) {
  const Rig rig;
  Exchange exchange = ring_exchange(rig, plain_mpi());
  exchange.prepare(Type::float64);
  DeviceVector<double> u(rig, {7, 0, 0, 0});
  PendingExchange begun = exchange.post_receives(Type::float64);
  begun.send(u, rig.stream());
  exchange.prepare(Type::float64, 1, 2);
  const Graph graph(rig.stream(), [&] {
    EXPECT_TRUE(fails(ErrorCode::invalid_state, {"graph", "start"}, [&] { begun.finish(u); }));
    EXPECT_TRUE(fails(ErrorCode::invalid_state, {"graph", "same_node=write"},
                      [&] { exchange.apply(u, u, Op::sum, rig.stream()); }));
    EXPECT_TRUE(fails(ErrorCode::invalid_state, {"graph", "prepare"}, [&] {
      exchange.apply(interleaved(u, 2), interleaved(u, 2), Op::sum, rig.stream());
    }));
    rig.device().fill(u.data() + 3, 0, sizeof(double), rig.stream());
  });
  begun.finish(u, Op::sum);
  EXPECT_EQ(u.read(), (std::vector<double>{7, 7, 0, 0}));
}

TEST_F(Gpu, MappedMemoryCountsAsDeviceMemory) {
  const Rig rig;
  const detail::Buffer mapped(rig.device(), 2 * sizeof(double), detail::Memory::pinned);
  EXPECT_EQ(rig.device().locate(mapped.data()), detail::Residence::device);
  double* const u = mapped.data<double>();
  u[0] = u[1] = 1;
  rig.gather_scatter(std::vector<std::int64_t>{5, 5}, plain_mpi()).apply(u, Op::sum, rig.stream());
  rig.synchronize();
  EXPECT_EQ(u[1], 2 * world_size());
}

// This is AMD's path, which NVIDIA's GPUs otherwise never take.
TEST_F(Gpu, TheFlagKernelHoldsAStreamBack) {
  if (world_size() > 1) GTEST_SKIP() << "once is enough";
  const Rig rig;
  const detail::Buffer memory(rig.device(), 3 * sizeof(detail::Flag), detail::Memory::pinned);
  detail::Flag* const flags = memory.data<detail::Flag>();
  const auto is_raised = [&](int k) { return __atomic_load_n(&flags[k], __ATOMIC_ACQUIRE) != 0; };
  std::fill_n(flags, 3, 0);
  const detail::FlagStore before{&flags[0], 1};
  const detail::FlagStore after{&flags[2], 1};
  detail::Flag* const awaited = &flags[1];
  detail::gpu::FlagQueue by_kernel(true);
  by_kernel.signal_and_await({&before, 1}, {&awaited, 1}, rig.stream());
  by_kernel.signal_and_await({&after, 1}, {}, rig.stream());
  while (!is_raised(0)) {
  }
  EXPECT_FALSE(is_raised(2));
  __atomic_store_n(awaited, 1, __ATOMIC_RELEASE);
  rig.synchronize();
  EXPECT_TRUE(is_raised(2));
}

}  // namespace
}  // namespace seam::test
