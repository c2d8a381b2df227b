// Compares discovery with an oracle that sees every rank's ids.
#include <gtest/gtest.h>

#include <functional>
#include <limits>
#include <map>
#include <random>
#include <seam/options.hpp>

#include "gather_scatter/topology.hpp"
#include "route/failures.hpp"
#include "support/world.hpp"

namespace seam::test {
namespace {

using namespace detail;
using Ids = std::vector<std::int64_t>;
using IdsOfRank = std::function<Ids(int rank)>;

Topology brute_force(const IdsOfRank& ids_of, const DiscoveryLimits& limits) {
  Topology expected;
  std::map<std::int64_t, std::vector<Sharer>> sharers_of;
  for (int rank = 0; rank < world_size(); ++rank) {
    for (const std::int64_t id : ids_of(rank)) {
      if (id == 0) continue;
      std::vector<Sharer>& sharers = sharers_of[std::abs(id)];
      if (sharers.empty() || sharers.back().rank != rank) sharers.push_back({rank, 0, 0});
      ++sharers.back().copies;
      if (id > 0) ++sharers.back().unflagged;
      expected.any_flagged |= id < 0;
      expected.any_hub |= std::ssize(sharers) > limits.max_sharers;
    }
  }
  expected.unique_ids = sharers_of.size();

  const Ids ids = ids_of(world_rank());
  expected.points = ids.size();
  std::map<std::int64_t, std::vector<Index>> points_of;
  for (Index point = 0; point < ids.size(); ++point) {
    expected.takes_part.push_back(ids[point] != 0);
    expected.flagged.push_back(ids[point] < 0);
    points_of[std::abs(ids[point])].push_back(point);
  }
  const auto add = [](auto& lists, const auto& items) {
    for (const auto& item : items) lists.items.push_back(item);
    lists.end_list();
  };
  for (Index point = 0; point < ids.size(); ++point) {
    const std::int64_t id = std::abs(ids[point]);
    const std::vector<Index>& points = points_of[id];
    if (id == 0 || points.front() != point) continue;
    std::vector<Sharer> sharers = sharers_of[id];
    if (sharers.size() == 1) {
      if (sharers[0].unflagged != points.size() || points.size() > limits.max_plain_members) {
        add(expected.irregular, points);
      } else if (points.size() > 1) {
        add(expected.plain, points);
      }
      continue;
    }
    SharedGroup group{.id = static_cast<std::uint64_t>(id)};
    std::vector<int> candidates;
    for (const Sharer& sharer : sharers) {
      group.copies += sharer.copies;
      group.unflagged += sharer.unflagged;
      if (sharer.unflagged > 0) candidates.push_back(sharer.rank);
    }
    if (!candidates.empty()) group.owner = candidates[group.id % candidates.size()];
    if (std::ssize(sharers) > limits.max_sharers) {
      group.hub = candidates.empty() ? sharers[group.id % sharers.size()].rank : group.owner;
      if (group.hub != world_rank()) sharers.clear();
    }
    add(expected.shared, points);
    add(expected.sharers, sharers);
    expected.shared_groups.push_back(group);
  }
  return expected;
}

std::map<std::string, std::vector<std::uint64_t>> as_numbers(const Topology& topology) {
  std::map<std::string, std::vector<std::uint64_t>> parts;
  const auto put = [&](const std::string& name, const auto& values) {
    parts[name].insert(parts[name].end(), values.begin(), values.end());
  };
  parts["totals"] = {topology.points, topology.unique_ids, topology.any_flagged, topology.any_hub};
  put("takes_part", topology.takes_part);
  put("flagged", topology.flagged);
  for (const auto& [name, lists] : {std::pair{"plain", &topology.plain},
                                    {"irregular", &topology.irregular},
                                    {"shared", &topology.shared}}) {
    put(name, lists->offsets);
    put(name, lists->items);
  }
  put("sharers", topology.sharers.offsets);
  for (const Sharer& sharer : topology.sharers.items) {
    put("sharers", std::array{static_cast<Index>(sharer.rank), sharer.copies, sharer.unflagged});
  }
  for (const SharedGroup& group : topology.shared_groups) {
    put("groups", std::array{group.id, group.copies, group.unflagged});
    put("groups", std::array{group.owner, group.hub});
  }
  return parts;
}

void expect_discovered(const IdsOfRank& ids_of) {
  const Communicator comm(MPI_COMM_WORLD);
  const DiscoveryLimits tight{.max_plain_members = 3, .max_sharers = 2, .batch_records = 150};
  for (const DiscoveryLimits& limits : {DiscoveryLimits{}, tight}) {
    EXPECT_EQ(as_numbers(discover(comm, ids_of(comm.rank()), limits)),
              as_numbers(brute_force(ids_of, limits)));
  }
}

// Ids `lowest + stride * k`, drawn from a range that overlaps the next ranks'. A tenth are 0.
IdsOfRank drawn_ids(std::size_t count, std::int64_t lowest, std::int64_t stride, bool flags) {
  return [=](int rank) {
    std::mt19937 random(static_cast<unsigned>(rank));
    Ids ids(rank == 2 ? 0 : count);
    for (std::int64_t& id : ids) {
      const std::size_t k = count / 4 * static_cast<std::size_t>(rank) + random() % count;
      id = random() % 10 == 0 ? 0 : lowest + stride * static_cast<std::int64_t>(k);
      if (flags && random() % 3 == 0) id = -id;
    }
    return ids;
  };
}

constexpr std::int64_t highest_id = std::numeric_limits<std::int64_t>::max();

TEST(Discovery, DenseIds) {
  expect_discovered(drawn_ids(1000, 1, 1, false));
  expect_discovered(drawn_ids(1000, highest_id, -1, true));
}

TEST(Discovery, SparseIds) {
  for (const std::int64_t stride : {3L, 64L, 1L << 32, 987'654'321'987'653L}) {
    expect_discovered(drawn_ids(511, 1, stride, stride % 2 != 0));
  }
}

TEST(Discovery, ClusteredIds) {
  expect_discovered([](int rank) {
    Ids ids = drawn_ids(1000, 1, 1, true)(rank);
    for (std::int64_t& id : ids) id += id / 100 * 1000;
    return ids;
  });
}

TEST(Discovery, NoIdsThatTakePart) {
  expect_discovered([](int) { return Ids{}; });
  expect_discovered([](int rank) { return Ids(static_cast<std::size_t>(rank) + 1, 0); });
}

TEST(Discovery, ExtremeIdsAndMultiplicities) {
  expect_discovered([](int rank) {
    Ids ids{highest_id, 1, -highest_id, -5, 0, 100 + rank, -200 - rank};
    ids.insert(ids.end(), 300, 7);
    ids.insert(ids.end(), 64, 300 + rank);
    ids.insert(ids.end(), 65, 400 + rank);
    return ids;
  });
}

TEST(Discovery, RefusesBadInputOnAllRanks) {
  const Communicator comm(MPI_COMM_WORLD);
  const bool is_bad = comm.rank() == comm.size() - 1;
  const Ids ids{1, is_bad ? -highest_id - 1 : 2};
  expect_error([&] { discover(comm, ids, {}); }, ErrorCode::invalid_argument,
               "point 1 has id -9223372036854775808");
  const std::span too_many(ids.data(), is_bad ? limits::points_per_rank + 1 : 1);
  expect_error([&] { discover(comm, too_many, {}); }, ErrorCode::limit_exceeded, "not 2147483648");
}

TEST(Discovery, AnAllocationFailureReachesAllRanks) {
  const Communicator comm(MPI_COMM_WORLD);
  const Ids ids = drawn_ids(24, 1, 100, true)(comm.rank() % 2);
  expect_allocation_failures_to_spread(
      [&] { discover(comm, ids, {.max_sharers = 2, .batch_records = 12}); }, comm.size() - 1);
}

}  // namespace
}  // namespace seam::test
