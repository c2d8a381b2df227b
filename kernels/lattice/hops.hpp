// The hopping terms. One kernel does the interior, the boundary or both, as its arguments say, so
// a site's sum has the same bits whichever launch computes it.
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
#ifdef __CUDA_ARCH__
    // Or all eight neighbours' addresses would be worked out ahead, and held in registers.
    asm volatile("" : "+r"(site.x[0]), "+r"(site.x[1]), "+r"(site.x[2]), "+r"(site.x[3]));
#endif
    return true;
  }

  template <int Mu>
  [[nodiscard]] SEAM_SITE_FUNCTION Neighbour neighbour(HopSite site, int step) const {
    const Box& box = ghosts.box;
    const int extent = box.extents[Mu];
    const int here = box.index(site);
    int& position = site.x[Mu];
    position += step;
    if (holds(box.partitioned, Mu) && (position < 0 || position >= extent)) {
      return {holds(site.ghost_hops, Mu), true, ghosts.index(Mu, site),
              step > 0 ? here : box.face_index(Mu, position - step, site)};
    }
    // Three steps can go twice round an extent of 2.
    for (int turn = 0; turn < (step == 1 || step == -1 ? 1 : 2); ++turn) {
      position += position < 0 ? extent : position >= extent ? -extent : 0;
    }
    const int there = box.index(site);
    return {local_hops, false, there, step > 0 ? here : there};
  }

  /// Starts to load the words of a hop's link.
  template <class Real>
  SEAM_SITE_FUNCTION void fetch(Real (&link)[18], const LinkStorage& gauge, LinkForm form, int mu,
                                int step, int parity, const Neighbour& next) const {
    const SiteArray sites = step > 0      ? gauge.links.sites(parity, mu)
                            : next.remote ? gauge.behind[mu].sites(1 - parity)
                                          : gauge.links.sites(1 - parity, mu);
#ifdef __CUDA_ARCH__
    // With one parity and slice, a link is read once and a spinor eight times. Streaming the links
    // keeps them from pushing the spinors out of L2.
    if (copies.count() == 1) {
      fetch_link(link, form, sites, next.link, []<class Chunk>(const Chunk* chunk) {
        using Bits = std::conditional_t<sizeof(Chunk) == 8, float2,
                                        std::conditional_t<sizeof(Real) == 8, double2, float4>>;
        return with_bits_of<Chunk>(__ldcs(reinterpret_cast<const Bits*>(chunk)));
      });
      return;
    }
#endif
    fetch_link(link, form, sites, next.link, [](const auto* chunk) { return *chunk; });
  }

  /// Makes a matrix of the words, and returns the factor that it still lacks.
  template <int Mu, class Real>
  SEAM_SITE_FUNCTION static Real expand(Real (&link)[18], const LinkStorage& gauge, LinkForm form,
                                        const Site& site, int step) {
    const Real factor = expand_link(link, form);
    if (form.numbers == 18) return factor;
    gauge.factors[Mu].apply_phase(link, site.x[Mu] + (step < 0 ? step : 0),
                                  step < 0 ? -step : step);
    return factor * static_cast<Real>(gauge.factors[Mu].scale);
  }

  /// Says to the compiler that doubles are never paired with fixed point.
  template <class Real>
  SEAM_SITE_FUNCTION static LinkForm form_of(const LinkStorage& gauge) {
    return {gauge.form.numbers, sizeof(Real) == 4 && gauge.form.fixed};
  }
};

template <class Real, bool Fixed>
struct WilsonHop : HopArguments {
  LinkStorage gauge;

  SEAM_SITE_FUNCTION void operator()(int item, int copy) const {
    const int parity = copies.parity(copy);
    const int slice = copies.slice(copy);
    HopSite site;
    if (!first_pass(item, parity, site)) return;
    do {
      Real sum[24] = {};
      add_hop<0, +1>(sum, site, parity, slice);
      add_hop<0, -1>(sum, site, parity, slice);
      add_hop<1, +1>(sum, site, parity, slice);
      add_hop<1, -1>(sum, site, parity, slice);
      add_hop<2, +1>(sum, site, parity, slice);
      add_hop<2, -1>(sum, site, parity, slice);
      add_hop<3, +1>(sum, site, parity, slice);
      add_hop<3, -1>(sum, site, parity, slice);
      finish<Fixed>(sum, parity, slice, ghosts.box.index(site));
    } while (next_pass(site));
  }

 private:
  template <int Mu, int Step>
  SEAM_SITE_FUNCTION void add_hop(Real (&sum)[24], const HopSite& site, int parity,
                                  int slice) const {
    const Neighbour next = neighbour<Mu>(site, Step);
    if (!next.wanted) return;
    Real link[18];
    fetch(link, gauge, form_of<Real>(gauge), Mu, Step, parity, next);

    const Real s = dagger ? Step : -Step;
    Real half[12];
    if (next.remote) {
      ghosts.zone[Mu][Step > 0].sites(1 - parity, slice).load(next.index, half);
      SEAM_UNROLL
      for (Real& value : half) value *= static_cast<Real>(Mu == 3 ? t_factor : 1);
    } else {
      load_projected<Mu>(half, s, sites_of<Real, Fixed>(in, 1 - parity, slice), next.index);
    }
    const Real weight = expand<Mu>(link, gauge, form_of<Real>(gauge), site, Step);
    Real moved[12];
    multiply<(Step < 0)>(&moved[0], link, &half[0]);
    multiply<(Step < 0)>(&moved[6], link, &half[6]);
    add_rebuilt<Mu>(sum, s, weight, moved);
  }

  template <int Mu>
  SEAM_SITE_FUNCTION static void load_projected(Real (&half)[12], Real s, SiteArray sites,
                                                int index) {
    if constexpr (Mu == 3 && !Fixed) {
      // The t projector only selects two spins, so the other two need not be read.
      if (s < 0) sites.data += times(12, sites.stride) * sizeof(Real);
      sites.load(index, half);
      SEAM_UNROLL
      for (Real& value : half) value *= 2;
    } else {
      Real psi[24];
      sites.load(index, psi);
      project<Mu>(half, s, psi);
    }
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
      for (int length = 1; length <= 3; length += 2) {
        add_hops<0>(sum, site, length, parity, slice);
        add_hops<1>(sum, site, length, parity, slice);
        add_hops<2>(sum, site, length, parity, slice);
        add_hops<3>(sum, site, length, parity, slice);
      }
      finish<Fixed>(sum, parity, slice, ghosts.box.index(site));
    } while (next_pass(site));
  }

 private:
  template <int Mu>
  SEAM_SITE_FUNCTION void add_hops(Real (&sum)[6], const HopSite& site, int length, int parity,
                                   int slice) const {
    SEAM_UNROLL
    for (int side = 0; side < 2; ++side) {
      const bool forward = side == 1;
      const int step = forward ? length : -length;
      const Neighbour next = neighbour<Mu>(site, step);
      if (!next.wanted) continue;
      Real link[18];
      const LinkStorage& gauge = length == 1 ? fat_links : long_links;
      fetch(link, gauge, form_of<Real>(gauge), Mu, step, parity, next);
      Real chi[6];
      if (next.remote) {
        ghosts.zone[Mu][side].sites(1 - parity, slice).load(next.index, chi);
      } else {
        sites_of<Real, Fixed>(in, 1 - parity, slice).load(next.index, chi);
      }
      const Real weight = expand<Mu>(link, gauge, form_of<Real>(gauge), site, step);
      Real moved[6];
      if (forward) {
        multiply<false>(moved, link, chi);
      } else {
        multiply<true>(moved, link, chi);
      }
      add_vector(sum, forward != dagger ? weight : -weight, false, moved);
    }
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
