// Colour and spin algebra in the UKQCD basis. A colour vector is 6 reals, a link 18, a half
// spinor 12 and a spinor 24.
#pragma once

#include "kernels/lattice/sites.hpp"

namespace seam::detail::qcd {

/// to += factor * from, or factor * i * from.
template <class Real>
SEAM_SITE_FUNCTION void add_vector(Real* to, Real factor, bool times_i, const Real* from) {
  SEAM_UNROLL
  for (int k = 0; k < 6; k += 2) {
    to[k] += factor * (times_i ? -from[k + 1] : from[k]);
    to[k + 1] += factor * (times_i ? from[k] : from[k + 1]);
  }
}

/// to = U from, or U^+ from.
template <bool Adjoint, class Real>
SEAM_SITE_FUNCTION void multiply(Real* to, const Real (&link)[18], const Real* from) {
  SEAM_UNROLL
  for (int row = 0; row < 6; row += 2) {
    Real re = 0;
    Real im = 0;
    SEAM_UNROLL
    for (int column = 0; column < 6; column += 2) {
      const int at = Adjoint ? 3 * column + row : 3 * row + column;
      const Real link_im = Adjoint ? -link[at + 1] : link[at + 1];
      re += link[at] * from[column];
      re -= link_im * from[column + 1];
      im += link[at] * from[column + 1];
      im += link_im * from[column];
    }
    to[row] = re;
    to[row + 1] = im;
  }
}

/// The same for both spins of a half spinor.
template <class Real>
SEAM_SITE_FUNCTION void transport(Real (&to)[12], const Real (&link)[18], bool adjoint,
                                  const Real (&from)[12]) {
  if (adjoint) {
    multiply<true>(&to[0], link, &from[0]);
    multiply<true>(&to[6], link, &from[6]);
  } else {
    multiply<false>(&to[0], link, &from[0]);
    multiply<false>(&to[6], link, &from[6]);
  }
}

/// The one entry in an upper row of gamma_x, gamma_y or gamma_z: `sign` or `sign` * i.
struct GammaEntry {
  int column;
  int sign;
  bool imaginary;
};

SEAM_SITE_FUNCTION constexpr GammaEntry gamma_entry(int mu, int row) {
  return {mu == 2 ? 2 + row : 3 - row, mu != 0 && row == 1 ? -1 : 1, mu != 1};
}

/// Adds the upper two spins of s gamma_mu psi, which come from its lower two. Not for t.
template <int Mu, class Real>
SEAM_SITE_FUNCTION void add_lower_spins(Real (&half)[12], Real s, const Real* lower) {
  SEAM_UNROLL
  for (int row = 0; row < 2; ++row) {
    const GammaEntry g = gamma_entry(Mu, row);
    add_vector(&half[times(6, row)], g.sign > 0 ? s : -s, g.imaginary,
               &lower[times(6, g.column - 2)]);
  }
}

/// The two independent spins of (1 + s gamma_mu) psi. It rounds once, whatever the compiler fuses,
/// so a site gets the same bits from a ghost zone as from the field.
template <int Mu, class Real>
SEAM_SITE_FUNCTION void project(Real (&half)[12], Real s, const Real (&psi)[24]) {
  SEAM_UNROLL
  for (int k = 0; k < 12; ++k) half[k] = Mu == 3 ? 2 * (s > 0 ? psi[k] : psi[12 + k]) : psi[k];
  if constexpr (Mu != 3) add_lower_spins<Mu>(half, s, &psi[12]);
}

/// psi = a (psi + i b gamma_5 psi + c other). gamma_5 swaps the upper and the lower spins.
template <class Real>
SEAM_SITE_FUNCTION void twist(Real (&psi)[24], const Real (&other)[24], double a, double b,
                              double c) {
  Real sum[24];
  SEAM_UNROLL
  for (int k = 0; k < 24; ++k) sum[k] = psi[k] + static_cast<Real>(c) * other[k];
  SEAM_UNROLL
  for (int k = 0; k < 24; k += 6) {
    add_vector(&sum[k], static_cast<Real>(b), true, &psi[(k + 12) % 24]);
  }
  SEAM_UNROLL
  for (int k = 0; k < 24; ++k) psi[k] = static_cast<Real>(a) * sum[k];
}

/// Adds `weight` times the whole spinor that `project` made `half` from.
template <int Mu, class Real>
SEAM_SITE_FUNCTION void add_rebuilt(Real (&sum)[24], Real s, Real weight, const Real (&half)[12]) {
  SEAM_UNROLL
  for (int k = 0; k < 12; ++k) {
    if (Mu != 3 || s > 0) sum[k] += weight * half[k];
    if (Mu == 3 && s < 0) sum[12 + k] += weight * half[k];
  }
  if constexpr (Mu != 3) {
    SEAM_UNROLL
    for (int row = 0; row < 2; ++row) {
      const GammaEntry g = gamma_entry(Mu, row);
      const bool positive = (g.sign > 0) != g.imaginary;  // The entry's conjugate.
      add_vector(&sum[times(6, g.column)], (positive ? s : -s) * weight, g.imaginary,
                 &half[times(6, row)]);
    }
  }
}

}  // namespace seam::detail::qcd
