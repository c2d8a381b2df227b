#include "mesh/grid.hpp"

#include <algorithm>
#include <random>

namespace seam::test {
namespace {

/// The nodes of [0, last], x running fastest.
std::vector<GridNode> nodes_up_to(GridNode last) {
  std::vector<GridNode> nodes;
  for (int z = 0; z <= last[2]; ++z) {
    for (int y = 0; y <= last[1]; ++y) {
      for (int x = 0; x <= last[0]; ++x) nodes.push_back({x, y, z});
    }
  }
  return nodes;
}

/// Where a cell's point `local` lies on a grid that is `scale` times finer.
GridNode inside(const std::array<GridNode, 8>& cell, GridNode local, int scale) {
  GridNode node{};
  for (int a = 0; a < 3; ++a) {
    node[a] = cell[0][a] * scale;
    for (int own = 0; own < 3; ++own) node[a] += local[own] * (cell[1 << own][a] - cell[0][a]);
  }
  return node;
}

}  // namespace

Grid::Grid(GridNode extents, std::array<bool, 3> periodic, unsigned seed)
    : extents(extents),
      periodic(periodic),
      place([](GridNode n) { return Point{1.0 * n[0], 1.0 * n[1], 1.0 * n[2]}; }) {
  std::mt19937 random(seed);
  for (const GridNode first :
       nodes_up_to({extents[0] - 1, extents[1] - 1, std::max(extents[2] - 1, 0)})) {
    std::array<int, 3> axes{0, 1, 2};
    if (seed != 0) std::shuffle(axes.begin(), axes.begin() + dimension(), random);
    const int mirrored = seed != 0 ? static_cast<int>(random() % 8) : 0;
    std::array<GridNode, 8>& cell = cells.emplace_back();
    for (int c = 0; c < 8; ++c) {
      cell[c] = first;
      for (int own = 0; own < dimension(); ++own) cell[c][axes[own]] += (c ^ mirrored) >> own & 1;
    }
  }
}

int Grid::number(GridNode node, bool joined) const {
  for (int a = 0; a < dimension(); ++a) {
    if (joined && periodic[a]) node[a] %= extents[a];
  }
  return 1 + node[0] + (extents[0] + 1) * (node[1] + (extents[1] + 1) * node[2]);
}

std::vector<GridNode> Grid::nodes() const { return nodes_up_to(extents); }

std::vector<GridNode> Grid::nodes_of(GridFace face) const {
  std::vector<GridNode> found;
  for (int c = 0; c < corners(); ++c) {
    if ((c >> face.face / 2 & 1) == face.face % 2) found.push_back(cells[face.element][c]);
  }
  return found;
}

std::vector<GridFace> Grid::wall(int axis, int side) const {
  std::vector<GridFace> faces;
  for (int e = 0; e < elements(); ++e) {
    for (int f = 0; f < 2 * dimension(); ++f) {
      const std::vector<GridNode> own = nodes_of({e, f});
      const auto on_wall = [&](GridNode node) { return node[axis] == side * extents[axis]; };
      if (std::all_of(own.begin(), own.end(), on_wall)) faces.push_back({e, f});
    }
  }
  return faces;
}

std::vector<std::array<GridFace, 2>> Grid::periodic_pairs() const {
  std::vector<std::array<GridFace, 2>> pairs;
  for (int axis = 0; axis < dimension(); ++axis) {
    if (!periodic[axis]) continue;
    const std::vector<GridFace> low = wall(axis, 0), high = wall(axis, 1);
    for (std::size_t k = 0; k < low.size(); ++k) {
      pairs.push_back({low[k], high[k]});
      pairs.push_back({high[k], low[k]});
    }
  }
  return pairs;
}

Grid Grid::refined(int factor) const {
  Grid fine({extents[0] * factor, extents[1] * factor, extents[2] * factor}, periodic);
  fine.cells.clear();
  for (const auto& cell : cells) {
    for (const GridNode at :
         nodes_up_to({factor - 1, factor - 1, dimension() == 3 ? factor - 1 : 0})) {
      std::array<GridNode, 8>& child = fine.cells.emplace_back();
      for (int c = 0; c < 8; ++c) {
        child[c] = inside(cell, {at[0] + (c & 1), at[1] + (c >> 1 & 1), at[2] + (c >> 2)}, factor);
      }
    }
  }
  return fine;
}

std::vector<std::int64_t> Grid::labels(int order) const {
  Grid fine = *this;
  for (int& extent : fine.extents) extent *= order;
  const std::vector<GridNode> points = nodes_up_to({order, order, dimension() == 3 ? order : 0});
  std::vector<std::int64_t> result;
  for (const auto& cell : cells) {
    for (const GridNode local : points)
      result.push_back(fine.number(inside(cell, local, order), true));
  }
  return result;
}

}  // namespace seam::test
