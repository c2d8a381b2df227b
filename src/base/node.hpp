// The ranks that share memory with this one.
#pragma once

#include <algorithm>
#include <vector>

namespace seam::detail {

class Communicator;

struct Node {
  std::vector<int> ranks;  ///< Ascending, this rank included. The first one names the node.

  [[nodiscard]] bool holds(int rank) const {
    return std::binary_search(ranks.begin(), ranks.end(), rank);
  }
};

/// Collective. A positive `ranks_per_node` splits each node into groups of that many.
Node find_node(const Communicator& comm, int ranks_per_node);

}  // namespace seam::detail
