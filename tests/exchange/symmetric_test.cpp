// NVSHMEM's channel: on NVSHMEM where that is under test, and on the deferred device on a stand-in.
#include <chrono>
#include <thread>

#include "exchange/distant.hpp"
#include "exchange/sums.hpp"
#include "support/deferred_device.hpp"

namespace seam::test {
namespace {

// Symmetric memory made of the device's shareable memory. Puts run late, on a stream of their own.
class StandIn final : public detail::OneSided {
 public:
  explicit StandIn(detail::Device& device) : device_(device), stream_(device), event_(device) {}
  ~StandIn() override {
    device_.synchronize(stream_);
    for (const Chunk& chunk : chunks_) {
      for (std::size_t rank = 0; rank < chunk.views.size(); ++rank)
        device_.close(chunk.views[rank], chunk.handles[rank]);
    }
  }

  int pe() override { return world_size() - 1 - world_rank(); }

  std::byte* allocate(std::size_t bytes) override {
    if (bytes > capacity) return nullptr;
    Chunk& chunk = chunks_.emplace_back();
    chunk.own = detail::Buffer(device_, bytes, detail::Memory::shareable);
    const detail::SharedHandle handle = device_.share(chunk.own.data(), bytes);
    chunk.handles.resize(static_cast<std::size_t>(world_size()));
    MPI_Allgather(&handle, sizeof handle, MPI_BYTE, chunk.handles.data(), sizeof handle, MPI_BYTE,
                  MPI_COMM_WORLD);
    for (const detail::SharedHandle& theirs : chunk.handles)
      chunk.views.push_back(static_cast<std::byte*>(device_.open(theirs)));
    MPI_Barrier(MPI_COMM_WORLD);
    return chunk.own.data();
  }

  std::byte* address_on(int pe, std::byte* place) override {
    const auto chunk = std::ranges::find_if(chunks_, [&](const Chunk& at) {
      return place >= at.own.data() && place < at.own.data() + at.own.bytes();
    });
    return chunk->views.rbegin()[pe] + (place - chunk->own.data());
  }

  void put(std::byte* to, const std::byte* from, std::size_t bytes, detail::Signal* signal, int pe,
           Stream stream) override {
    order(stream, stream_);
    device_.copy(address_on(pe, to), from, bytes, stream_);
    raise(signal, pe, stream_);
  }

  void complete_puts(Stream stream) override { order(stream_, stream); }

  void raise(detail::Signal* signal, int pe, Stream stream) override {
    auto* const there =
        reinterpret_cast<detail::Signal*>(address_on(pe, reinterpret_cast<std::byte*>(signal)));
    retry_on_stream(device_, stream, [=] {
      __atomic_store_n(there, 1, __ATOMIC_RELEASE);
      return true;
    });
  }

  void take_delivery(detail::Signal* signal, Stream stream) override {
    retry_on_stream(device_, stream,
                    [=] { return __atomic_load_n(signal, __ATOMIC_ACQUIRE) == 1; });
  }

  static constexpr std::size_t capacity = std::size_t{1} << 20;

 private:
  struct Chunk {
    detail::Buffer own;
    std::vector<detail::SharedHandle> handles;  // By rank.
    std::vector<std::byte*> views;
  };

  void order(Stream earlier, Stream later) {
    device_.record(event_, earlier);
    device_.wait(later, event_);
  }

  detail::Device& device_;
  detail::OwnedStream stream_;
  detail::OwnedEvent event_;
  std::vector<Chunk> chunks_;
};

class Symmetric : public testing::Test {
 protected:
  void SetUp() override {
    if (tested_path() == Path::nvshmem) {
      library_ = &nvshmem_heap(detail::Communicator(MPI_COMM_WORLD)).library;
    } else if (backend() == Backend::host && world_size() <= 3) {
      library_ = &stand_in_.emplace(rig.device());
    } else {
      GTEST_SKIP() << "for NVSHMEM, or a few ranks on the host";
    }
  }

  // Kernels can address the PEs of their own group of `size`, and with 0 not even their own.
  [[nodiscard]] Distant in_groups_of(int size) const {
    return {*library_,
            [size, own = library_->pe()](int pe) { return size == 0 || pe / size != own / size; }};
  }

  static Options replaced(const std::string& policy) {
    return parse_options("send=staged,receive=staged," + policy);
  }

  GatherScatter through(Distant& library, const Ids& ids, const std::string& policy) const {
    GatherScatter gs = rig.gather_scatter(ids, replaced(policy));
    library.serve(detail::Access::state(gs).context);
    return gs;
  }

  const Rig rig{true};

 private:
  std::optional<StandIn> stand_in_;
  detail::OneSided* library_ = nullptr;
};

TEST_F(Symmetric, PutsAndStoresGiveTheOraclesBits) {
  const Oracle oracle(random_ids(world_size(), 1, false));
  for (const int group : {0, 2}) {
    Distant library = in_groups_of(group);
    for (const char* policy :
         {"route=pairwise,same_node=off,schedule=stepwise,max_sharers=2",
          "route=pairwise,same_node=off,schedule=pipelined",
          "route=crystal,same_node=off,timeout=60", "route=node,same_node=copy,ranks_per_node=2"}) {
      GatherScatter gs = through(library, oracle.ids(world_rank()), policy);
      gs.prepare(Type::float64, 1, 2);
      EXPECT_TRUE(gs.describe().stream_ordered) << policy;
      for (std::size_t round = 0; round < 4; round += 2) {
        const CheckedSum first(rig, oracle, round);
        const CheckedSum second(rig, oracle, round + 1);
        Pending pending = gs.start(first.field(), Op::sum, rig.stream());
        gs.apply(second.field(), Op::sum, rig.stream());
        pending.finish();
        EXPECT_TRUE(first.is_right() && second.is_right()) << policy << ", groups of " << group;
      }
    }
    MPI_Allreduce(MPI_IN_PLACE, &library.puts, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    EXPECT_EQ(library.puts > 0, world_size() > std::max(group, 1));
  }
}

// Nothing comes back up a chain, so only credits keep a sender from overwriting what is unread. The
// second handle gets the first one's memory, in which a late credit would show too.
TEST_F(Symmetric, CreditsHoldAFastSenderBack) {
  constexpr std::int64_t rounds = 6;
  const int last = world_size() - 1;
  std::vector<IndexList> sends;
  std::vector<IndexList> receives;
  if (world_rank() < last || last == 0) sends.push_back({std::min(world_rank() + 1, last), {0}});
  if (world_rank() > 0 || last == 0) receives.push_back({std::max(world_rank() - 1, 0), {1}});
  std::vector<std::int64_t> before;
  std::vector<std::int64_t> expected;
  for (std::int64_t round = 1; round <= rounds; ++round) {
    before.insert(before.end(), {100 * round + world_rank(), 0});
    expected.insert(expected.end(), {100 * round + world_rank(),
                                     receives.empty() ? 0 : 100 * round + receives[0].rank});
  }

  Distant library = in_groups_of(0);
  const DeviceVector<std::int64_t> fields[] = {{rig, before}, {rig, before}};
  for (const DeviceVector<std::int64_t>& field : fields) {
    Exchange exchange = rig.exchange(sends, receives, replaced("route=pairwise,same_node=off"));
    library.serve(detail::Access::state(exchange).context);
    exchange.prepare(Type::int64);
    for (std::int64_t round = 0; round < rounds; ++round) {
      if (world_rank() == last) std::this_thread::sleep_for(std::chrono::milliseconds(2));
      std::int64_t* const pair = field.data() + 2 * round;
      exchange.apply(pair, pair, Op::sum, rig.stream());
    }
  }
  for (const DeviceVector<std::int64_t>& field : fields) EXPECT_EQ(field.read(), expected);
  EXPECT_EQ(library.puts, 2 * rounds * sends.size());
  EXPECT_EQ(library.allocated, 4096);
}

TEST_F(Symmetric, BlocksThatComeBackJoinUp) {
  Distant library = in_groups_of(0);
  const detail::Context context(MPI_COMM_WORLD, rig.with_backend(plain_mpi()), rig.given());
  std::vector<detail::SymmetricHeap::Block> blocks;
  for (std::size_t k = 0; k < 4; ++k) {
    blocks.push_back(library.heap.take(context, 1024));
    EXPECT_EQ(blocks[k].get(), blocks[0].get() + 1024 * k);
  }
  const std::byte* const first = blocks[0].get();
  for (const unsigned k : {2U, 0U, 1U, 3U}) blocks[k].reset();
  EXPECT_EQ(library.heap.take(context, 4096).get(), first);
  // All grow for the one that needs it.
  EXPECT_NE(library.heap.take(context, world_rank() == 0 ? 8192 : 128), nullptr);
  EXPECT_EQ(library.allocated, 4096 + 8192);

  const std::size_t too_many = backend() == Backend::host ? 2 * StandIn::capacity : 1ULL << 42;
  EXPECT_TRUE(fails(ErrorCode::out_of_memory, {std::to_string(too_many)}, [&] {
    static_cast<void>(library.heap.take(context, world_rank() == 0 ? too_many : 0));
  }));
}

TEST_F(Symmetric, MemoryDoesNotWaitForIdleRanksToGrow) {
  if (world_size() != 3) GTEST_SKIP() << "two ranks work, and one is idle";
  Distant library = in_groups_of(0);
  GatherScatter gs =
      through(library, world_rank() < 2 ? Ids{1} : Ids{}, "route=pairwise,same_node=off");
  if (world_rank() == 2) return;
  EXPECT_TRUE(
      fails(ErrorCode::out_of_memory, {"idle", "route"}, [&] { gs.prepare(Type::float64); }));
}

TEST_F(Symmetric, ATimeoutNamesTheRankWhosePutIsLate) {
  if (world_size() == 1) GTEST_SKIP() << "needs a rank to wait for";
  Distant library = in_groups_of(0);
  GatherScatter gs = through(library, {1}, "route=pairwise,same_node=off,timeout=60");
  expect_timeout_without_rank_one(rig, gs, "rank 1");
}

}  // namespace
}  // namespace seam::test
