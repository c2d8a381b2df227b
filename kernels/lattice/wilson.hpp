// The Wilson term for any formats and twists. unrolled_wilson.hpp has faster kernels for some.
#pragma once

#include "kernels/lattice/fixed_spinors.hpp"
#include "kernels/lattice/hops.hpp"

namespace seam::detail::qcd {

/// a (psi +- i b gamma_5 psi + c psi_other), with - for a doublet's second flavour.
struct TwistArguments {
  bool on = false;
  bool doublet = false;
  double a = 1;
  double b = 0;
  double c = 0;

  [[nodiscard]] SEAM_SITE_FUNCTION double b_of(int slice) const {
    return doublet && (slice & 1) != 0 ? -b : b;
  }
};

struct WilsonArguments : HopArguments {
  LinkStorage gauge;
  TwistArguments before;  ///< Of `in`. The ghost zones have it already.
  TwistArguments after;   ///< Of the sum of hops.
  TwistArguments of_x;

  /// If not, the twists need only the site's sum.
  [[nodiscard]] bool twists_each_hop() const { return before.on || after.doublet; }

 protected:
  template <bool Fixed, class Real>
  SEAM_SITE_FUNCTION static void load_twisted(Real (&psi)[24], const SpinorView& field,
                                              const TwistArguments& by, int parity, int slice,
                                              int index) {
    sites_of<Real, Fixed>(field, parity, slice).load(index, psi);
    if (!by.on) return;
    Real other[24] = {};
    if (by.doublet) sites_of<Real, Fixed>(field, parity, slice ^ 1).load(index, other);
    twist(psi, other, by.a, by.b_of(slice), by.c);
  }

  /// `parity` is that of the site which the hop starts from.
  template <class Real>
  SEAM_SITE_FUNCTION void load_ghost(Real (&half)[12], int mu, int step, int parity, int slice,
                                     int index) const {
    ghosts.zone[mu][step > 0].sites(1 - parity, slice).load(index, half);
    SEAM_UNROLL
    for (Real& value : half) value *= static_cast<Real>(mu == 3 ? t_factor : 1);
  }

  /// Adds a hop, given its link's words and its neighbour's half spinor.
  template <bool Plain = false, class Real>
  SEAM_SITE_FUNCTION void add_moved(Real (&sum)[24], Real (&link)[18], const Real (&half)[12],
                                    int mu, int step, const Neighbour& next) const {
    const auto s = static_cast<Real>(dagger ? step : -step);
    const Real weight = expand<Plain>(link, gauge, mu, next);
    Real moved[12];
    transport(moved, link, step < 0, half);
    if (mu == 0) return add_rebuilt<0>(sum, s, weight, moved);
    if (mu == 1) return add_rebuilt<1>(sum, s, weight, moved);
    if (mu == 2) return add_rebuilt<2>(sum, s, weight, moved);
    add_rebuilt<3>(sum, s, weight, moved);
  }

  /// Turns the sum of hops into the site's result.
  template <bool Fixed, class Real>
  SEAM_SITE_FUNCTION void combine(Real (&sum)[24], int parity, int slice, int index) const {
    if (after.on) twist(sum, {}, after.a, after.b_of(slice), 0);
    Real base[24] = {};
    if (has_x) load_twisted<Fixed>(base, x, of_x, parity, slice, index);
    SEAM_UNROLL
    for (int k = 0; k < 24; ++k) sum[k] = multiply_add(static_cast<Real>(a), sum[k], base[k]);
  }
};

/// Its loops are not unrolled, because each hop branches on the formats. Eight copies of those
/// branches would take long to compile and would not overlap their loads either. `Twisting`
/// is `twists_each_hop()`, which takes too many registers to be a branch.
template <class Real, bool Fixed, bool Twisting>
struct GeneralWilsonHop : WilsonArguments {
  static constexpr int resident_blocks = (sizeof(Real) == 8 ? 3 : 5) - (Twisting ? 1 : 0);

  SEAM_SITE_FUNCTION void operator()(int item, int copy) const {
    const int parity = copies.parity(copy);
    const int slice = copies.slice(copy);
    HopSite site;
    if (!first_pass(item, parity, site)) return;
    do {
      Real sum[24] = {};
      SEAM_NO_UNROLL
      for (int other = Twisting && after.doublet ? 1 : 0; other >= 0; --other) {
        SEAM_NO_UNROLL
        for (int hop = 0; hop < 8; ++hop) {
          add_hop(sum, site, hop / 2, hop % 2 == 0 ? 1 : -1, parity, slice ^ other);
        }
        if (other == 0) break;
        // Becomes a c times itself in the final twist, so both flavours can share one sum.
        const double b = after.b_of(slice);
        twist(sum, {}, after.c / (1 + b * b), -b, 0);
      }
      const int index = ghosts.box.index(site);
      combine<Fixed>(sum, parity, slice, index);
      sites_of<Real, Fixed>(out, parity, slice).store(index, sum);
    } while (next_pass(site));
  }

 protected:
  template <bool Plain = false>
  SEAM_SITE_FUNCTION void add_hop(Real (&sum)[24], const HopSite& site, int mu, int step,
                                  int parity, int slice) const {
    if (!local_hops && !holds(site.ghost_hops, mu)) return;
    const Neighbour next = neighbour(site, mu, step);
    if (!next.wanted) return;
    Real link[18] = {};
    fetch<Plain>(link, gauge, mu, step, parity, next);

    Real half[12];
    if (next.remote) {
      load_ghost(half, mu, step, parity, slice, next.index);
    } else {
      const auto s = static_cast<Real>(dagger ? step : -step);
      load_projected(half, mu, s, 1 - parity, slice, next.index);
    }
    add_moved<Plain>(sum, link, half, mu, step, next);
  }

 private:
  SEAM_SITE_FUNCTION void load_projected(Real (&half)[12], int mu, Real s, int parity, int slice,
                                         int index) const {
    if (mu == 3 && !Fixed && !Twisting) {
      // The t projector only selects two spins, so the other two need not be read.
      SiteArray sites = sites_of<Real, Fixed>(in, parity, slice);
      if (s < 0) sites.data += times(12, sites.stride) * sizeof(Real);
      sites.load(index, half);
      SEAM_UNROLL
      for (Real& value : half) value *= 2;
      return;
    }
    if constexpr (Fixed) {
      if (mu != 3 && !(Twisting && before.on))
        return project_scaling(half, mu, s, in.sites(parity, slice), index);
    }
    Real psi[24];
    load_twisted<Fixed>(psi, in, Twisting ? before : TwistArguments{}, parity, slice, index);
    if (mu == 0) return project<0>(half, s, psi);
    if (mu == 1) return project<1>(half, s, psi);
    if (mu == 2) return project<2>(half, s, psi);
    project<3>(half, s, psi);
  }
};

/// The same bits for fixed-point spinors on links of 18 floats, which no `UnrolledWilsonHop` takes.
/// With the links' form known, so few branches are left that unrolling pays.
struct MixedWilsonHop : GeneralWilsonHop<float, true, false> {
  static constexpr int resident_blocks = 5;

  static bool suits(const WilsonArguments& arguments) {
    const Precision precision = arguments.in.precision;
    return arguments.local_hops && !arguments.twists_each_hop() &&
           (precision == Precision::fixed16 || precision == Precision::fixed8) &&
           arguments.gauge.form.numbers == 18 && !arguments.gauge.form.fixed;
  }

  SEAM_SITE_FUNCTION void operator()(int item, int copy) const {
    const int parity = copies.parity(copy);
    const int slice = copies.slice(copy);
    HopSite site;
    if (!first_pass(item, parity, site)) return;
    float sum[24] = {};
    SEAM_UNROLL
    for (int hop = 0; hop < 8; ++hop)
      add_hop<true>(sum, site, hop / 2, hop % 2 == 0 ? 1 : -1, parity, slice);
    const int index = ghosts.box.index(site);
    combine<true>(sum, parity, slice, index);
    sites_of<float, true>(out, parity, slice).store(index, sum);
  }
};

/// Only the ghost hops, added to `out` with the bits of `GeneralWilsonHop`. Each thread goes
/// straight to its own site's next face, so a warp waits for memory once for all of them. Not for a
/// doublet.
template <class Real, bool Fixed>
struct WilsonBoundary : WilsonArguments {
  static constexpr int resident_blocks = sizeof(Real) == 8 ? 3 : 4;

  SEAM_SITE_FUNCTION void operator()(int item, int copy) const {
    const int parity = copies.parity(copy);
    const int slice = copies.slice(copy);
    HopSite site;
    if (!first_pass(item, parity, site)) return;
    const int index = ghosts.box.index(site);
    const SiteArray sites = sites_of<Real, Fixed>(out, parity, slice);
    Real result[24];
    sites.load(index, result);
    for (bool more = true; more;) {
      add_ghost_hop(result, site, index, parity, slice);
      more = next_pass(site);
      if (Fixed || !more) sites.store(index, result);
      if (Fixed && more) sites.load(index, result);  // Rounded, as between launches.
    }
  }

 private:
  SEAM_SITE_FUNCTION void add_ghost_hop(Real (&result)[24], const HopSite& site, int index,
                                        int parity, int slice) const {
    const int mu = site.ghost_hops == 8 ? 3 : static_cast<int>(site.ghost_hops >> 1);
    const int from = coordinate(site, mu);
    const int step = from == 0 ? -1 : 1;  // Extents are even, so a site is not on both faces.
    const int in_face = ghosts.box.face_index(mu, 0, site);
    const Neighbour next{true, true, in_face, step > 0 ? index : in_face, step > 0 ? from : -1};
    Real link[18] = {};
    fetch(link, gauge, mu, step, parity, next);
    Real half[12];
    load_ghost(half, mu, step, parity, slice, in_face);
    Real sum[24] = {};
    add_moved(sum, link, half, mu, step, next);
    if (after.on) twist(sum, {}, after.a, after.b, 0);
    SEAM_UNROLL
    for (int k = 0; k < 24; ++k) result[k] = multiply_add(static_cast<Real>(a), sum[k], result[k]);
  }
};

template <class Real, bool Fixed>
using WilsonHop = GeneralWilsonHop<Real, Fixed, false>;
template <class Real, bool Fixed>
using TwistingWilsonHop = GeneralWilsonHop<Real, Fixed, true>;

}  // namespace seam::detail::qcd
