#include "gather_scatter/topology.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <seam/options.hpp>

#include "gather_scatter/first_points.hpp"
#include "gather_scatter/point_array.hpp"
#include "gather_scatter/sharing.hpp"

namespace seam::detail {
namespace {

// Returns how many points take no part.
std::size_t read_signs(std::span<const std::int64_t> ids, Topology& topology) {
  if (ids.size() > limits::points_per_rank) {
    fail(ErrorCode::limit_exceeded, "a rank may have ", limits::points_per_rank, " points, not ",
         ids.size(), "; use more ranks");
  }
  topology.points = ids.size();
  topology.takes_part.assign(ids.size(), true);
  topology.flagged.assign(ids.size(), false);
  std::size_t absent = 0;
  for (std::size_t point = 0; point < ids.size(); ++point) {
    if (ids[point] > 0) continue;
    if (ids[point] == 0) {
      topology.takes_part[point] = false;
      ++absent;
    } else if (ids[point] == std::numeric_limits<std::int64_t>::min()) {
      fail(ErrorCode::invalid_argument, "point ", point, " has id ", ids[point],
           ", which has no positive counterpart; ids run from -(2^63 - 1) to 2^63 - 1");
    } else {
      topology.flagged[point] = true;
      topology.any_flagged = true;
    }
  }
  return absent;
}

// Sorts the points into the topology's three kinds of list, in three passes: tally each group,
// size the lists, fill them.
class GroupLister {
 public:
  GroupLister(std::span<const Index> first, std::span<const Index> shared_points,
              std::size_t max_plain_members, Topology& topology)
      : first_(first),
        shared_points_(shared_points),
        max_plain_members_(max_plain_members),
        lists_{&topology.plain, &topology.irregular, &topology.shared},
        tallies_(filled<Index>(first.size(), 0)) {
    for (const Index leader : first) ++tallies_[leader];
    for (std::size_t point = 0; topology.any_flagged && point < first.size(); ++point) {
      if (topology.flagged[point]) tallies_[first[point]] |= has_flag;
    }
  }

  /// Returns the number of groups, lone points included.
  std::size_t list() {
    std::array<std::size_t, kinds> groups{};
    std::array<Index, kinds> members{};
    for_each_point(
        [&](Index, Kind kind, Index size) {
          ++groups[kind];
          members[kind] += size;
        },
        [](Index) {});
    for (const Kind kind : {plain, irregular, shared}) {
      lists_[kind]->offsets = room_for<Index>(groups[kind] + 1);
      lists_[kind]->offsets.push_back(0);
      lists_[kind]->items = filled<Index>(members[kind], 0);
    }

    // A group's tally becomes the place of its next point, counted through the three lists.
    const std::array<Index, 3> starts{0, members[plain], members[plain] + members[irregular]};
    for_each_point(
        [&](Index point, Kind kind, Index size) {
          if (kind == lone) return;
          Lists<Index>& lists = *lists_[kind];
          const Index begin = lists.offsets.back();
          lists.offsets.push_back(begin + size);
          lists.items[begin] = point;
          tallies_[point] = starts[kind] + begin + 1;
        },
        [&](Index point) {
          const Index place = tallies_[first_[point]]++;
          const Kind kind = place < starts[irregular] ? plain
                            : place < starts[shared]  ? irregular
                                                      : shared;
          lists_[kind]->items[place - starts[kind]] = point;
        });
    return groups[plain] + groups[irregular] + groups[shared] + groups[lone];
  }

 private:
  enum Kind : std::size_t { plain, irregular, shared, lone, kinds };
  static constexpr Index has_flag = Index{1} << 31;

  template <class AtFirst, class AtLater>
  void for_each_point(AtFirst at_first, AtLater at_later) {
    auto next_shared = shared_points_.begin();
    for (Index point = 0; point < first_.size(); ++point) {
      const Index tally = tallies_[point];
      if (tally == 0) {
        at_later(point);
      } else if (next_shared != shared_points_.end() && *next_shared == point) {
        ++next_shared;
        at_first(point, shared, tally & ~has_flag);
      } else if (tally == 1) {
        at_first(point, lone, 1);
      } else if (tally < has_flag && tally <= max_plain_members_) {
        at_first(point, plain, tally);
      } else {
        at_first(point, irregular, tally & ~has_flag);
      }
    }
  }

  std::span<const Index> first_;
  std::span<const Index> shared_points_;
  std::size_t max_plain_members_;
  std::array<Lists<Index>*, 3> lists_;
  std::vector<Index> tallies_;  // At a group's first point: its size, and `has_flag`. Else 0.
};

}  // namespace

Topology discover(const Communicator& comm, std::span<const std::int64_t> ids,
                  const DiscoveryLimits& limits) {
  std::optional<Topology> topology;  // Even an empty one allocates.
  std::size_t absent = 0;
  std::vector<Index> first;
  // Checked on its own, so that no rank works for long before it hears of another's bad ids.
  comm.together([&] { absent = read_signs(ids, topology.emplace()); });

  Router router(comm);
  router.attempt([&] { first = first_points(ids); });
  std::vector<Index> shared_points;
  if (comm.size() > 1) shared_points = find_shared_points(router, ids, first, limits);

  std::uint64_t unique_ids = 0;
  router.attempt([&] {
    const std::size_t groups =
        GroupLister(first, shared_points, limits.max_plain_members, *topology).list();
    unique_ids = groups - absent - shared_points.size();
  });
  router.settle();
  first = std::vector<Index>();
  if (comm.size() > 1) unique_ids += find_sharers(router, ids, limits, *topology);

  std::array<std::uint64_t, 2> totals{unique_ids, topology->any_flagged ? 1U : 0U};
  comm.reduce(totals, MPI_SUM);
  topology->unique_ids = totals[0];
  topology->any_flagged = totals[1] != 0;
  return std::move(*topology);
}

}  // namespace seam::detail
