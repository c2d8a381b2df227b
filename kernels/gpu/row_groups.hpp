// Rows that run in place, as groups whose members have roles: those of flagged ids, and long ones.
#pragma once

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

}  // namespace seam::detail::gpu
