#include "bench/simulated/patterns.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <set>

#include "base/hash.hpp"

namespace seam::simulated {
namespace {

using Triple = std::array<int, 3>;

// A rank's bits are dealt to the axes in turn, as recursive bisection would number them.
class RankGrid {
 public:
  explicit RankGrid(int ranks)
      : bits_(std::countr_zero(static_cast<unsigned>(ranks))), last_(place_of(ranks - 1)) {}

  [[nodiscard]] int extent(std::size_t axis) const { return last_[axis] + 1; }

  [[nodiscard]] Triple place_of(int rank) const {
    Triple place{};
    for (int bit = 0; bit < bits_; ++bit) place[axis_of(bit)] |= (rank >> bit & 1) << bit / 3;
    return place;
  }

  /// Places outside the grid wrap.
  [[nodiscard]] int rank_at(const Triple& place) const {
    int rank = 0;
    for (int bit = 0; bit < bits_; ++bit) rank |= (place[axis_of(bit)] >> bit / 3 & 1) << bit;
    return rank;
  }

 private:
  static std::size_t axis_of(int bit) { return static_cast<std::size_t>(bit % 3); }

  int bits_;
  Triple last_;
};

constexpr int order = 7;
constexpr int side_elements = 2;
constexpr int side_points = side_elements * order;  // Distinct ones.

double value_at(int rank, std::int64_t id) {
  return static_cast<double>(
      detail::hash_combine(static_cast<std::uint64_t>(rank), static_cast<std::uint64_t>(id)) >> 44);
}

void add_point(Problem& problem, int rank, std::int64_t id, double sum) {
  problem.ids.push_back(id);
  problem.values.push_back(value_at(rank, id));
  problem.sums.push_back(sum);
}

// Visits the coordinates of a rank's points, element by element.
template <class Visit>
void for_each_point(const RankGrid& grid, int rank, Visit visit) {
  const Triple place = grid.place_of(rank);
  for (int element = 0; element < 8; ++element) {
    for (int point = 0; point < 512; ++point) {
      Triple at{};
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const int local = (element >> axis & 1) * order + (point >> 3 * axis & 7);
        at[axis] = (place[axis] * side_points + local) % (grid.extent(axis) * side_points);
      }
      visit(at);
    }
  }
}

// Along one axis: the place of the rank of each element that has a point at `at`.
struct Holders {
  explicit Holders(int at)
      : places{at / side_points, at / side_points - (at % side_points == 0 ? 1 : 0)},
        count(at % order == 0 ? 2 : 1) {}

  [[nodiscard]] const int* begin() const { return places.data(); }
  [[nodiscard]] const int* end() const { return places.data() + count; }

  std::array<int, 2> places;
  int count;
};

}  // namespace

Problem fine_mesh(int rank, int ranks) {
  const RankGrid grid(ranks);
  const std::int64_t width = std::int64_t{side_points} * grid.extent(0);  // The longest side.
  Problem problem;
  for_each_point(grid, rank, [&](const Triple& at) {
    const std::int64_t id = 1 + at[0] + width * (at[1] + width * at[2]);
    double sum = 0;
    for (const int x : Holders(at[0])) {
      for (const int y : Holders(at[1])) {
        for (const int z : Holders(at[2])) sum += value_at(grid.rank_at({x, y, z}), id);
      }
    }
    add_point(problem, rank, id, sum);
  });
  return problem;
}

Problem coarse_grid(int rank, int ranks) {
  constexpr int reach = 4;
  const RankGrid grid(ranks);
  const Triple place = grid.place_of(rank);
  std::set<int> peers;
  for (int x = -reach; x <= reach; ++x) {
    for (int y = -reach; y <= reach; ++y) {
      for (int z = -reach; z <= reach; ++z) {
        if (x * x + y * y + z * z > reach * reach) continue;
        peers.insert(grid.rank_at({place[0] + x, place[1] + y, place[2] + z}));
      }
    }
  }
  peers.erase(rank);
  Problem problem;
  for (const int peer : peers) {
    const std::int64_t pair = std::int64_t{std::min(rank, peer)} * ranks + std::max(rank, peer);
    for (const std::int64_t id : {2 * pair, 2 * pair + 1}) {
      add_point(problem, rank, id, value_at(rank, id) + value_at(peer, id));
    }
  }
  return problem;
}

Problem planar_average(int rank, int ranks) {
  constexpr int copies = side_elements * side_elements * (order + 1) * (order + 1);
  const RankGrid grid(ranks);
  std::vector<double> sums(static_cast<std::size_t>(grid.extent(2)) * side_points, -1);
  Problem problem;
  for_each_point(grid, rank, [&](const Triple& at) {
    const std::int64_t id = 1 + at[2];
    double& sum = sums[static_cast<std::size_t>(at[2])];
    if (sum < 0) {
      sum = 0;
      for (int x = 0; x < grid.extent(0); ++x) {
        for (int y = 0; y < grid.extent(1); ++y) {
          for (const int z : Holders(at[2])) sum += copies * value_at(grid.rank_at({x, y, z}), id);
        }
      }
    }
    add_point(problem, rank, id, sum);
  });
  return problem;
}

}  // namespace seam::simulated
