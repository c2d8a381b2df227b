// <seam/kokkos.hpp>, on a ring: each rank has four points and shares its ends with its neighbours.
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <optional>
#include <seam/kokkos.hpp>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "support/world.hpp"

namespace seam::test {
namespace {

using Space = Kokkos::DefaultExecutionSpace;
using Handle = kokkos::GatherScatter<Space>;
using Vector = Kokkos::View<double*>;
constexpr int points = 4;

/// A memory space that no execution space can reach.
struct Unreachable : Kokkos::HostSpace {
  using memory_space = Unreachable;
  using device_type = Kokkos::Device<execution_space, memory_space>;
};

template <class View>
constexpr bool can_apply = requires(Handle gs, View u) { gs.apply(Space(), u); };
template <class View>
constexpr bool can_send = requires(kokkos::PendingExchange<Space> p, View u) { p.send(u); };

static_assert(can_apply<Vector> && can_apply<Kokkos::View<int**>>);
static_assert(!can_apply<Kokkos::View<double*, Unreachable, Kokkos::MemoryUnmanaged>>);
static_assert(!can_send<Kokkos::View<double*, Unreachable, Kokkos::MemoryUnmanaged>>);
static_assert(can_apply<Kokkos::View<double*, Kokkos::HostSpace>> ==
              std::is_same_v<Space, Kokkos::DefaultHostExecutionSpace>);
static_assert(!can_apply<Vector::const_type> && can_send<Vector::const_type>);
static_assert(!can_apply<Kokkos::View<double***>> && !can_apply<Kokkos::View<char*>>);

int next_rank() { return (world_rank() + 1) % world_size(); }
int previous_rank() { return (world_rank() + world_size() - 1) % world_size(); }

std::array<std::int64_t, points> ring_ids() {
  const std::int64_t first = 1 + 3 * std::int64_t{world_rank()};
  return {first, first + 1, first + 2, 1 + 3 * std::int64_t{next_rank()}};
}

int input(int rank, int point, int component = 0) {
  return 100 * rank + 10 * component + point + 1;
}

int summed(int point, int component = 0) {
  const int own = input(world_rank(), point, component);
  if (point == 0) return own + input(previous_rank(), points - 1, component);
  return point == points - 1 ? own + input(next_rank(), 0, component) : own;
}

template <class View>
auto on_host(const Space& space, const View& view) {
  space.fence();
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

template <class View>
View filled(const View& view) {
  const auto host = Kokkos::create_mirror_view(view);
  for (int i = 0; i < static_cast<int>(view.extent(0)); ++i) {
    for (int c = 0; c < static_cast<int>(view.extent(1)); ++c) {
      host.access(i, c) = static_cast<typename View::value_type>(input(world_rank(), i, c));
    }
  }
  Kokkos::deep_copy(view, host);
  return view;
}

std::vector<double> values(const Space& space, const Vector& view) {
  const auto host = on_host(space, view);
  return {host.data(), host.data() + host.size()};
}

std::vector<double> expected_sums() {
  return {1.0 * summed(0), 1.0 * summed(1), 1.0 * summed(2), 1.0 * summed(3)};
}

template <class Action>
std::optional<ErrorCode> error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.code();
  }
  return std::nullopt;
}

/// Both the Kokkos kernels and Seam's own for the space.
class Views : public testing::TestWithParam<bool> {
 protected:
  static Options options() {
    if (GetParam()) return {.backend = Backend::kokkos};
    if (std::is_same_v<Space, Kokkos::DefaultHostExecutionSpace>) return {.backend = Backend::host};
    return {};
  }

  /// Sums components [first, last) of `whole` through `part`, and expects no other to change.
  template <class Whole, class Part>
  void expect_sum(const Whole& whole, const Part& part, int first, int last) {
    gs.apply(space, part);
    const auto host = on_host(space, whole);
    for (int i = 0; i < points; ++i) {
      for (int c = 0; c < static_cast<int>(whole.extent(1)); ++c) {
        const int expected = c >= first && c < last ? summed(i, c) : input(world_rank(), i, c);
        EXPECT_TRUE(host(i, c) == static_cast<typename Whole::value_type>(expected))
            << "point " << i << ", component " << c;
      }
    }
  }

  Space space;
  Handle gs{space, MPI_COMM_WORLD, ring_ids(), options()};
};

INSTANTIATE_TEST_SUITE_P(Kernels, Views, testing::Bool(),
                         [](const auto& test) { return test.param ? "kokkos" : "native"; });

TEST_P(Views, TakeATransformAndMultiply) {
  TransformRows rows;
  rows.scale(std::array<std::int64_t, 1>{1}, 3);
  const Transform transform = gs.transform(rows);
  const Vector u = filled(Vector("u", points));
  const Vector owned("owned", gs.owned_count());
  gs.gather(space, u, owned, {.transform = &transform});
  gs.scatter(space, owned, u, {.transform = &transform});
  std::vector<double> expected = expected_sums();
  expected[1] *= 9;
  EXPECT_EQ(values(space, u), expected);

  double norm = expected[0] * expected[0] + expected[1] * expected[1] + expected[2] * expected[2];
  MPI_Allreduce(MPI_IN_PLACE, &norm, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  EXPECT_EQ(gs.dot(space, u, u), norm);
  const Vector result("result", 1);
  gs.dot(space, {{kokkos::field(u), kokkos::field(u)}}, result, &transform);
  EXPECT_EQ(values(space, result), std::vector{norm});
}

TEST_P(Views, SumRankOne) {
  const Vector u = filled(Vector("u", points));
  gs.apply(space, u);
  EXPECT_EQ(values(space, u), expected_sums());
  EXPECT_EQ(gs.describe().backend == Backend::kokkos, GetParam());
}

TEST_P(Views, SumRankTwoInEitherLayout) {
  const auto right = filled(Kokkos::View<float**, Kokkos::LayoutRight>("right", points, 3));
  expect_sum(right, right, 0, 3);
  const auto left = filled(Kokkos::View<std::int64_t**, Kokkos::LayoutLeft>("left", points, 11));
  expect_sum(left, left, 0, 11);
  const auto complex = filled(Kokkos::View<Kokkos::complex<double>**>("complex", points, 2));
  expect_sum(complex, complex, 0, 2);
}

TEST_P(Views, SubviewsLeaveTheRestAlone) {
  const Kokkos::View<float**, Kokkos::LayoutRight> right("right", points, 4);
  expect_sum(filled(right), Kokkos::subview(right, Kokkos::ALL, 2), 2, 3);
  expect_sum(filled(right), Kokkos::subview(right, Kokkos::ALL, std::pair(1, 3)), 1, 3);
  const Kokkos::View<std::int64_t**, Kokkos::LayoutLeft> left("left", points + 3, 4);
  expect_sum(filled(left), Kokkos::subview(left, std::pair(0, points), std::pair(1, 4)), 1, 4);
}

TEST_P(Views, RefuseTooFewPointsAndScatteredEntries) {
  const Kokkos::View<std::int64_t**, Kokkos::LayoutLeft> padded("padded", points + 3, 2);
  const auto too_short = Kokkos::subview(padded, std::pair(0, points - 1), Kokkos::ALL);
  EXPECT_EQ(error_of([&] { gs.apply(space, too_short); }), ErrorCode::invalid_argument);
  const Kokkos::View<double**, Kokkos::LayoutStride> scattered(
      "scattered", Kokkos::LayoutStride(points, 4, 2, 2));
  EXPECT_EQ(error_of([&] { gs.apply(space, scattered); }), ErrorCode::invalid_argument);
}

TEST_P(Views, StartOnAnotherInstanceWithAMask) {
#if KOKKOS_VERSION >= 40000
  const Space other = Kokkos::Experimental::partition_space(space, 1)[0];
#else
  const Space other;
#endif
  const Vector u = filled(Vector("u", points));
  const Mask mask = gs.mask(std::array<std::int64_t, 2>{0, 1});
  // The operation must not depend on the caller's copy of the instance.
  Pending pending = gs.start(Space(other), u, {.op = Op::average, .mask = &mask});
  pending.finish();
  EXPECT_EQ(values(other, u), (std::vector<double>{0, 0, 1.0 * summed(2), 0.5 * summed(3)}));
}

TEST_P(Views, GatherAndScatterMakeTheSum) {
  const Vector u = filled(Vector("u", points));
  const Vector owned("owned", gs.owned_count());
  gs.gather(space, Vector::const_type(u), owned);
  gs.start_scatter(space, owned, u).finish();
  EXPECT_EQ(values(space, u), expected_sums());
}

TEST_P(Views, OwnedPointsAreGatheredAsTheyAre) {
  const Vector u = filled(Vector("u", points));
  const Vector owned("owned", gs.owned_count());
  gs.gather_owned(space, u, owned);
  const std::vector<double> all = values(space, u);
  std::vector<double> expected;
  for (const std::int64_t point : gs.owned_points()) expected.push_back(all[std::size_t(point)]);
  EXPECT_EQ(values(space, owned), expected);
}

TEST_P(Views, GhostsAddUpToTheRanksThatHoldAGroup) {
  const Vector compact("compact", gs.owned_count() + gs.ghost_count());
  Kokkos::deep_copy(compact, 1);
  gs.reduce_ghosts(space, compact);
  gs.update_ghosts(space, compact);
  const auto holders = values(space, compact);
  const auto entry = gs.compact_index();
  EXPECT_EQ(holders.at(entry[0]), world_size() > 1 ? 2 : 1);
  EXPECT_EQ(holders.at(entry[1]), 1);
}

TEST_P(Views, ExchangeInSteps) {
  const std::array sends{IndexList{next_rank(), {3, 2}}};
  const std::array receives{IndexList{previous_rank(), {0, 1}}};
  kokkos::Exchange exchange(space, MPI_COMM_WORLD, sends, receives, options());
  exchange.prepare(Type::float64, 1, 1, [](const Space& instance) { instance.fence(); });
  const Vector from = filled(Vector("from", points));
  const Vector to("to", 2);
  exchange.apply(space, from, to);
  auto pending = exchange.post_receives(space, Type::float64);
  pending.send(from);
  pending.finish(to, Op::sum);
  EXPECT_EQ(values(space, to), (std::vector<double>{2.0 * input(previous_rank(), 3),
                                                    2.0 * input(previous_rank(), 2)}));
}

#if KOKKOS_VERSION >= 40000
TEST_P(Views, APreparedCallMakesNoGlobalFence) {
  static std::set<std::uint32_t> fenced;
  const Vector u("u", points);
  gs.prepare(Type::float64);
  Kokkos::Tools::Experimental::set_begin_fence_callback(
      [](const char*, std::uint32_t instance, std::uint64_t*) { fenced.insert(instance); });
  fenced.clear();
  Kokkos::fence();
  const std::set<std::uint32_t> global = std::exchange(fenced, {});
  gs.apply(space, u);
  Kokkos::Tools::Experimental::set_begin_fence_callback(nullptr);
  EXPECT_FALSE(global.empty());
  for (const std::uint32_t instance : global) EXPECT_FALSE(fenced.contains(instance));
}
#endif

TEST(KokkosBackend, HostSpacesRunLabelledKernels) {
  static std::vector<std::string> labels;
  const Kokkos::DefaultHostExecutionSpace host;
  kokkos::GatherScatter gs(host, MPI_COMM_WORLD, ring_ids());
  const auto u = filled(Kokkos::View<double*, Kokkos::HostSpace>("u", points));
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback(
      [](const char* label, std::uint32_t, std::uint64_t*) { labels.emplace_back(label); });
  gs.apply(host, u);
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback(nullptr);
  EXPECT_EQ(u(0), summed(0));
  EXPECT_FALSE(labels.empty());
  for (const std::string& label : labels) EXPECT_TRUE(label.starts_with("seam::")) << label;
}

TEST(KokkosBackend, RefusesABackEndThatCannotReachTheSpace) {
  const auto construct = [] {
    return kokkos::GatherScatter(Kokkos::DefaultHostExecutionSpace(), MPI_COMM_WORLD, ring_ids(),
                                 {.backend = Backend::cuda});
  };
  EXPECT_EQ(error_of(construct), ErrorCode::invalid_option);
}

TEST(KokkosBackend, OneRanksBadBackEndReachesAll) {
  const Kokkos::DefaultHostExecutionSpace host;
  const Options options{.backend = world_rank() == 0 ? Backend::cuda : Backend::kokkos};
  EXPECT_EQ(
      error_of([&] { return kokkos::GatherScatter(host, MPI_COMM_WORLD, ring_ids(), options); }),
      ErrorCode::invalid_option);
  EXPECT_EQ(error_of([&] { return kokkos::Exchange(host, MPI_COMM_WORLD, {}, {}, options); }),
            ErrorCode::invalid_option);
}

}  // namespace
}  // namespace seam::test
