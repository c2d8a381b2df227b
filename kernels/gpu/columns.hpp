// Groups laid out for one thread each: the form for small fields and for ids with no structure.
#pragma once

#include <vector>

#include "base/lists.hpp"

namespace seam::detail::gpu {

/// The first two members, which every group has.
struct alignas(8) Head {
  Index first = 0;
  Index second = 0;
};

/// Groups come in slices. Member 2 + k of group g is `tails[t * slice + g % slice]`, where
/// t = `slice_rows[g / slice] + k`, until the slice's rows end or the entry is `none`.
struct Columns {
  static constexpr Index slice = 32;
  static constexpr Index none = 0xffffffff;

  std::vector<Head> heads;
  std::vector<Index> slice_rows{0};
  std::vector<Index> tails;
};

Columns plan_columns(const Lists<Index>& groups);

}  // namespace seam::detail::gpu
