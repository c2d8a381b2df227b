// Finding the faces between elements in a list of groups, without knowing what an element is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/lists.hpp"

namespace seam::detail::host {

/// A rectangle of pairs at constant strides: each side is `origin + row * down + column * across`.
struct Sheet {
  /// Faces are square, and smaller ones cost more in loop overhead than they save in indices.
  static constexpr int least_columns = 4;

  struct Side {
    Index origin = 0;
    std::int16_t across = 0;
    std::int16_t down = 0;

    [[nodiscard]] std::int64_t at(int row, int column) const {
      return std::int64_t{origin} + std::int64_t{row} * down + std::int64_t{column} * across;
    }
  };

  Side first;
  Side second;
  std::uint16_t rows = 1;
  std::uint16_t columns = 1;
};

/// Every group is in one sheet, or is loose.
struct SheetSearch {
  std::vector<Sheet> sheets;
  std::vector<bool> loose;  ///< By group.
};

/// `groups` come in the order of their first points.
SheetSearch find_sheets(const Lists<Index>& groups);

}  // namespace seam::detail::host
