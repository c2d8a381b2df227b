// The tile planner sees a field as equal pages of points: the elements, where it can tell them
// from the groups alone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/lists.hpp"

namespace seam::detail::gpu {

class Pages {
 public:
  /// Shorter elements are taken several to a page, which keeps the tables per page small.
  static constexpr Index min_length = 64;
  /// The points of a hexahedron at order 15.
  static constexpr Index max_length = 4096;

  /// `length` is from 2 to `max_length`.
  Pages(std::size_t points, Index length)
      : count_(static_cast<Index>((points + length - 1) / length)),
        length_(length),
        reciprocal_(~std::uint64_t{0} / length + 1) {}

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] Index length() const { return length_; }

  /// `point / length()`. Planning does little else, so it multiplies instead.
  [[nodiscard]] Index of(Index point) const {
    const std::uint64_t low = (reciprocal_ & 0xffffffff) * point;
    return static_cast<Index>(((reciprocal_ >> 32) * point + (low >> 32)) >> 32);
  }

 private:
  Index count_;
  Index length_;
  std::uint64_t reciprocal_;
};

/// True if groups that follow one another have few members close together, as with random ids.
bool is_scattered(const Lists<Index>& groups);

/// Element interiors are in no group, so the element's length is the shortest period at which
/// the members leave the most offsets free. Without such a period, pages have a fixed length.
Pages find_pages(const Lists<Index>& groups, std::size_t points);

/// The pages, in an order that keeps those with common groups within `reach` points of each other
/// as far as it can, so that the cache still holds one when the other is visited.
std::vector<Index> visiting_order(const Lists<Index>& groups, const Pages& pages,
                                  std::size_t reach);

}  // namespace seam::detail::gpu
