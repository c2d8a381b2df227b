// The compact vector: one entry for each group that this rank owns, then one for each ghost.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "gather_scatter/topology.hpp"

namespace seam::detail {

struct Ownership {
  static constexpr Index none = 0xffffffff;

  std::vector<Index> owned_points;  ///< Ascending.
  std::vector<Index> entry;         ///< By point: its group's entry, or `none`.
  std::size_t ghosts = 0;           ///< In the order of their first points.
};

Ownership find_ownership(const Topology& topology, int rank);

/// By point: the size of its group over all ranks.
std::vector<std::int64_t> find_multiplicity(const Topology& topology);

}  // namespace seam::detail
