#include "lattice/grid.hpp"

#include <cstddef>
#include <optional>
#include <tuple>
#include <vector>

#include "base/fail.hpp"

namespace seam::detail::qcd {
namespace {

// So that indices into a box and its halo fit in an int.
constexpr double max_box_sites = 1 << 28;

std::vector<int> possible_splits(int extent, int given, int ranks, const char* name) {
  if (extent < 2 || extent % 2 != 0) {
    fail(ErrorCode::invalid_argument, "the extent in ", name, " is ", extent,
         ", but even-odd order needs it positive and even");
  }
  if (given < 0) fail(ErrorCode::invalid_argument, "the grid has ", given, " ranks in ", name);
  if (given > 0 && extent % given != 0) {
    fail(ErrorCode::invalid_argument, "the extent ", extent, " in ", name, " is not divisible by ",
         given, " ranks");
  }
  if (given > 0 && extent / given % 2 != 0) {
    fail(ErrorCode::invalid_argument, given, " ranks in ", name, " give the odd local extent ",
         extent / given, ", but even-odd order needs it even");
  }
  if (given > 0) return {given};
  std::vector<int> splits;
  for (int split = 1; split <= extent / 2 && split <= ranks; ++split) {
    if (extent / 2 % split == 0 && ranks % split == 0) splits.push_back(split);
  }
  return splits;
}

// First a box that can serve a halo of depth 3, then the least surface, then cuts across the slow
// dimensions, whose faces are contiguous.
auto grid_cost(const Coordinates& extents, const Coordinates& grid) {
  bool thin = false;
  double surface = 0;
  for (std::size_t mu = 0; mu < 4; ++mu) {
    if (grid[mu] == 1) continue;
    thin = thin || extents[mu] / grid[mu] < 4;
    surface += static_cast<double>(grid[mu]) / extents[mu];
  }
  return std::tuple(thin, static_cast<float>(surface), grid);
}

}  // namespace

std::string shape_text(const Coordinates& extents) {
  return concat(extents[0], "x", extents[1], "x", extents[2], "x", extents[3]);
}

Coordinates choose_grid(const Coordinates& extents, const Coordinates& grid, int ranks) {
  std::vector<int> splits[4];
  double sites = 1;
  for (std::size_t mu = 0; mu < 4; ++mu) {
    splits[mu] = possible_splits(extents[mu], grid[mu], ranks, dimension_names[mu]);
    sites *= extents[mu];
  }
  std::optional<Coordinates> best;
  for (const int x : splits[0]) {
    for (const int y : splits[1]) {
      for (const int z : splits[2]) {
        for (const int t : splits[3]) {
          if (static_cast<double>(x) * y * z * t != ranks) continue;
          const Coordinates candidate{x, y, z, t};
          if (!best || grid_cost(extents, candidate) < grid_cost(extents, *best)) best = candidate;
        }
      }
    }
  }
  if (!best) {
    fail(ErrorCode::invalid_argument, "no grid",
         grid == Coordinates{} ? "" : " of the form " + shape_text(grid), " cuts the ",
         shape_text(extents), " lattice into ", ranks, " equal boxes with even extents");
  }
  if (sites / ranks > max_box_sites) {
    fail(ErrorCode::limit_exceeded, "the ", shape_text(extents), " lattice on ", ranks,
         " ranks has more than 2^28 sites a rank");
  }
  return *best;
}

}  // namespace seam::detail::qcd
