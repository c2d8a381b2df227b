// Which boxes a lattice is cut into.
#pragma once

#include <seam/lattice/geometry.hpp>
#include <string>

namespace seam::detail::qcd {

using lattice::Coordinates;

inline constexpr const char* dimension_names[4] = {"x", "y", "z", "t"};

/// Such as "8x8x8x16".
std::string shape_text(const Coordinates& extents);

/// Fills in the zeros of `grid`. Throws if the extents and the ranks admit no grid.
Coordinates choose_grid(const Coordinates& extents, const Coordinates& grid, int ranks);

}  // namespace seam::detail::qcd
