#include "lattice/basis.hpp"

#include <numbers>

#include "base/fail.hpp"

namespace seam::detail::qcd {

using lattice::Basis;

namespace {

// In the order of `Basis`. Each is orthogonal once it is normalised.
constexpr int to_ukqcd[3][4][4] = {{{0, 1, 0, 1}, {-1, 0, -1, 0}, {0, 1, 0, -1}, {-1, 0, 1, 0}},
                                   {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}},
                                   {{-1, 0, 1, 0}, {0, -1, 0, 1}, {1, 0, 1, 0}, {0, 1, 0, 1}}};

}  // namespace

void check_basis(Basis basis) {
  if (basis < Basis::degrand_rossi || basis > Basis::chiral) {
    fail(ErrorCode::invalid_argument, "there is no basis ", static_cast<int>(basis));
  }
}

const char* basis_name(Basis basis) {
  constexpr const char* names[] = {"degrand_rossi", "ukqcd", "chiral"};
  return names[static_cast<int>(basis)];
}

SpinRotation spin_rotation(Basis from, Basis to) {
  check_basis(from);
  check_basis(to);
  SpinRotation rotation;
  if (from == to) return rotation;
  const auto& in = to_ukqcd[static_cast<int>(from)];
  const auto& out = to_ukqcd[static_cast<int>(to)];
  const double norm = from == Basis::ukqcd || to == Basis::ukqcd ? std::numbers::sqrt2 / 2 : 0.5;
  rotation.identity = false;
  for (int spin = 0; spin < 4; ++spin) {
    SpinRotation::Row& row = rotation.rows[spin];
    for (int column = 0; column < 4; ++column) {
      int entry = 0;
      for (int k = 0; k < 4; ++k) entry += out[k][spin] * in[k][column];
      if (entry == 0) continue;
      if (row.factor == 0) {
        row = {.factor = entry * norm, .first = column};
      } else {
        row.second = column;
        row.sign = (entry > 0) == (row.factor > 0) ? 1 : -1;
      }
    }
  }
  return rotation;
}

}  // namespace seam::detail::qcd
