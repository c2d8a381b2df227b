// The kernels that fill, convert and measure fields. None is on a solver's hot path, so each works
// in double precision on any format.
#pragma once

#include <cstdint>

#include "kernels/lattice/algebra.hpp"
#include "kernels/lattice/sites.hpp"

namespace seam::detail::qcd {

/// An application's array, site by site. Offsets and strides count reals.
struct PlainArray {
  void* data = nullptr;
  bool is_double = true;
  std::size_t half_offset[2] = {};
  std::size_t slice_stride = 0;
  std::size_t site_stride = 0;

  [[nodiscard]] SEAM_SITE_FUNCTION std::size_t offset(int half, int slice, int index) const {
    return half_offset[half] + static_cast<std::size_t>(slice) * slice_stride +
           static_cast<std::size_t>(index) * site_stride;
  }
  [[nodiscard]] SEAM_SITE_FUNCTION double get(std::size_t site, int k) const {
    return is_double ? (static_cast<const double*>(data) + site)[k]
                     : (static_cast<const float*>(data) + site)[k];
  }
  SEAM_SITE_FUNCTION void set(std::size_t site, int k, double value) const {
    if (is_double) {
      (static_cast<double*>(data) + site)[k] = value;
    } else {
      (static_cast<float*>(data) + site)[k] = static_cast<float>(value);
    }
  }
};

/// Copies between two fields, or a field and a plain array.
struct Convert {
  SpinorView from;  ///< `reals` is 0 on the side that is `plain`.
  SpinorView to;
  PlainArray plain;
  Copies copies;
  int first_site = 0;
  int site_count = 0;
  int spins = 0;
  int colours = 0;
  bool colour_major = false;  ///< Of `plain`.
  /// +1 takes DeGrand-Rossi to UKQCD. That matrix squares to -1, so -1 goes back.
  int rotation = 0;

  [[nodiscard]] SEAM_SITE_FUNCTION int sites() const { return site_count; }

  SEAM_SITE_FUNCTION void operator()(int item, int copy) const {
    const int parity = copies.parity(copy);
    const int slice = copies.slice(copy);
    const int index = first_site + item;
    const std::size_t site = plain.offset(copies.half(copy), slice, item);
    const auto source = [&](int k) {
      return from.reals == 0 ? plain.get(site, plain_position(k))
                             : from.sites(parity, slice).get<double>(index, k);
    };
    const auto value = [&](int k) {
      if (rotation == 0) return source(k);
      const int spin = k / (2 * colours);
      const int upper = k + (1 - spin % 2 - spin) * 2 * colours;
      const double lower = source(upper + 4 * colours);
      return (spin % 2 == 0 ? rotation : -rotation) * 0.70710678118654752440 *
             (source(upper) + (spin < 2 ? lower : -lower));
    };
    if (to.reals != 0) {
      to.sites(parity, slice).set(index, value);
      return;
    }
    for (int k = 0; k < from.reals; ++k) plain.set(site, plain_position(k), value(k));
  }

 private:
  [[nodiscard]] SEAM_SITE_FUNCTION int plain_position(int k) const {
    return colour_major ? 2 * (k / 2 % colours * spins + k / 2 / colours) + k % 2 : k;
  }
};

/// Where a rank's box lies in the whole lattice.
struct Placed {
  Box box;
  int origin[4] = {};
  int extents[4] = {};
};

/// Each number depends only on the seed and on its place in the whole field.
struct FillRandom {
  SpinorView field;
  Copies copies;
  Placed place;
  std::uint64_t seed = 0;

  [[nodiscard]] SEAM_SITE_FUNCTION int sites() const { return place.box.half_volume(); }

  SEAM_SITE_FUNCTION void operator()(int index, int copy) const {
    const int parity = copies.parity(copy);
    const Site site = place.box.site(parity, index);
    std::uint64_t state = stirred(seed, copies.slice(copy));
    for (int mu = 0; mu < 4; ++mu) state = stirred(state, place.origin[mu] + site.x[mu]);
    field.sites(parity, copies.slice(copy)).set(index, [&](int k) {
      return static_cast<double>(stirred(state, k) >> 40) * 0x1p-23 - 1;  // Exact as a float too.
    });
  }

 private:
  /// Output number `count` of SplitMix64.
  SEAM_SITE_FUNCTION static std::uint64_t stirred(std::uint64_t state, int count) {
    state += 0x9e3779b97f4a7c15U * (static_cast<std::uint64_t>(count) + 1);
    state = (state ^ (state >> 30)) * 0xbf58476d1ce4e5b9U;
    state = (state ^ (state >> 27)) * 0x94d049bb133111ebU;
    return state ^ (state >> 31);
  }
};

struct SetPoint {
  SiteArray array;
  Copies copies;
  int index = 0;
  int real = 0;

  [[nodiscard]] SEAM_SITE_FUNCTION int sites() const { return 1; }

  SEAM_SITE_FUNCTION void operator()(int /*item*/, int /*copy*/) const {
    array.set(index, [&](int k) { return k == real ? 1.0 : 0.0; });
  }
};

/// The links of one dimension, with their scale and boundary phase.
struct LoadLinks {
  SpinorView links;
  PlainArray plain;
  Copies copies{0, 2, 1, false};
  Placed place;
  int mu = 0;
  int length = 1;
  double divisor = 1;
  double phase[2] = {1, 0};

  [[nodiscard]] SEAM_SITE_FUNCTION int sites() const { return place.box.half_volume(); }

  SEAM_SITE_FUNCTION void operator()(int index, int parity) const {
    const int position = place.origin[mu] + place.box.site(parity, index).x[mu];
    const int crossings = (position + length) / place.extents[mu];
    const std::size_t site = plain.offset(parity, 0, index);
    links.sites(parity, mu).set(index, [&](int k) {
      double re = plain.get(site, k & ~1) / divisor;
      double im = plain.get(site, k | 1) / divisor;
      for (int crossing = 0; crossing < crossings; ++crossing) {
        const double turned = re * phase[0] - im * phase[1];
        im = re * phase[1] + im * phase[0];
        re = turned;
      }
      return k % 2 == 0 ? re : im;
    });
  }
};

/// Three sums of Re tr for each site: its spatial plaquettes, its temporal ones, and its links.
struct MeasureLinks {
  SpinorView links;
  Ghosts ghosts;
  Copies copies{0, 2, 1, false};
  double* sums = nullptr;
  bool plaquettes = false;

  [[nodiscard]] SEAM_SITE_FUNCTION int sites() const { return ghosts.box.half_volume(); }

  SEAM_SITE_FUNCTION void operator()(int index, int parity) const {
    const Site site = ghosts.box.site(parity, index);
    double* sum = sums + times(3, 2 * index + parity);
    sum[0] = sum[1] = sum[2] = 0;
    for (int mu = 0; mu < 4; ++mu) {
      for (int k = 0; k < 18; k += 8) sum[2] += links.sites(parity, mu).get<double>(index, k);
      for (int nu = 0; plaquettes && nu < mu; ++nu) {
        for (int column = 0; column < 3; ++column) {
          double one_way[6];
          double other_way[6];
          corner(one_way, site, mu, nu, column);
          corner(other_way, site, nu, mu, column);
          for (int k = 0; k < 6; ++k) sum[mu == 3 ? 1 : 0] += one_way[k] * other_way[k];
        }
      }
    }
  }

 private:
  /// A column of U_mu(x) U_nu(x + mu).
  SEAM_SITE_FUNCTION void corner(double (&product)[6], const Site& site, int mu, int nu,
                                 int column) const {
    const Box& box = ghosts.box;
    Site next = site;
    const bool remote = ++next.x[mu] == box.extents[mu] && holds(box.partitioned, mu);
    if (!remote) next.x[mu] %= box.extents[mu];
    const SiteArray second = remote ? ghosts.sites(mu, next, nu) : links.sites(next.parity(), nu);
    const int index = remote ? ghosts.index(mu, next) : box.index(next);
    double entries[6];
    for (int k = 0; k < 6; ++k)
      entries[k] = second.get<double>(index, k / 2 * 6 + 2 * column + k % 2);
    double first[18];
    links.sites(site.parity(), mu).load(box.index(site), first);
    multiply<false>(product, first, entries);
  }
};

}  // namespace seam::detail::qcd
