// The host's plan for plain fold rows: gather, scatter, and sums with flagged points.
//
// A pass goes through one field in address order, which is what a processor's prefetchers follow.
// Each row is taken apart into steps between a *near* point, where the pass is, and a *far* one,
// which it has met before and is probably cached. So a row's result builds up in its target.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/kernels.hpp"

namespace seam::detail::host {

/// The steps whose near points lie in one short range, by kind and in this order.
struct Stretch {
  static constexpr Index points = 128;

  enum Kind : std::uint8_t {
    pull,      ///< Near becomes far.
    push,      ///< Far becomes near.
    fold_in,   ///< Far is folded into near.
    fold_out,  ///< Near is folded into far.
    whole,     ///< A row that cannot be taken apart. It lists its two counts, and then its points.
    kinds
  };

  Index start = 0;
  std::array<Index, kinds> steps{};
  Index cold_blocks = 0;         ///< How many of `Pass::cold` it requests, for a later stretch.
  bool pulls_all = false;        ///< It pulls each of its points in turn, and lists no near ones.
  bool pushes_in_order = false;  ///< Its pushes have consecutive targets, and list only the first.
};

/// A target that was built up from `sources` values, for an average to divide.
struct Total {
  Index target = 0;
  Index sources = 0;
};

struct Pass {
  static constexpr Index block_points = 8;

  bool follows_targets = false;
  std::vector<Stretch> stretches;
  std::vector<std::uint8_t> near;  ///< From the stretch's start.
  std::vector<Index> far;
  /// The first point of each block of far points that the pass has not met lately.
  std::vector<Index> cold;
  std::vector<Total> totals;
};

/// For the `chosen` rows, which lead from one field to another unless they have `points_in_place`.
/// The pass then follows the targets if the rows only copy, and otherwise the sources.
Pass plan_pass(const FoldRows& rows, std::span<const Index> chosen);

}  // namespace seam::detail::host
