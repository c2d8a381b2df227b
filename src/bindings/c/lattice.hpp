// The lattice handles of the C interface, and the conversions that its files share.
#pragma once

#include <seam/lattice.h>

#include <cstdint>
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

/// The seam_default_ functions put this in `internal[0]`. Zeros are valid in their structs but are
/// not the defaults: a seam_halo with only its depth set would silently exchange nothing.
inline constexpr std::uint64_t made_from_default = 0x5ea3'defa'0175'0001;

template <class Struct>
void require_from_default(const Struct& given, const char* maker) {
  if (given.internal[0] == made_from_default) return;
  detail::fail(ErrorCode::invalid_argument, "start from ", maker,
               "(), and then change the members that differ");
}

lattice::Precision to_precision(seam_precision precision);
/// `whose` begins the error message.
std::optional<lattice::Twist> to_twist(const seam_twist_factors& twist, const char* whose);
seam_spinor_view to_c(const lattice::SpinorView& view);

}  // namespace seam::c
