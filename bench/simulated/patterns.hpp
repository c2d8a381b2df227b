// Three patterns of ids on a periodic grid of ranks, each with its sums worked out from geometry.
#pragma once

#include <cstdint>
#include <vector>

namespace seam::simulated {

struct Problem {
  std::vector<std::int64_t> ids;
  std::vector<double> values;  ///< Small integers, so that sums are exact.
  std::vector<double> sums;
};

// `ranks` is a power of two.

/// 2 x 2 x 2 elements of order 7 a rank, which has 26 neighbours.
Problem fine_mesh(int rank, int ranks);

/// Two points shared with each rank within a distance of 4: up to 256 peers.
Problem coarse_grid(int rank, int ranks);

/// The fine mesh's points, with one id for each plane of them.
Problem planar_average(int rank, int ranks);

}  // namespace seam::simulated
