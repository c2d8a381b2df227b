// Permutations, for the planners.
#pragma once

#include <vector>

#include "base/lists.hpp"

namespace seam::detail::gpu {

/// The place of each item in a permutation.
inline std::vector<Index> inverse(const std::vector<Index>& order) {
  std::vector<Index> place_of(order.size());
  for (Index place = 0; place < order.size(); ++place) place_of[order[place]] = place;
  return place_of;
}

}  // namespace seam::detail::gpu
