// Pages are visited one after another, and each group is reduced during the visit to one of its
// own.
#pragma once

#include <vector>

#include "base/lists.hpp"
#include "kernels/gpu/pages.hpp"

namespace seam::detail::gpu {

/// By place in the order of visiting.
struct Visits {
  Lists<Index> groups;
  std::vector<Index> members;
};

// A group's place is that of its page in `order`.

/// Each group at the first of its pages.
std::vector<Index> first_places(const Lists<Index>& groups, const Pages& pages,
                                const std::vector<Index>& order);

/// Moves each group to those that share its memory sectors, since a GPU writes only so many sectors
/// a second, however full. Where neighbouring elements are turned alike, they are together already.
void follow_sectors(std::vector<Index>& places, const Lists<Index>& groups, const Pages& pages,
                    const std::vector<Index>& order);

Visits visits_at(const std::vector<Index>& places, const Lists<Index>& groups, const Pages& pages);

}  // namespace seam::detail::gpu
