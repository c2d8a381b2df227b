// The gamma bases, and the changes between them.
#pragma once

#include <seam/lattice/spinor.hpp>

#include "kernels/lattice/fields.hpp"

namespace seam::detail::qcd {

void check_basis(lattice::Basis basis);
const char* basis_name(lattice::Basis basis);

SpinRotation spin_rotation(lattice::Basis from, lattice::Basis to);

}  // namespace seam::detail::qcd
