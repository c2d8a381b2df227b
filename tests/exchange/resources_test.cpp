// What an operation asks of the machine: allocations and MPI tags, watched from outside.
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

#include "gather_scatter/oracle.hpp"

namespace {

std::atomic<std::size_t> allocations = 0;
std::atomic<int> largest_tag = 0;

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
