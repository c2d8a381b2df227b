// The lattice handles of the C interface, and the conversions that its files share.
#pragma once

#include <seam/lattice.h>

#include <seam/lattice.hpp>

#include "bindings/c/tickets.hpp"

struct seam_lattice {
  seam::lattice::Lattice handle;
};

struct seam_spinor {
  seam::lattice::Spinor handle;
  seam::c::Tickets<seam::lattice::PendingHalo> in_flight{};
};

namespace seam::c {

lattice::Precision to_precision(seam_precision precision);
seam_spinor_view to_c(const lattice::SpinorView& view);

}  // namespace seam::c
