// A handle skips the checks of a call that repeats the last one. These calls almost do.
#include "gather_scatter/oracle.hpp"

namespace seam::test {
namespace {

using Values = std::vector<double>;

// Every rank holds one id twice, and a flagged copy of it.
const Ids repeated_ids{1, 1, -1};

class Repeats : public testing::Test {
 protected:
  void reset() {
    u.write({2, 3, 5, 7, 11, 13});
    v.write({1, 4, 6, 0, 0, 0});
  }

  // After a first call, which makes the next one a repeat, and again after the other call.
  void check_between_sums(const std::function<void()>& other) {
    for (int round = 0; round < 3; ++round) {
      reset();
      if (round == 2) other();
      reset();
      gs.apply(u, Op::sum, stream);
      EXPECT_EQ(u.read(), (Values{5 * ranks, 5 * ranks, 5 * ranks, 7, 11, 13}));
    }
  }

  const double ranks = world_size();
  const Rig rig;
  const Stream stream = rig.stream();
  GatherScatter gs = rig.gather_scatter(repeated_ids, plain_mpi());
  DeviceVector<double> u{rig, Values(6)};
  DeviceVector<double> v{rig, Values(6)};
};

TEST_F(Repeats, AnotherArrayOpActionOrLayoutIsNoticed) {
  const auto expect_after = [&](const auto& field, const Apply& how, const Values& in_u) {
    check_between_sums([&] {
      gs.apply(field, how);
      EXPECT_EQ(u.read(), in_u);
    });
  };
  const double p = ranks;
  expect_after(v, {.stream = stream}, {2, 3, 5, 7, 11, 13});
  expect_after(u, {.op = Op::max, .stream = stream}, {3, 3, 3, 7, 11, 13});
  expect_after(u, {.transpose = true, .stream = stream}, {10 * p, 10 * p, 5, 7, 11, 13});
  expect_after(interleaved(u, 2), {.stream = stream},
               {7 * p, 10 * p, 7 * p, 10 * p, 7 * p, 10 * p});
  expect_after(strided(u, 2, 3), {.stream = stream}, {5 * p, 5 * p, 5 * p, 18 * p, 18 * p, 18 * p});
  const Mask mask = gs.mask(Ids{2});
  expect_after(u, {.mask = &mask, .stream = stream}, {5 * p, 5 * p, 0, 7, 11, 13});
}

TEST_F(Repeats, ABadCallIsRefusedEveryTime) {
  check_between_sums([&] {
    for (int attempt = 0; attempt < 2; ++attempt) {
      EXPECT_TRUE(fails(ErrorCode::invalid_argument, {"2 values"},
                        [&] { gs.apply(std::span(u.data(), 2), Op::sum, stream); }));
    }
  });
  check_between_sums([&] {
    const Pending pending = gs.start(v, Op::sum, stream);
    gs.apply(u, Op::sum, stream);
    EXPECT_TRUE(
        fails(ErrorCode::invalid_argument, {"in flight"}, [&] { gs.apply(v, Op::sum, stream); }));
  });
}

// The tuner runs this work in the middle of its own operations, and then replaces the transfers.
TEST_F(Repeats, TheWorkToOverlapMayUseTheHandle) {
  if (backend() != Backend::host) GTEST_SKIP() << "tuning frees memory, which waits for a GPU";
  GatherScatter tuned = rig.gather_scatter(repeated_ids, {.route = Route::crystal, .timeout = 60});
  const auto sum = [&](DeviceVector<double>& field) {
    reset();
    tuned.apply(field, Op::sum, stream);
    EXPECT_EQ(field.read()[0], 5 * ranks);
  };
  tuned.prepare(Type::float64, 1, 1, [&](Stream) { sum(u); });
  DeviceVector<double> other(rig, {0, 0, 0});
  const Pending first = tuned.start(other, Op::sum, stream);
  sum(world_rank() == 0 ? u : v);
}

TEST_F(Repeats, AListOfPointersIsReadEveryTime) {
  reset();
  double* arrays[] = {u.data(), u.data() + 3};
  gs.apply(separate(arrays, 2), Op::max, stream);
  arrays[1] = v.data();
  gs.apply(separate(arrays, 2), Op::max, stream);
  EXPECT_EQ(v.read(), (Values{4, 4, 4, 0, 0, 0}));
}

TEST_F(Repeats, AnotherInputIsNoticed) {
  reset();
  DeviceVector<double> owned(rig, Values(gs.owned_points().size()));
  gs.gather(u, owned, Op::max, stream);
  gs.gather(v, owned, Op::max, stream);
  EXPECT_EQ(owned.read(), Values(owned.size(), 6));
}

}  // namespace
}  // namespace seam::test
