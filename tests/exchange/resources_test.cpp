// What an operation asks of the machine: allocations and MPI tags, watched from outside.
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

#include "gather_scatter/oracle.hpp"
#include "gather_scatter/state.hpp"
#include "runtime/access.hpp"

namespace {

std::atomic<std::size_t> allocations = 0;
std::atomic<int> largest_tag = 0;
int node_searches = 0;
int thread_level = MPI_THREAD_MULTIPLE;

}  // namespace

#if !defined(__SANITIZE_ADDRESS__)  // The sanitizer brings its own.
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  ++allocations;
  void* data = nullptr;
  const std::size_t at_least = std::max(static_cast<std::size_t>(alignment), sizeof(void*));
  if (posix_memalign(&data, at_least, bytes + 1) != 0) throw std::bad_alloc();
  return data;
}
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  return operator new(bytes, std::align_val_t{alignof(std::max_align_t)});
}
[[gnu::noinline]] void operator delete(void* data) noexcept { std::free(data); }
[[gnu::noinline]] void operator delete(void* data, std::size_t) noexcept { std::free(data); }
[[gnu::noinline]] void operator delete(void* data, std::align_val_t) noexcept { std::free(data); }
[[gnu::noinline]] void operator delete(void* data, std::size_t, std::align_val_t) noexcept {
  std::free(data);
}
#endif

int MPI_Recv_init(void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                  MPI_Request* request) {
  largest_tag = std::max(largest_tag.load(), tag);
  return PMPI_Recv_init(data, count, type, peer, tag, comm, request);
}

int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm* part) {
  ++node_searches;
  return PMPI_Comm_split_type(comm, type, key, info, part);
}

int MPI_Query_thread(int* provided) {
  const int status = PMPI_Query_thread(provided);
  *provided = std::min(*provided, thread_level);
  return status;
}

namespace seam::test {
namespace {

TEST(Resources, APreparedCallAllocatesNothing) {
  const Ids ids = random_ids(world_size(), 1, true)[static_cast<std::size_t>(world_rank())];
  if (allocations == 0 || backend() != Backend::host) GTEST_SKIP() << "cannot count here";
  const Rig rig;
  for (const char* path :
       {"route=crystal,same_node=off,reduction=reproducible,max_sharers=2", ""}) {
    GatherScatter gs = rig.gather_scatter(ids, parse_options(path));
    std::vector<double> u(3 * ids.size());
    std::vector<double> v(3 * ids.size());
    const Mask mask = gs.mask(Ids{0, 1});
    gs.prepare(Type::float64, 3, 2);
    const std::size_t before = allocations;
    Pending first = gs.start(interleaved(u, 3));
    gs.apply(strided(v, 3, ids.size()), {.op = Op::average, .mask = &mask});
    first.finish();
    EXPECT_EQ(allocations, before) << path;
  }
}

TEST(Resources, HandlesShareWhatTheirCommunicatorHasInCommon) {
  const Rig rig(true);
  if (rig.device().uses_host_memory()) GTEST_SKIP() << "the host opens no library";
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  const auto make = [&](int ranks_per_node) {
    return rig.gather_scatter(Ids{1}, {.ranks_per_node = ranks_per_node}, comm);
  };
  const auto context = [](const GatherScatter& gs) { return &detail::Access::state(gs).context; };
  thread_level = MPI_THREAD_FUNNELED;
  std::optional<GatherScatter> first = make(0);
  const int searches = node_searches;
  std::optional<GatherScatter> second = make(2);
  EXPECT_EQ(node_searches, searches);
  EXPECT_EQ(std::ssize(context(*first)->node.ranks), world_size());
  EXPECT_EQ(context(*second)->node.ranks.front(), world_rank() / 2 * 2);
  EXPECT_EQ(context(*first)->sessions, context(*second)->sessions);

  const std::weak_ptr<detail::Sessions> sessions = context(*first)->sessions;
  first.reset();
  second.reset();
  EXPECT_TRUE(sessions.expired());

  // Two threads could drive these.
  thread_level = MPI_THREAD_MULTIPLE;
  first = make(0);
  second = make(0);
  EXPECT_NE(context(*first)->sessions, context(*second)->sessions);

  MPI_Comm_free(&comm);
  DeviceVector<int> u(rig, {1});
  second->apply(u, Op::sum, rig.stream());
  EXPECT_EQ(u.read()[0], world_size());
}

TEST(Resources, TagsStayBelowTheStandardsBoundWithEverySlotInUse) {
  if (backend() != Backend::host || world_size() != 3) GTEST_SKIP() << "once is enough";
  Options options = plain_mpi();
  options.max_sharers = 2;
  const Ids ids{1};
  GatherScatter gs = Rig().gather_scatter(ids, options);
  gs.prepare(Type::int32, 1, limits::operations_in_flight);
  std::vector<int> values(limits::operations_in_flight, 1);
  std::vector<Pending> pending;
  pending.reserve(values.size());
  for (int& value : values) pending.push_back(gs.start(&value));
  EXPECT_TRUE(fails(ErrorCode::limit_exceeded, {"in flight"}, [&] { gs.apply(values); }));
  pending.clear();
  EXPECT_EQ(values, std::vector<int>(values.size(), 3));
  EXPECT_GT(largest_tag, limits::operations_in_flight);
  EXPECT_LT(largest_tag, 32768);
}

}  // namespace
}  // namespace seam::test
