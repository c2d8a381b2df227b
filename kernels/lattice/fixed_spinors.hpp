// Wilson spinors in fixed point, read and written with as few conversions and divisions as will do.
#pragma once

#include <cmath>
#include <cstdint>
#include <seam/lattice/link_view.hpp>

#include "kernels/lattice/algebra.hpp"

namespace seam::detail::qcd {

/// Where a hop leads.
struct NextSite {
  bool on_face;  ///< The hop leaves the box, or wraps around it.
  bool outside;
  int wrapped;  ///< The neighbour's index if the box were periodic.
  int in_face;  ///< The index in a face.
};

/// Returns the norm that the numbers lack.
template <class Integer>
SEAM_SITE_FUNCTION float load_unscaled(float (&numbers)[24], const SiteArray& sites, int index) {
  struct alignas(8 * sizeof(Integer)) Chunk {
    Integer number[8];
  };
  SEAM_UNROLL
  for (int c = 0; c < 3; ++c) {
    const Chunk chunk =
        (reinterpret_cast<const Chunk*>(sites.data) + times(c, sites.stride))[index];
    SEAM_UNROLL
    for (int j = 0; j < 8; ++j) numbers[8 * c + j] = chunk.number[j];
  }
  return reinterpret_cast<const float*>(sites.data +
                                        times(24, sites.stride) * sizeof(Integer))[index];
}

/// `project` in x, y or z. A GPU scales the upper spins and adds the lower ones in one rounding.
/// That is spelled out, because results must keep their bits whatever a compiler would fuse.
SEAM_SITE_FUNCTION void project_scaling(float (&half)[12], int mu, float s, const SiteArray& sites,
                                        int index) {
  float psi[24];
  const float norm = sites.precision == Precision::fixed8
                         ? load_unscaled<std::int8_t>(psi, sites, index)
                         : load_unscaled<std::int16_t>(psi, sites, index);
  SEAM_UNROLL
  for (int k = 0; k < 12; ++k) {
    half[k] = 0;
    psi[12 + k] *= norm;
  }
  if (mu == 0) add_lower_spins<0>(half, s, &psi[12]);
  if (mu == 1) add_lower_spins<1>(half, s, &psi[12]);
  if (mu == 2) add_lower_spins<2>(half, s, &psi[12]);
  SEAM_UNROLL
  for (int k = 0; k < 12; ++k) half[k] = multiply_add(norm, psi[k], half[k]);
}

/// Two int16, the first in the low half.
using FixedPair = std::uint32_t;

/// sum + first * pair[0] + second * pair[1], for factors that fit a byte.
SEAM_SITE_FUNCTION int add_pair(int sum, int first, int second, FixedPair pair) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 610
  return __dp2a_lo(static_cast<int>(pair), (first & 0xff) | (second & 0xff) << 8, sum);
#else
  return sum + first * static_cast<std::int16_t>(pair & 0xffff) +
         second * static_cast<std::int16_t>(pair >> 16);
#endif
}

template <int Pairs>
struct alignas(4 * Pairs) FixedChunk {
  FixedPair pair[Pairs];
};

/// Projects the neighbour in integers, which halves the conversions, or takes the ghost in its
/// place. Returns the factor that `half` lacks.
template <int Mu, bool Halo>
SEAM_SITE_FUNCTION float project_fixed(float (&half)[12], int s, const SiteArray& own,
                                       const SiteArray& zone, const NextSite& next) {
  // A site is three chunks of four pairs, and a ghost three of two.
  const auto* site = reinterpret_cast<const FixedChunk<4>*>(own.data) + next.wrapped;
  const auto* ghost = reinterpret_cast<const FixedChunk<2>*>(zone.data) + next.in_face;
  FixedPair pairs[12];
  SEAM_UNROLL
  for (int c = 0; c < 3; ++c) {
    const FixedChunk<4> chunk = site[std::ptrdiff_t{c} * own.stride];
    SEAM_UNROLL
    for (int j = 0; j < 4; ++j) pairs[4 * c + j] = chunk.pair[j];
  }
  // The compiler drops what this overwrites, and for t the lower spins.
  SEAM_UNROLL
  for (int c = 0; (Halo || Mu == 3) && c < 3; ++c) {
    const int sixth = Mu == 3 && s < 0 ? c + 3 : c;
    const auto* local =
        reinterpret_cast<const FixedChunk<2>*>(site + std::ptrdiff_t{sixth >> 1} * own.stride) +
        (sixth & 1);
    const auto* remote = ghost + std::ptrdiff_t{c} * zone.stride;
    const FixedChunk<2> chunk = *(next.outside ? remote : local);
    pairs[times(2, c)] = chunk.pair[0];
    pairs[2 * c + 1] = chunk.pair[1];
  }
  const auto* own_norm =
      reinterpret_cast<const float*>(own.data + times(48, own.stride)) + next.wrapped;
  const auto* ghost_norm =
      reinterpret_cast<const float*>(zone.data + times(24, zone.stride)) + next.in_face;

  const int upper = Mu == 3 && !next.outside ? 2 : 1;
  SEAM_UNROLL
  for (int k = 0; k < 6; ++k) {
    int re = add_pair(0, upper, 0, pairs[k]);
    int im = add_pair(0, 0, upper, pairs[k]);
    if constexpr (Mu != 3) {
      const GammaEntry g = gamma_entry(Mu, k / 3);
      const int factor = next.outside ? 0 : g.sign * s;
      const FixedPair lower = pairs[3 * g.column + k % 3];
      re = g.imaginary ? add_pair(re, 0, -factor, lower) : add_pair(re, factor, 0, lower);
      im = g.imaginary ? add_pair(im, factor, 0, lower) : add_pair(im, 0, factor, lower);
    }
    half[times(2, k)] = static_cast<float>(re);
    half[2 * k + 1] = static_cast<float>(im);
  }
  return *(next.outside ? ghost_norm : own_norm);
}

/// `SiteArray::store`, with one division in place of 24.
SEAM_SITE_FUNCTION void store_fixed(const float (&values)[24], const SiteArray& to, int index) {
  float largest = 0;
  float nan_if_any = 0;
  SEAM_UNROLL
  for (const float value : values) {
    largest = fmaxf(largest, fabsf(value));
    nan_if_any += 0 * value;
  }
  const float bound = fmaxf(largest, 1e-34F);  // Its reciprocal below must stay finite.
  reinterpret_cast<float*>(to.data + times(48, to.stride))[index] =
      (largest > 0 ? bound * (1.0F / 32767) : 0) + nan_if_any;

  // Adding 3 x 2^22 rounds to the nearest integer, and leaves that in the low bits.
  const float scale = 32767 / bound;
  const auto rounded = [&](int k) { return with_bits_of<FixedPair>(values[k] * scale + 0x3p22F); };
  SEAM_UNROLL
  for (int c = 0; c < 3; ++c) {
    FixedChunk<4> chunk;
    SEAM_UNROLL
    for (int j = 0; j < 4; ++j) {
      chunk.pair[j] = (rounded(8 * c + 2 * j) & 0xffff) | rounded(8 * c + 2 * j + 1) << 16;
    }
    (reinterpret_cast<FixedChunk<4>*>(to.data) + times(c, to.stride))[index] = chunk;
  }
}

}  // namespace seam::detail::qcd
