// What the hopping terms share, and the staggered and fifth ones. One kernel does the interior, the
// boundary or both, as its arguments say, so a site's sum has the same bits whichever launch
// computes it.
#pragma once

#include <seam/lattice/link_view.hpp>

#include "kernels/lattice/algebra.hpp"
#include "kernels/lattice/sites.hpp"

namespace seam::detail::qcd {

/// out = x + a * (a sum of hops).
struct XpayArguments {
  SpinorView out;
  SpinorView in;
  SpinorView x;
  Copies copies;  ///< Of `out`.
  bool has_x = false;
  bool dagger = false;
  double a = 1;

 protected:
  /// Unless `Fixed`, the precision is known at compile time and the loads do not branch on it.
  template <class Real, bool Fixed>
  SEAM_SITE_FUNCTION static SiteArray sites_of(const SpinorView& field, int parity, int slice) {
    SiteArray sites = field.sites(parity, slice);
    sites.precision = !Fixed                                 ? precision_of<Real>
                      : field.precision == Precision::fixed8 ? Precision::fixed8
                                                             : Precision::fixed16;
    return sites;
  }

  template <bool Fixed, class Real, int Reals>
  SEAM_SITE_FUNCTION void finish(const Real (&sum)[Reals], int parity, int slice, int index) const {
    Real result[Reals] = {};
    if (has_x) sites_of<Real, Fixed>(x, parity, slice).load(index, result);
    SEAM_UNROLL
    for (int k = 0; k < Reals; ++k) result[k] += static_cast<Real>(a) * sum[k];
    sites_of<Real, Fixed>(out, parity, slice).store(index, result);
  }
};

struct HopArguments : XpayArguments {
  Ghosts ghosts;  ///< Its box is set even when it has no zones.
  Region region;
  bool local_hops = true;  ///< Whether to add the hops that stay in the box.
  /// Where to add those that leave it. Without the local hops, `x` is `out`, and each dimension has
  /// a pass of its own, t first, which rounds as a launch of its own would.
  Dimensions ghost_hops = 0;
  int t_factor = 1;  ///< What the half spinors in the t zones still lack.

  [[nodiscard]] SEAM_SITE_FUNCTION int sites() const { return region.items(); }

 protected:
  struct Neighbour {
    bool wanted;
    bool remote;
    int index;  ///< In the field, or if `remote` in the ghost zone.
    int link;   ///< The same for the link, which going backward is the neighbour's.
    int start;  ///< The coordinate that the link leads from, not wrapped around the box.
  };

  struct HopSite : Site {
    Dimensions ghost_hops = 0;  ///< Of this pass.
    Dimensions later = 0;
  };

  SEAM_SITE_FUNCTION bool first_pass(int item, int parity, HopSite& site) const {
    if (!region.find(ghosts.box, parity, item, site)) return false;
    site.ghost_hops = ghost_hops;
    if (local_hops) return true;
    site.later = ghost_hops & region.near(ghosts.box, site);
    return next_pass(site);
  }

  SEAM_SITE_FUNCTION static bool next_pass(HopSite& site) {
    if (site.later == 0) return false;
    site.ghost_hops = site.later >= 8 ? 8 : site.later >= 4 ? 4 : site.later >= 2 ? 2 : 1;
    site.later -= site.ghost_hops;
    return true;
  }

  /// To index `site.x` by `mu` would move the site out of a GPU's registers.
  SEAM_SITE_FUNCTION static int coordinate(const Site& site, int mu) {
    return mu == 0 ? site.x[0] : mu == 1 ? site.x[1] : mu == 2 ? site.x[2] : site.x[3];
  }

  [[nodiscard]] SEAM_SITE_FUNCTION Neighbour neighbour(const HopSite& site, int mu,
                                                       int step) const {
    const Box& box = ghosts.box;
    const int extent = box.extents[mu];
    const int here = box.index(site);
    const int from = coordinate(site, mu);
    const int start = step > 0 ? from : from + step;
    int to = from + step;
    if (holds(box.partitioned, mu) && (to < 0 || to >= extent)) {
      return {holds(site.ghost_hops, mu), true,
              box.face_index(mu, to + (to < 0 ? ghosts.depth : -extent), site),
              step > 0 ? here : box.face_index(mu, from, site), start};
    }
    // Three steps can go twice round an extent of 2.
    for (int turn = 0; turn < (step == 1 || step == -1 ? 1 : 2); ++turn) {
      to += to < 0 ? extent : to >= extent ? -extent : 0;
    }
    Site next;
    SEAM_UNROLL
    for (int nu = 0; nu < 4; ++nu) next.x[nu] = nu == mu ? to : site.x[nu];
    const int there = box.index(next);
    return {local_hops, false, there, step > 0 ? here : there, start};
  }

  /// A link is read once for each parity and slice, by neighbouring blocks, and a spinor eight
  /// times, far apart. Streaming the links keeps them from pushing the spinors out of L2.
  template <class Real>
  SEAM_SITE_FUNCTION static void stream_link(Real (&link)[18], LinkForm form,
                                             const SiteArray& sites, int index) {
    fetch_link(link, form, sites, index, []<class Chunk>(const Chunk* chunk) {
#ifdef __CUDA_ARCH__
      using Bits = std::conditional_t<sizeof(Chunk) == 8, float2,
                                      std::conditional_t<sizeof(Real) == 8, double2, float4>>;
      return with_bits_of<Chunk>(__ldcs(reinterpret_cast<const Bits*>(chunk)));
#else
      return *chunk;
#endif
    });
  }

  /// Starts to load the words of a hop's link, in any form. A `Plain` one is known to be 18
  /// floating-point numbers.
  template <bool Plain = false, class Real>
  SEAM_SITE_FUNCTION static void fetch(Real (&link)[18], const LinkStorage& gauge, int mu, int step,
                                       int parity, const Neighbour& next) {
    const SiteArray sites = step < 0 && next.remote
                                ? gauge.behind[mu].sites(1 - parity)
                                : gauge.links.sites(step > 0 ? parity : 1 - parity, mu);
    stream_link(link, Plain ? LinkForm{} : gauge.form.in<Real>(), sites, next.link);
  }

  /// Makes a matrix of the words, and returns the factor that it still lacks.
  template <bool Plain = false, class Real>
  SEAM_SITE_FUNCTION static Real expand(Real (&link)[18], const LinkStorage& gauge, int mu,
                                        const Neighbour& next) {
    if (Plain) return 1;
    const Real factor = expand_link(link, gauge.form.in<Real>());
    if (gauge.form.numbers == 18) return factor;
    gauge.factors[mu].apply_phase(link, next.start, gauge.length);
    return factor * static_cast<Real>(gauge.factors[mu].scale);
  }
};

template <class Real, bool Fixed>
struct StaggeredHop : HopArguments {
  LinkStorage fat_links;
  LinkStorage long_links;

  SEAM_SITE_FUNCTION void operator()(int item, int copy) const {
    const int parity = copies.parity(copy);
    const int slice = copies.slice(copy);
    HopSite site;
    if (!first_pass(item, parity, site)) return;
    do {
      Real sum[6] = {};
      SEAM_NO_UNROLL
      for (int hop = 0; hop < 8; ++hop) {
        const LinkStorage& gauge = hop < 4 ? fat_links : long_links;
        add_hop<false>(sum, site, gauge, hop % 4, parity, slice);
        add_hop<true>(sum, site, gauge, hop % 4, parity, slice);
      }
      finish<Fixed>(sum, parity, slice, ghosts.box.index(site));
    } while (next_pass(site));
  }

 private:
  template <bool Forward>
  SEAM_SITE_FUNCTION void add_hop(Real (&sum)[6], const HopSite& site, const LinkStorage& gauge,
                                  int mu, int parity, int slice) const {
    if (!local_hops && !holds(site.ghost_hops, mu)) return;
    const Neighbour next = neighbour(site, mu, Forward ? gauge.length : -gauge.length);
    if (!next.wanted) return;
    Real link[18] = {};
    fetch(link, gauge, mu, Forward ? 1 : -1, parity, next);
    Real chi[6];
    if (next.remote) {
      ghosts.zone[mu][Forward].sites(1 - parity, slice).load(next.index, chi);
    } else {
      sites_of<Real, Fixed>(in, 1 - parity, slice).load(next.index, chi);
    }
    const Real weight = expand(link, gauge, mu, next);
    Real moved[6];
    multiply<!Forward>(moved, link, chi);
    add_vector(sum, Forward != dagger ? weight : -weight, false, moved);
  }
};

template <class Real, bool Fixed>
struct FifthHop : XpayArguments {
  int half_volume = 0;
  double mass = 0;

  [[nodiscard]] SEAM_SITE_FUNCTION int sites() const { return half_volume; }

  SEAM_SITE_FUNCTION void operator()(int index, int copy) const {
    const int parity = copies.parity(copy);
    const int slice = copies.slice(copy);
    Real sum[24] = {};
    for (int step = -1; step <= 1; step += 2) {
      const int next = (slice + step + copies.slices) % copies.slices;
      const Real weight = next == slice + step ? 1 : static_cast<Real>(-mass);
      const auto s = static_cast<Real>(dagger ? step : -step);
      Real psi[24];
      sites_of<Real, Fixed>(in, parity, next).load(index, psi);
      SEAM_UNROLL
      for (int k = 0; k < 24; ++k) sum[k] += weight * (psi[k] + s * psi[(k + 12) % 24]);
    }
    finish<Fixed>(sum, parity, slice, index);
  }
};

}  // namespace seam::detail::qcd
