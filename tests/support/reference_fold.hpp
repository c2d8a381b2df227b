// The reductions as the manual defines them, written plainly and apart from the library's.
#pragma once

#include <cstdint>
#include <seam/field.hpp>
#include <seam/options.hpp>
#include <vector>

#include "support/placed_field.hpp"

namespace seam::test {

/// Reduces the values that each rank gives, the ranks in ascending order.
std::uint64_t reference_fold(Type type, Op op, Reduction reduction,
                             const std::vector<Bits>& by_rank);

/// Seeded values. Unless `exact`, they are badly scaled, so that the order of a sum shows in its
/// bits, and include NaN, infinities, signed zeros and subnormals. If `exact`, no order matters.
Bits random_values(Type type, std::size_t count, std::uint64_t seed, bool exact);

}  // namespace seam::test
