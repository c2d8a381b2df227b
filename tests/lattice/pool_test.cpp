// A field's memory and bytes, on the test device, whose streams a test can hold up.
#include <gtest/gtest.h>

#include <atomic>
#include <tuple>

#include "lattice/reference.hpp"
#include "lattice/state.hpp"
#include "support/deferred_device.hpp"

namespace seam::lattice::reference {
namespace {

class HeldStreams : public testing::Test {
 protected:
  using Prefetch = std::tuple<const std::byte*, std::size_t, bool, Stream>;

  /// Until `running` is set. A call that waited for the stream would never return.
  void hold(Stream stream) {
    test::retry_on_stream(*device, stream, [this] { return running.load(); });
  }

  void TearDown() override { running = true; }

  std::atomic<bool> running = false;
  int allocations = 0;
  int refusals = 0;
  std::vector<Prefetch> prefetches;
  std::shared_ptr<detail::Device> device = test::make_deferred_device(
      {.at_prefetch =
           [this](std::span<const std::byte> bytes, bool to_host, Stream stream) {
             prefetches.emplace_back(bytes.data(), bytes.size(), to_host, stream);
           },
       .at_allocate =
           [this](std::size_t) {
             if (refusals > 0) {
               --refusals;
               detail::fail(ErrorCode::out_of_memory, "it is full");
             }
             ++allocations;
           }});
  Lattice lattice{MPI_COMM_SELF, {{4, 2, 2, 2}}, {}, device};
  detail::OwnedStream one{*device};
  detail::OwnedStream other{*device};
};

TEST_F(HeldStreams, AStreamGetsItsBlockBackWithoutWaiting) {
  const Spinor sums(lattice, {.slices = 3});
  hold(one);
  allocations = 0;
  for (int slice = 0; slice < 3; ++slice) {
    const Spinor work = Spinor::uninitialised(lattice, {}, one);
    work.set_constant(0, 0, slice + 5, one);
    sums.component(slice).assign(work, one);
  }
  EXPECT_EQ(allocations, 1);
  running = true;
  for (int slice = 0; slice < 3; ++slice) {
    EXPECT_EQ(values_of(sums.component(slice), one)[12], Complex(slice + 5));
  }
}

TEST_F(HeldStreams, AnotherStreamGetsABlockOnlyOnceItIsIdle) {
  const Spinor kept(lattice);
  hold(one);
  const std::byte* busy = nullptr;
  {
    const Spinor work = Spinor::uninitialised(lattice, {}, one);
    work.set_constant(0, 0, 7, one);
    kept.assign(work, one);
    busy = work.view().data[0];
  }
  const Spinor second = Spinor::uninitialised(lattice, {}, other);
  EXPECT_NE(second.view().data[0], busy);
  second.set_constant(0, 0, 8, other);
  device->synchronize(other);

  running = true;
  EXPECT_EQ(values_of(second, other)[0], Complex(8));
  EXPECT_EQ(values_of(kept, one)[0], Complex(7));
  EXPECT_EQ(Spinor::uninitialised(lattice, {}, other).view().data[0], busy);
}

TEST_F(HeldStreams, AViewKeepsItsBlockAndItsPool) {
  Spinor half = Spinor::uninitialised(lattice).even();
  EXPECT_NE(Spinor::uninitialised(lattice).view().data[0], half.view().data[0]);
  lattice = Lattice(MPI_COMM_SELF, {{2, 2, 2, 2}}, {}, device);
  half.set_constant(1, 0, 2);
  EXPECT_EQ(values_of(half)[3], Complex(2));
  half = Spinor(lattice);  // Drops the old lattice before the block.
  EXPECT_EQ(values_of(half)[3], Complex(0));
}

TEST_F(HeldStreams, IdleBlocksAreFreedOnRequestOrForWantOfMemory) {
  const auto idle_block = [&] { return Spinor::uninitialised(lattice).view().data[0]; };
  const Spinor live = Spinor::uninitialised(lattice, {.spins = 1});
  const std::byte* block = idle_block();
  EXPECT_TRUE(test::is_device_only(*device, block));
  trim_pool(lattice);
  EXPECT_FALSE(test::is_device_only(*device, block));
  EXPECT_TRUE(test::is_device_only(*device, live.view().data[0]));

  idle_block();
  refusals = 1;
  const Spinor zeros(lattice);
  refusals = 1;  // The pool has nothing more to give.
  expect_error(ErrorCode::out_of_memory, "it is full", idle_block);
}

TEST_F(HeldStreams, ADeviceBufferIsOnlyOrderedOnTheStream) {
  const Function psi = noise(lattice.geometry().extents, 12, 1);
  const Spinor from = make_spinor(lattice, {}, psi);
  const Spinor to(lattice);
  const detail::Buffer buffer(*device, Spinor::bytes(lattice, {}), detail::Memory::pinned);
  hold(one);
  from.copy_to({buffer.data(), buffer.bytes()}, one);
  to.copy_from({buffer.data(), buffer.bytes()}, one);
  running = true;
  EXPECT_EQ(values_of(to, one), sample(psi, lattice, {}));
}

TEST_F(HeldStreams, PrefetchNamesJustTheViewsBytes) {
  const SpinorFormat format{.slices = 3};
  const detail::Buffer managed(*device, Spinor::bytes(lattice, format));
  const Spinor field(lattice, format, managed.data(), managed.bytes());
  const std::size_t slice = managed.bytes() / 6;
  field.component(1, 2).prefetch(Location::device, one);
  field.odd().prefetch(Location::host);
  Spinor(lattice).prefetch();
  const std::vector<Prefetch> expected{{managed.data() + slice, 2 * slice, false, one},
                                       {managed.data() + 4 * slice, 2 * slice, false, one},
                                       {managed.data() + 3 * slice, 3 * slice, true, {}}};
  EXPECT_EQ(prefetches, expected);
}

}  // namespace
}  // namespace seam::lattice::reference
