// The Wilson term without a branch between a site's first load and its last hop, so that the loads
// of several hops are in flight at once. A hop that leaves the box only picks other addresses.
#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/lattice/wilson.hpp"

namespace seam::detail::qcd {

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

struct UnrolledWilsonArguments : WilsonArguments {
  /// Whether the hops of `arguments` need none of the branches that these kernels lack.
  static bool can_do(const WilsonArguments& arguments) {
    const Precision precision = arguments.in.precision;
    bool can = arguments.local_hops && !arguments.twists_each_hop() &&
               precision != Precision::fixed8 &&
               arguments.gauge.form.fixed == (precision == Precision::fixed16);
    for (int mu = 0; mu < 4; ++mu) {
      const bool other_wire = arguments.ghosts.zone[mu][0].precision != precision;
      if (holds(arguments.ghosts.dimensions, mu) && other_wire) can = false;
      if (arguments.gauge.factors[mu].phase[1] != 0) can = false;
    }
    return can;
  }

  explicit UnrolledWilsonArguments(const WilsonArguments& arguments) : WilsonArguments(arguments) {
    for (int mu = 0; mu < 4; ++mu) {
      const LinkFactors& factors = gauge.factors[mu];
      for (int side = 0; side < 2; ++side) {
        const bool crosses = factors.crossings(side == 0 ? -1 : ghosts.box.extents[mu] - 1, 1) > 0;
        edge_scale[mu][side] = factors.scale * (crosses ? factors.phase[0] : 1);
        // A hop that is not wanted finds a spinor of zeros.
        if (!holds(ghost_hops, mu)) ghosts.zone[mu][side] = {{gauge.zeros, gauge.zeros}};
      }
    }
  }

  double edge_scale[4][2] = {};  ///< Of the links that cross the box's faces, backward first.
};

/// For links of `Numbers` numbers, and links, fields and ghost zones of one precision: fixed16 if
/// `Fixed`. Unless `Halo`, no dimension may be partitioned.
template <class Real, bool Fixed, int Numbers, bool Halo>
struct UnrolledWilsonHop : UnrolledWilsonArguments {
  static constexpr int resident_blocks = sizeof(Real) == 8 ? 3 : 4;

  SEAM_SITE_FUNCTION void operator()(int item, int copy) const {
    Place at;
    at.parity = copies.parity(copy);
    at.slice = copies.slice(copy);
    if (!region.find(ghosts.box, at.parity, item, at.site)) return;
    at.index = ghosts.box.index(at.site);
    Real sum[24] = {};
    Real links[8][18];
    add_hops_from<-fetched_ahead>(sum, links, at);
    combine<Fixed>(sum, at.parity, at.slice, at.index);
    if constexpr (Fixed) {
      store_fixed(sum, out.sites(at.parity, at.slice), at.index);
    } else {
      sites_of<Real, false>(out, at.parity, at.slice).store(at.index, sum);
    }
  }

 private:
  static constexpr LinkForm form{Numbers, Fixed};
  /// Fixed-point links are so short that one hop's would not keep the memory busy.
  static constexpr int fetched_ahead = Fixed ? 2 : 0;

  struct Place {
    Site site;
    int parity = 0;
    int slice = 0;
    int index = 0;
  };

  struct Next {
    bool on_face;  ///< The hop leaves the box, or wraps around it.
    bool outside;
    int wrapped;  ///< The neighbour's index if the box were periodic.
    int in_face;  ///< The index in a face.
  };

  template <int Mu, int Step>
  [[nodiscard]] SEAM_SITE_FUNCTION Next next_of(const Place& at) const {
    const Box& box = ghosts.box;
    int stride = (at.site.x[0] & 1) == (Step > 0 ? 1 : 0) ? 1 : 0;
    int span = box.extents[0] >> 1;
    SEAM_UNROLL
    for (int nu = 1; nu <= Mu; ++nu) {
      stride = span;
      span *= box.extents[nu];
    }
    const bool on_face = at.site.x[Mu] == (Step > 0 ? box.extents[Mu] - 1 : 0);
    return {on_face, Halo && (on_face & holds(box.partitioned, Mu)) != 0,
            at.index + Step * (stride - (on_face ? span : 0)), box.face_index(Mu, 0, at.site)};
  }

  SEAM_SITE_FUNCTION static SiteArray either(bool first, SiteArray one, SiteArray other) {
    return {first ? one.data : other.data, first ? one.stride : other.stride, 0,
            precision_of<Real>};
  }

  /// Hop 2 mu goes forward, and the next one backward.
  template <int Hop>
  SEAM_SITE_FUNCTION void add_hops_from(Real (&sum)[24], Real (&links)[8][18],
                                        const Place& at) const {
    if constexpr (constexpr int ahead = Hop + fetched_ahead; ahead < 8 && ahead % 2 == 0) {
      stream_link(links[ahead], form, gauge.links.sites(at.parity, ahead / 2), at.index);
    } else if constexpr (ahead < 8) {
      const Next next = next_of<ahead / 2, -1>(at);
      stream_link(links[ahead], form,
                  either(next.outside, gauge.behind[ahead / 2].sites(1 - at.parity),
                         gauge.links.sites(1 - at.parity, ahead / 2)),
                  next.outside ? next.in_face : next.wrapped);
    }
    if constexpr (Hop >= 0) add_hop<Hop / 2, Hop % 2 == 0 ? 1 : -1>(sum, links[Hop], at);
    if constexpr (Hop < 7) add_hops_from<Hop + 1>(sum, links, at);
  }

  template <int Mu, int Step>
  SEAM_SITE_FUNCTION void add_hop(Real (&sum)[24], Real (&link)[18], const Place& at) const {
    Next next = next_of<Mu, Step>(at);
    next.in_face = holds(ghost_hops, Mu) ? next.in_face : 0;
    const SiteArray own = in.sites(1 - at.parity, at.slice);
    const SiteArray zone = ghosts.zone[Mu][Step > 0].sites(1 - at.parity, at.slice);
    const int s = dagger ? Step : -Step;
    Real half[12];
    Real weight = 1;
    if constexpr (Fixed) {
      weight = project_fixed<Mu>(half, s, own, zone, next);
    } else {
      project_floating<Mu>(half, s, own, zone, next);
    }

    weight *= expand_link(link, form);
    if constexpr (Numbers != 18) {
      const auto inside = static_cast<Real>(gauge.factors[Mu].scale);
      const auto across = static_cast<Real>(edge_scale[Mu][Step > 0]);
      weight *= next.on_face ? across : inside;
    }
    Real moved[12];
    transport(moved, link, Step < 0, half);
    add_rebuilt<Mu>(sum, static_cast<Real>(s), weight, moved);
  }

  /// A ghost's half spinor is taken for the upper spins of a site whose lower ones are zero.
  template <int Mu>
  SEAM_SITE_FUNCTION void project_floating(Real (&half)[12], int s, SiteArray own,
                                           const SiteArray& zone, const Next& next) const {
    SiteArray lower = own;
    lower.data += times(12, own.stride) * sizeof(Real);
    if constexpr (Mu == 3) own.data = s > 0 ? own.data : lower.data;
    either(next.outside, zone, own).load(next.outside ? next.in_face : next.wrapped, half);
    if constexpr (Mu == 3) {
      const auto factor = static_cast<Real>(next.outside ? t_factor : 2);
      SEAM_UNROLL
      for (Real& value : half) value *= factor;
    } else {
      Real spins[12];
      either(next.outside, {gauge.zeros}, lower).load(next.outside ? 0 : next.wrapped, spins);
      add_lower_spins<Mu>(half, static_cast<Real>(s), spins);
    }
  }

  /// The same in integers, which halves the conversions. Returns the factor that `half` lacks.
  template <int Mu>
  SEAM_SITE_FUNCTION float project_fixed(float (&half)[12], int s, const SiteArray& own,
                                         const SiteArray& zone, const Next& next) const {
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
      pairs[2 * c] = chunk.pair[0];
      pairs[2 * c + 1] = chunk.pair[1];
    }
    const auto* own_norm =
        reinterpret_cast<const float*>(own.data + times(48, own.stride)) + next.wrapped;
    const auto* ghost_norm =
        reinterpret_cast<const float*>(zone.data + times(24, zone.stride)) + next.in_face;

    const int upper = Mu != 3 ? 1 : next.outside ? t_factor : 2;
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
      half[2 * k] = static_cast<float>(re);
      half[2 * k + 1] = static_cast<float>(im);
    }
    return *(next.outside ? ghost_norm : own_norm);
  }

  /// `SiteArray::store`, with one division in place of 24.
  SEAM_SITE_FUNCTION static void store_fixed(const float (&values)[24], const SiteArray& to,
                                             int index) {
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
    const auto rounded = [&](int k) {
      return with_bits_of<FixedPair>(values[k] * scale + 0x3p22F);
    };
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
};

}  // namespace seam::detail::qcd
