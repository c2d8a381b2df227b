#include <gtest/gtest.h>
#include <seam/lattice.h>
#include <seam/seam.h>

#include <algorithm>
#include <array>
#include <seam/capabilities.hpp>
#include <set>
#include <string>
#include <type_traits>
#include <utility>

#include "bindings/oracle.hpp"

#define EXPECT_OK(call) EXPECT_EQ(call, SEAM_SUCCESS) << seam_last_error()

namespace seam::test {
namespace {

// Programs that are already compiled depend on these sizes and numbers.
template <class Struct>
constexpr bool has_size(std::size_t bytes) {
  return sizeof(void*) != 8 || sizeof(Struct) == bytes;
}
static_assert(has_size<seam_field>(40) && has_size<seam_description>(440) &&
              has_size<seam_counters>(96) && has_size<seam_apply>(56) && has_size<seam_peer>(24) &&
              has_size<seam_index_list>(24));
static_assert(has_size<seam_geometry>(88) && has_size<seam_box>(68) &&
              has_size<seam_spinor_format>(96) && has_size<seam_host_order>(48) &&
              has_size<seam_spinor_view>(48) && has_size<seam_halo>(120) &&
              has_size<seam_ghosts>(408) && has_size<seam_stencil>(88));
static_assert(has_size<seam_link_view>(432));

// Programs may have written out every member, so none may be carved from `reserved`.
constexpr seam_host_order whole_order{SEAM_UKQCD, 0, 0, {0, 0, 0, 0}};
constexpr seam_stencil whole_stencil{nullptr, nullptr, nullptr, nullptr,
                                     nullptr, 0,       "n",     {0, 0, 0, 0}};
static_assert(std::size(whole_order.reserved) == 4 && std::size(whole_stencil.reserved) == 4);

template <int... constants>
constexpr bool count_from_zero =
    std::is_same_v<std::integer_sequence<int, constants...>,
                   std::make_integer_sequence<int, sizeof...(constants)>>;
static_assert(count_from_zero<SEAM_FLOAT32, SEAM_FLOAT64, SEAM_INT32, SEAM_INT64, SEAM_COMPLEX64,
                              SEAM_COMPLEX128>);
static_assert(
    count_from_zero<SEAM_SUM, SEAM_PRODUCT, SEAM_MIN, SEAM_MAX, SEAM_AVERAGE, SEAM_REPLACE>);
static_assert(count_from_zero<SEAM_INTERLEAVED, SEAM_STRIDED, SEAM_SEPARATE>);
static_assert(count_from_zero<SEAM_APPLY, SEAM_APPLY_TRANSPOSED, SEAM_GATHER, SEAM_SCATTER,
                              SEAM_UPDATE_GHOSTS, SEAM_REDUCE_GHOSTS>);
static_assert(count_from_zero<SEAM_EVEN, SEAM_ODD, SEAM_BOTH_PARITIES>);
static_assert(count_from_zero<SEAM_DEGRAND_ROSSI, SEAM_UKQCD>);
static_assert(count_from_zero<SEAM_DEVICE_MEMORY, SEAM_MAPPED_MEMORY>);
static_assert(count_from_zero<SEAM_BACKWARD, SEAM_FORWARD>);
static_assert(count_from_zero<SEAM_NO_TWIST, SEAM_TWIST_SINGLET, SEAM_TWIST_DOUBLET>);
static_assert(SEAM_FIXED16 == 100 && SEAM_FIXED8 == 101 && SEAM_SAME_PRECISION == -1);

testing::AssertionResult failed_with(seam_status status, seam_status code, const char* words) {
  if (status == code && std::string(seam_last_error()).find(words) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "status " << status << ": " << seam_last_error();
}

seam_field field_of(const std::vector<double>& u) {
  return seam_scalar(u.data(), SEAM_FLOAT64, u.size());
}

class CInterface : public testing::Test {
 protected:
  CInterface() { EXPECT_OK(seam_gs_create(MPI_COMM_WORLD, ids.data(), n, "route=crystal", &gs)); }
  ~CInterface() override { EXPECT_OK(seam_gs_free(&gs)); }

  std::vector<std::int64_t> list(decltype(seam_gs_multiplicity) query) const {
    std::size_t count = 0;
    EXPECT_OK(query(gs, nullptr, 0, &count));
    std::vector<std::int64_t> entries(count);
    EXPECT_OK(query(gs, entries.data(), count, nullptr));
    return entries;
  }

  const std::vector<std::int64_t> ids = sample_ids(world_rank(), false);
  const std::size_t n = ids.size();
  seam_gs* gs = nullptr;
};

TEST_F(CInterface, LayoutsInFlightTogether) {
  auto u = sample_values<double>(n, 0);
  auto v = sample_values<double>(n, 1);
  std::vector<double> pairs(2 * n);
  std::vector<double> columns(2 * n + 3, -1);
  for (std::size_t i = 0; i < n; ++i) {
    pairs[2 * i] = columns[i] = u[i];
    pairs[2 * i + 1] = columns[n + 3 + i] = v[i];
  }
  const std::array<void*, 2> arrays{u.data(), v.data()};
  const std::array fields{seam_separate(arrays.data(), SEAM_FLOAT64, n, 2),
                          seam_interleaved(pairs.data(), SEAM_FLOAT64, pairs.size(), 2),
                          seam_strided(columns.data(), SEAM_FLOAT64, columns.size(), 2, n + 3)};
  EXPECT_OK(seam_gs_prepare(gs, SEAM_FLOAT64, 2, 3, nullptr, nullptr, SEAM_APPLY));
  std::array<seam_ticket, 3> tickets{};
  for (const int k : {0, 1, 2}) EXPECT_OK(seam_gs_start(gs, fields[k], nullptr, &tickets[k]));
  for (int done = 0; done == 0;) ASSERT_EQ(seam_gs_progress(gs, tickets[1], &done), SEAM_SUCCESS);
  for (const int k : {1, 2, 0}) EXPECT_OK(seam_gs_finish(gs, tickets[k]));

  EXPECT_EQ(u, brute_force_sum(0));
  EXPECT_EQ(v, brute_force_sum(1));
  for (std::size_t i = 0; i < n; ++i) {
    EXPECT_EQ((std::array{pairs[2 * i], pairs[2 * i + 1], columns[i], columns[n + 3 + i]}),
              (std::array{u[i], v[i], u[i], v[i]}));
  }
  EXPECT_EQ(columns[n], -1);
  EXPECT_TRUE(failed_with(seam_gs_finish(gs, tickets[0]), SEAM_ERROR_INVALID_STATE, "finished"));

  seam_description description;
  seam_counters counters;
  EXPECT_OK(seam_gs_describe(gs, &description));
  EXPECT_OK(seam_gs_counters(gs, &counters));
  EXPECT_STREQ(description.route, "crystal");
  EXPECT_EQ(counters.calls, 3);
}

TEST_F(CInterface, TransposeAndMasks) {
  const auto flagged = sample_ids(world_rank(), true);
  seam_gs_free(&gs);
  EXPECT_OK(seam_gs_create(MPI_COMM_WORLD, flagged.data(), n, nullptr, &gs));
  const std::array<std::int64_t, 2> points{4, 9};
  const std::array<const std::int64_t*, 1> lists{points.data()};
  const std::size_t count = std::min(n, points.size());
  std::array<seam_mask*, 2> masks{};
  EXPECT_OK(seam_mask_create(gs, points.data(), count, &masks[0]));
  EXPECT_OK(seam_mask_create_by_component(gs, lists.data(), &count, 1, &masks[1]));
  auto expected = brute_force(true, true, 1.0, std::multiplies());
  if (n > 0) expected[4] = expected[9] = 0;
  for (seam_mask*& mask : masks) {
    auto u = sample_values<double>(n);
    const seam_apply how{SEAM_PRODUCT, 1, mask, nullptr, {}};
    seam_ticket ticket = 0;
    EXPECT_OK(seam_gs_start(gs, field_of(u), &how, &ticket));
    EXPECT_OK(seam_mask_free(&mask));
    EXPECT_OK(seam_gs_finish(gs, ticket));
    EXPECT_EQ(u, expected);
  }
}

TEST_F(CInterface, CompactVectors) {
  std::size_t owned = 0;
  std::size_t ghosts = 0;
  EXPECT_OK(seam_gs_owned_count(gs, &owned));
  EXPECT_OK(seam_gs_ghost_count(gs, &ghosts));
  const auto index = list(seam_gs_compact_index);
  const auto sums = brute_force_sum();
  for (const bool blocking : {true, false}) {
    seam_ticket ticket = 0;
    const auto finish = [&](seam_status started) { return started | seam_gs_finish(gs, ticket); };
    auto u = sample_values<double>(n);
    std::vector<double> gathered(owned + ghosts);
    std::vector<double> reduced(owned + ghosts);
    for (std::size_t i = 0; i < n; ++i) {
      if (index[i] >= 0) reduced[index[i]] += u[i];
    }
    const seam_field points = field_of(u);
    const seam_field a = field_of(gathered);
    const seam_field b = field_of(reduced);
    if (blocking) {
      EXPECT_OK(seam_gs_gather(gs, points, a, SEAM_SUM, nullptr));
      EXPECT_OK(seam_gs_scatter(gs, a, points, nullptr));
      EXPECT_OK(seam_gs_reduce_ghosts(gs, b, SEAM_SUM, nullptr));
      EXPECT_OK(seam_gs_update_ghosts(gs, b, nullptr));
    } else {
      EXPECT_OK(finish(seam_gs_start_gather(gs, points, a, SEAM_SUM, nullptr, &ticket)));
      EXPECT_OK(finish(seam_gs_start_scatter(gs, a, points, nullptr, &ticket)));
      EXPECT_OK(finish(seam_gs_start_reduce_ghosts(gs, b, SEAM_SUM, nullptr, &ticket)));
      EXPECT_OK(finish(seam_gs_start_update_ghosts(gs, b, nullptr, &ticket)));
    }
    EXPECT_EQ(u, sums);
    for (std::size_t i = 0; i < n; ++i) EXPECT_TRUE(ids[i] == 0 || reduced[index[i]] == sums[i]);
  }
}

TEST_F(CInterface, GathersOwnedPointsAndIgnoresFlags) {
  auto flagged = ids;
  EXPECT_OK(seam_unique(MPI_COMM_WORLD, flagged.data(), n, ""));
  seam_gs* owners = nullptr;
  EXPECT_OK(seam_gs_create(MPI_COMM_WORLD, flagged.data(), n, nullptr, &owners));
  auto u = sample_values<double>(n);
  std::vector<double> expected;
  for (std::size_t i = 0; i < n; ++i) {
    if (flagged[i] > 0) expected.push_back(u[i]);
  }
  std::vector<double> owned(expected.size());
  EXPECT_OK(seam_gs_prepare(owners, SEAM_FLOAT64, 1, 1, nullptr, nullptr, SEAM_GATHER_OWNED));
  EXPECT_OK(seam_gs_gather_owned(owners, field_of(u), field_of(owned), nullptr));
  EXPECT_EQ(owned, expected);

  seam_apply how{};
  EXPECT_OK(seam_apply_set_ignore_flags(&how, 1));
  EXPECT_OK(seam_gs_apply(owners, field_of(u), &how));
  EXPECT_EQ(u, brute_force_sum());
  EXPECT_TRUE(failed_with(seam_gs_gather_with(owners, field_of(u), field_of(owned), &how),
                          SEAM_ERROR_INVALID_ARGUMENT, "ignore_flags"));
  EXPECT_OK(seam_gs_free(&owners));
}

TEST_F(CInterface, Queries) {
  std::multiset<std::int64_t> all;
  for (int rank = 0; rank < world_size(); ++rank) {
    for (const std::int64_t id : sample_ids(rank, false)) all.insert(id);
  }
  all.erase(0);
  auto flagged = ids;
  EXPECT_OK(seam_unique(MPI_COMM_WORLD, flagged.data(), n, ""));
  std::vector<std::int64_t> copies;
  std::vector<std::int64_t> owners;
  std::vector<std::int64_t> shared;
  for (std::int64_t i = 0; i < std::ssize(ids); ++i) {
    copies.push_back(static_cast<std::int64_t>(all.count(ids[i])));
    if (flagged[i] > 0) owners.push_back(i);
    if (copies.back() > std::ranges::count(ids, ids[i])) shared.push_back(i);
  }
  EXPECT_EQ(list(seam_gs_multiplicity), copies);
  EXPECT_EQ(list(seam_gs_owned_points), owners);

  std::size_t count = 0;
  std::vector<std::int64_t> elements(n);
  EXPECT_OK(seam_gs_boundary_elements(gs, 1, elements.data(), n, &count));
  elements.resize(count);
  EXPECT_EQ(elements, shared);
  EXPECT_OK(seam_gs_size(gs, &count));
  EXPECT_EQ(count, n);
  std::uint64_t unique = 0;
  EXPECT_OK(seam_gs_global_unique_count(gs, &unique));
  EXPECT_EQ(unique, std::set(all.begin(), all.end()).size());
  std::array<seam_peer, 16> peers{};
  EXPECT_OK(seam_gs_peers(gs, peers.data(), peers.size(), &count));
  EXPECT_EQ(count, n == 0 ? 0 : world_size() - (world_size() > 2 ? 2 : 1));
  EXPECT_TRUE(n == 0 || failed_with(seam_gs_multiplicity(gs, copies.data(), 1, nullptr),
                                    SEAM_ERROR_INVALID_ARGUMENT, "room for 1"));
  EXPECT_EQ(seam_version(), version());
  EXPECT_OK(seam_require("backend=host"));
  EXPECT_TRUE(failed_with(seam_require("wings"), SEAM_ERROR_INVALID_OPTION, "backend=host"));
}

TEST_F(CInterface, ASetUpErrorOnOneRankReachesAll) {
  const bool last = world_rank() == world_size() - 1;
  const char* options = last ? "route=scenic" : nullptr;
  seam_gs* other = gs;
  seam_exchange* exchange = nullptr;
  EXPECT_TRUE(failed_with(seam_gs_create(MPI_COMM_WORLD, ids.data(), n, options, &other),
                          SEAM_ERROR_INVALID_OPTION, "scenic"));
  EXPECT_EQ(other, nullptr);
  EXPECT_TRUE(failed_with(seam_gs_create(MPI_COMM_WORLD, nullptr, last ? 1 : 0, nullptr, &other),
                          SEAM_ERROR_INVALID_ARGUMENT, "ids"));
  EXPECT_TRUE(failed_with(seam_unique(MPI_COMM_WORLD, nullptr, 0, options),
                          SEAM_ERROR_INVALID_OPTION, "scenic"));
  EXPECT_TRUE(
      failed_with(seam_exchange_create(MPI_COMM_WORLD, nullptr, 0, nullptr, 0, options, &exchange),
                  SEAM_ERROR_INVALID_OPTION, "scenic"));
}

// The Fortran tests cover the other kinds of rows, through these same functions.
TEST_F(CInterface, TakesATransformAndMultipliesFields) {
  const std::int64_t ids[] = {0, 0, 0};
  const double matrix[] = {1, 2, 0, 3};
  seam_gs* apart = nullptr;
  seam_transform_rows* rows = nullptr;
  seam_transform* transform = nullptr;
  EXPECT_OK(seam_gs_create(MPI_COMM_SELF, ids, 3, nullptr, &apart));
  EXPECT_OK(seam_transform_rows_create(0, &rows));
  EXPECT_OK(seam_transform_rows_interpolate_edge(rows, 0, 2, matrix, 2));
  EXPECT_TRUE(failed_with(seam_transform_rows_interpolate_edge(rows, 0, 2, nullptr, 2),
                          SEAM_ERROR_INVALID_ARGUMENT, "`matrix` is a null pointer"));
  EXPECT_OK(seam_transform_create(apart, rows, &transform));
  EXPECT_OK(seam_transform_rows_free(&rows));

  const std::vector<double> u{1, 10, 100};
  const seam_field field = field_of(u);
  seam_apply how{};
  EXPECT_OK(seam_apply_set_transform(&how, transform));
  EXPECT_OK(seam_gs_apply(apart, field, &how));
  EXPECT_EQ(u, (std::vector<double>{605, 10, 906}));
  EXPECT_OK(seam_apply_set_transform(&how, nullptr));
  EXPECT_OK(seam_gs_apply(apart, field, &how));
  how.reserved[0] = 1;
  EXPECT_TRUE(
      failed_with(seam_gs_apply(apart, field, &how), SEAM_ERROR_INVALID_ARGUMENT, "reserved"));

  double product = 0;
  EXPECT_OK(seam_gs_dot(apart, &field, &field, 1, seam_scalar(&product, SEAM_FLOAT64, 1), nullptr,
                        transform));
  EXPECT_EQ(product, 605 * 605 + 10 * 10 + 906 * 906);
  EXPECT_OK(seam_transform_free(&transform));
  EXPECT_OK(seam_gs_free(&apart));
}

TEST_F(CInterface, BadCallsLeaveTheHandleUsable) {
  auto u = sample_values<double>(n);
  const seam_apply how{17, 0, nullptr, nullptr, {}};
  EXPECT_TRUE(failed_with(seam_gs_apply(gs, field_of(u), &how), SEAM_ERROR_INVALID_ARGUMENT, "17"));
  const seam_apply littered{SEAM_SUM, 0, nullptr, nullptr, {0, 0, 0, 1}};
  EXPECT_TRUE(failed_with(seam_gs_apply(gs, field_of(u), &littered), SEAM_ERROR_INVALID_ARGUMENT,
                          "reserved"));
  EXPECT_TRUE(failed_with(seam_gs_apply(gs, seam_scalar(u.data(), -1, n), nullptr),
                          SEAM_ERROR_INVALID_ARGUMENT, "seam_type"));
  EXPECT_TRUE(
      failed_with(seam_gs_apply(nullptr, field_of(u), nullptr), SEAM_ERROR_INVALID_STATE, "freed"));
  EXPECT_TRUE(failed_with(seam_gs_start(gs, field_of(u), nullptr, nullptr),
                          SEAM_ERROR_INVALID_ARGUMENT, "ticket"));
  if (n > 0) {
    EXPECT_EQ(seam_gs_apply(gs, seam_scalar(u.data(), SEAM_FLOAT64, n - 1), nullptr),
              SEAM_ERROR_INVALID_ARGUMENT);
    EXPECT_EQ(seam_gs_apply(gs, seam_separate(nullptr, SEAM_FLOAT64, n, 20), nullptr),
              SEAM_ERROR_INVALID_ARGUMENT);
  }
  // Freeing finishes what is in flight.
  seam_ticket ticket = 0;
  EXPECT_OK(seam_gs_start(gs, field_of(u), nullptr, &ticket));
  EXPECT_OK(seam_gs_free(&gs));
  EXPECT_EQ(gs, nullptr);
  EXPECT_EQ(u, brute_force_sum());
}

TEST(CFree, ReportsAnOperationThatCannotBeFinished) {
  if (world_size() == 1) GTEST_SKIP() << "needs a rank to wait for";
  const std::int64_t id = 1;
  seam_gs* gs = nullptr;
  EXPECT_OK(
      seam_gs_create(MPI_COMM_WORLD, &id, 1, "route=pairwise,same_node=write,timeout=3", &gs));
  EXPECT_OK(seam_gs_prepare(gs, SEAM_FLOAT64, 1, 1, nullptr, nullptr, SEAM_APPLY));
  const std::vector<double> u{1};
  if (world_rank() == 0) {
    seam_ticket ticket = 0;
    EXPECT_OK(seam_gs_start(gs, field_of(u), nullptr, &ticket));
    EXPECT_EQ(seam_gs_free(&gs), SEAM_ERROR_TIMEOUT);
    EXPECT_EQ(gs, nullptr);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_OK(seam_gs_free(&gs));
}

TEST(CPairwise, AnIdleRankSkipsCallsAndTheOthersCompareTheirs) {
  if (world_size() < 3) GTEST_SKIP() << "needs two ranks beside the idle one";
  const std::int64_t id = world_rank() == 0 ? 0 : 1;
  seam_gs* gs = nullptr;
  EXPECT_OK(seam_gs_create(MPI_COMM_WORLD, &id, 1, "route=pairwise", &gs));
  std::vector<double> u{1, 2};
  const auto of_width = [&](int width) {
    return seam_interleaved(u.data(), SEAM_FLOAT64, 2, width);
  };
  if (id != 0) {
    EXPECT_TRUE(failed_with(seam_gs_apply(gs, of_width(1 + world_rank() % 2), nullptr),
                            SEAM_ERROR_MISMATCH, "first call"));
    seam_ticket ticket = 0;
    EXPECT_OK(seam_gs_start(gs, of_width(2), nullptr, &ticket));
    EXPECT_TRUE(failed_with(seam_gs_apply(gs, seam_scalar(&u[1], SEAM_FLOAT64, 1), nullptr),
                            SEAM_ERROR_INVALID_ARGUMENT, "in flight"));
    EXPECT_OK(seam_gs_finish(gs, ticket));
    EXPECT_EQ(u[1], 2 * (world_size() - 1));
  }
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_OK(seam_gs_free(&gs));
}

TEST(CExchange, AroundARing) {
  const int previous = (world_rank() + world_size() - 1) % world_size();
  const std::array<std::int64_t, 2> sent{2, 0};
  const std::array<std::int64_t, 2> received{1, 2};
  const seam_index_list to_next{(world_rank() + 1) % world_size(), sent.data(), 2};
  const seam_index_list from_previous{previous, received.data(), 2};
  seam_exchange* ring = nullptr;
  EXPECT_OK(seam_exchange_create(MPI_COMM_WORLD, &to_next, 1, &from_previous, 1, nullptr, &ring));
  int overlaps = 0;
  const seam_overlap count = [](void*, void* calls) { ++*static_cast<int*>(calls); };
  EXPECT_OK(seam_exchange_prepare(ring, SEAM_FLOAT64, 1, 1, count, &overlaps));
  seam_description description;
  EXPECT_OK(seam_exchange_describe(ring, &description));
  EXPECT_EQ(overlaps > 0, description.tuned != 0);

  const std::vector<double> from{10.0 * world_rank(), -1, 10.0 * world_rank() + 2};
  std::vector<double> to{5, 5, 5};
  EXPECT_OK(seam_exchange_apply(ring, field_of(from), field_of(to), SEAM_REPLACE, nullptr));
  EXPECT_EQ(to, (std::vector<double>{5, 10.0 * previous + 2, 10.0 * previous}));

  seam_ticket ticket = 0;
  EXPECT_OK(seam_exchange_post_receives(ring, SEAM_FLOAT64, 1, &ticket));
  EXPECT_OK(seam_exchange_send(ring, ticket, field_of(from), nullptr));
  EXPECT_OK(seam_exchange_progress(ring, ticket, nullptr));
  EXPECT_EQ(seam_exchange_finish(ring, ticket, field_of(to), SEAM_AVERAGE, nullptr),
            SEAM_ERROR_INVALID_ARGUMENT);
  EXPECT_OK(seam_exchange_finish(ring, ticket, field_of(to), SEAM_SUM, nullptr));
  EXPECT_EQ(to, (std::vector<double>{5, 20.0 * previous + 4, 20.0 * previous}));
  seam_counters counters;
  EXPECT_OK(seam_exchange_counters(ring, &counters));
  EXPECT_EQ(counters.calls, 2);
  EXPECT_OK(seam_exchange_free(&ring));
}

}  // namespace
}  // namespace seam::test
