// Finds equal ids in one array, in linear time and without sorting.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/lists.hpp"

namespace seam::detail {

constexpr std::uint64_t magnitude(std::int64_t id) noexcept {
  const auto bits = static_cast<std::uint64_t>(id);
  return id < 0 ? 0 - bits : bits;
}

struct FirstPoints {
  /// For each point, the first one with the same |id|. A point with id 0 is its own.
  std::vector<Index> of_point;
  /// The same for an |id| that occurs. It holds a table of up to 12 bytes a point, and needs the
  /// ids.
  std::function<Index(std::uint64_t)> of_id;
};

FirstPoints first_points(std::span<const std::int64_t> ids);

}  // namespace seam::detail
