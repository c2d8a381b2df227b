// Rows that run in place, as groups whose members have roles: those of flagged ids, and long ones.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "kernels/gpu/tiles.hpp"
#include "kernels/kernels.hpp"

namespace seam::detail::gpu {

struct RowGroups {
  Lists<Index> groups;
  std::vector<Role> roles;  ///< Empty if all give and take.
  unsigned largest = 0;
};

/// For rows with `points_in_place`. Nothing if one is too long for a tile.
std::optional<RowGroups> as_groups(const FoldRows& rows);

/// The longest row decides how all are run. So where most points lie in short rows in place, this
/// returns those and the others apart.
std::optional<std::array<FoldRows, 2>> split_off_long_rows(const FoldRows& rows);

}  // namespace seam::detail::gpu
