// Many short lists in two arrays (compressed sparse rows).
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace seam::detail {

/// A point of a field, or a word of a buffer.
using Index = std::uint32_t;

template <class T>
struct Lists {
  std::vector<Index> offsets{0};
  std::vector<T> items{};

  [[nodiscard]] std::size_t size() const noexcept { return offsets.size() - 1; }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }

  [[nodiscard]] std::span<const T> operator[](std::size_t list) const noexcept {
    return {items.data() + offsets[list], items.data() + offsets[list + 1]};
  }

  /// Ends a list with the items pushed since the last one ended.
  void end_list() { offsets.push_back(static_cast<Index>(items.size())); }
};

}  // namespace seam::detail
