// Finds equal ids in one array, in linear time and without sorting.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/lists.hpp"

namespace seam::detail {

constexpr std::uint64_t magnitude(std::int64_t id) noexcept {
  const auto bits = static_cast<std::uint64_t>(id);
  return id < 0 ? 0 - bits : bits;
}

/// For each point, the first one with the same |id|. A point with id 0 is its own.
std::vector<Index> first_points(std::span<const std::int64_t> ids);

}  // namespace seam::detail
