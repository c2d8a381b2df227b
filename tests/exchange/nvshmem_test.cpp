// Seam beside an application that uses NVSHMEM too, and on communicators other than the world.
#include <nvshmem_host.h>

#include "base/shared_library.hpp"
#include "exchange/distant.hpp"
#include "support/graph.hpp"
#include "support/rig.hpp"

// As a program that links the library would call it.
#define NVSHMEM(name) \
  detail::find_function<decltype(name)>(detail::open_library("libnvshmem_host.so.3"), #name)

namespace seam::test {
namespace {

class Nvshmem : public testing::Test {
 protected:
  void SetUp() override {
    if (tested_path() != Path::nvshmem) GTEST_SKIP() << "needs SEAM_TEST_PATH=nvshmem";
  }

  // The PEs run against the ranks.
  static void start_as_application() {
    nvshmemx_uniqueid_t id = NVSHMEMX_UNIQUEID_INITIALIZER;
    const int last = world_size() - 1;
    if (world_rank() == last && NVSHMEM(nvshmemx_init_status)() == NVSHMEM_STATUS_NOT_INITIALIZED) {
      EXPECT_EQ(NVSHMEM(nvshmemx_get_uniqueid)(&id), 0);
    }
    MPI_Bcast(&id, sizeof id, MPI_BYTE, last, MPI_COMM_WORLD);
    nvshmemx_init_attr_t attributes = NVSHMEMX_INIT_ATTR_INITIALIZER;
    NVSHMEM(nvshmemx_set_attr_uniqueid_args)(last - world_rank(), world_size(), &id, &attributes);
    EXPECT_EQ(NVSHMEM(nvshmemx_hostlib_init_attr)(NVSHMEMX_INIT_WITH_UNIQUEID, &attributes), 0);
  }

  // Over all ranks of `comm`, of 2 to the power of their rank in the world.
  [[nodiscard]] int sum(MPI_Comm comm, const std::string& policy = "route=pairwise,same_node=off") {
    const DeviceVector<int> u(rig, {1 << world_rank()});
    rig.gather_scatter(std::vector<std::int64_t>{1}, parse_options("send=nvshmem," + policy), comm)
        .apply(u, Op::sum, rig.stream());
    return u.read()[0];
  }

  void expect_a_part_to_be_refused() {
    if (world_size() == 1) return;
    MPI_Comm part = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank() == 0 ? 0 : 1, 0, &part);
    for (const char* policy : {"route=pairwise,same_node=off", "same_node=auto"}) {
      EXPECT_TRUE(fails(ErrorCode::unavailable, {"cannot serve this communicator", "PEs"},
                        [&] { static_cast<void>(sum(part, policy)); }));
    }
    MPI_Comm_free(&part);
  }

  const Rig rig;
  const int all = (1 << world_size()) - 1;
};

// This needs a launch of its own.
using NvshmemNotYetStarted = Nvshmem;

TEST_F(NvshmemNotYetStarted, TheApplicationMayStartItFirstAndEndItFirst) {
  if (NVSHMEM(nvshmemx_init_status)() != NVSHMEM_STATUS_NOT_INITIALIZED) GTEST_SKIP() << "it is";
  start_as_application();
  auto* const own = static_cast<int*>(NVSHMEM(nvshmem_malloc)(sizeof(int)));
  int value = 42;
  rig.device().copy_now(own, &value, sizeof value);
  expect_a_part_to_be_refused();
  EXPECT_EQ(sum(MPI_COMM_WORLD), all);
  EXPECT_EQ(NVSHMEM(nvshmem_my_pe)(), world_size() - 1 - world_rank());
  rig.device().copy_now(&value, own, sizeof value);
  EXPECT_EQ(value, 42);
  NVSHMEM(nvshmem_free)(own);
  NVSHMEM(nvshmemx_hostlib_finalize)();
  EXPECT_EQ(sum(MPI_COMM_WORLD, "route=crystal,same_node=off"), all);
}

TEST_F(Nvshmem, TheApplicationMayStartItAfterSeam) {
  EXPECT_EQ(sum(MPI_COMM_WORLD), all);
  start_as_application();
  NVSHMEM(nvshmemx_hostlib_finalize)();
  EXPECT_EQ(sum(MPI_COMM_WORLD), all);
}

TEST_F(Nvshmem, ItServesItsRanksInAnyOrderButNotSomeOfThem) {
  EXPECT_EQ(sum(MPI_COMM_WORLD), all);
  expect_a_part_to_be_refused();
  MPI_Comm turned = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, (world_rank() + 1) % world_size(), &turned);
  EXPECT_EQ(sum(turned), all);
  MPI_Comm_free(&turned);
}

TEST_F(Nvshmem, AGraphReplaysPuts) {
  Distant library(nvshmem_heap(detail::Communicator(MPI_COMM_WORLD)).library,
                  [](int /*pe*/) { return true; });
  const int previous = (world_rank() + world_size() - 1) % world_size();
  for (const Route route : {Route::pairwise, Route::crystal}) {
    Options options = plain_mpi();
    options.route = route;
    Exchange exchange =
        rig.exchange({{(world_rank() + 1) % world_size(), {0}}}, {{previous, {1}}}, options);
    library.serve(detail::Access::state(exchange).context);
    exchange.prepare(Type::int32);
    DeviceVector<int> u(rig, {0, 0});
    Graph graph(rig.stream(), [&] { exchange.apply(u, u, Op::sum, rig.stream()); });
    for (int round = 1; round <= 4; ++round) {
      u.write({10 * round + world_rank(), 100});
      graph.replay();
      EXPECT_EQ(u.read()[1], 100 + 10 * round + previous) << to_string(route);
    }
  }
  EXPECT_GT(library.puts, 0);
}

}  // namespace
}  // namespace seam::test
