// The readers. Each takes a whole file, and trusts no count or index in it.
#pragma once

#include <string_view>

#include "mesh/mesh.hpp"

namespace seam::mesh {

using Reader = Mesh (*)(std::string_view bytes);

/// How much of a file `recognise` looks at.
inline constexpr std::size_t signature_bytes = 4096;

/// Picks the reader from the start of a file, or refuses and says what the file seems to be.
Reader recognise(std::string_view start);

Mesh read_re2(std::string_view bytes);
Mesh read_nek_connectivity(std::string_view bytes);  ///< .ma2 and .co2
Mesh read_nmsh(std::string_view bytes);
Mesh read_gmsh(std::string_view bytes);

}  // namespace seam::mesh
