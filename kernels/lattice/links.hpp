// The kernels that load, expand and measure gauge fields. link_view.hpp defines the formats.
#pragma once

#include <cfloat>
#include <cmath>
#include <seam/lattice/link_view.hpp>

#include "kernels/lattice/algebra.hpp"
#include "kernels/lattice/fields.hpp"

namespace seam::detail::qcd {

using lattice::LinkView;

/// How far a link is from those that a format can hold. The sizes are largest differences.
struct LinkDefect {
  bool out_of_range = false;  ///< It has a NaN, or a number beyond a float's range.
  float unitarity = 0;        ///< Of U U^+ from 1.
  float determinant = 0;      ///< Of det U from 1.
};

/// The links of one dimension, from an application's array.
struct LoadLinks {
  SpinorView links;
  LinkForm form;
  PlainArray plain;
  Copies copies{0, 2, 1, false};
  Box box;
  int mu = 0;
  int length = 1;
  double divisor = 1;
  LinkFactors factors;            ///< Its phase goes into whole links only, as `divisor` does.
  LinkDefect* defects = nullptr;  ///< [parity][index], or null if the format holds any link.

  [[nodiscard]] SEAM_SITE_FUNCTION int sites() const { return box.half_volume(); }

  SEAM_SITE_FUNCTION void operator()(int index, int parity) const {
    const int position = box.site(parity, index).x[mu];
    double link[18];
    for (int k = 0; k < 18; ++k) link[k] = plain.get(plain.offset(parity, 0, index), k);
    if (form.numbers == 18) {
      for (double& number : link) number /= divisor;
      factors.apply_phase(link, position, length);
    } else if (factors.phase[0] == 0 && factors.phase[1] == 0 &&
               factors.crossings(position, length) > 0) {
      // Files hold zeros at an open boundary, and any matrix will do there.
      for (int k = 0; k < 18; ++k) link[k] = k % 8 == 0 ? 1 : 0;
    }
    if (defects != nullptr) defects[times(parity, sites()) + times(1, index)] = defect_of(link);

    bool negated[2] = {};
    if (form.numbers == 8) to_coordinates(link, negated);
    const SiteArray to = links.sites(parity, mu);
    if (form.fixed) {
      store_fixed(to, index, link, negated);
    } else if (links.precision == Precision::float64) {
      store_floating<double>(to, index, link, negated);
    } else {
      store_floating<float>(to, index, link, negated);
    }
  }

 private:
  [[nodiscard]] SEAM_SITE_FUNCTION LinkDefect defect_of(const double (&link)[18]) const {
    for (const double number : link) {
      if (!(std::fabs(number) <= FLT_MAX)) return {true};
    }
    if (form.numbers == 18) return {};
    double unitarity = 0;
    for (int row = 0; row < 18; row += 6) {
      double conjugate[6];
      double product[6];
      for (int k = 0; k < 6; ++k) conjugate[k] = k % 2 == 0 ? link[row + k] : -link[row + k];
      multiply<false>(product, link, conjugate);
      for (int k = 0; k < 6; ++k) {
        unitarity = std::fmax(unitarity, std::fabs(product[k] - (3 * k == row ? 1 : 0)));
      }
    }
    double special[18];  // Its last row holds the conjugates of the cofactors.
    for (int k = 0; k < 12; ++k) special[k] = link[k];
    add_third_row(special);
    double re = -1;
    double im = 0;
    for (int k = 12; k < 18; k += 2) {
      re += link[k] * special[k] + link[k + 1] * special[k + 1];
      im += link[k + 1] * special[k] - link[k] * special[k + 1];
    }
    return {false, static_cast<float>(std::fmin(unitarity, FLT_MAX)),
            static_cast<float>(std::fmin(std::sqrt(re * re + im * im), FLT_MAX))};
  }

  /// The inverse of `expand_coordinates`, in its names.
  SEAM_SITE_FUNCTION static void to_coordinates(double (&link)[18], bool (&negated)[2]) {
    negated[0] = project_sphere<6>(link, link);
    const double p0 = link[0];
    const double* q = &link[1];
    const double f_re = -(link[6] + p0 * link[7]) / (1 + p0 * p0);
    const double f_im = -(link[7] - p0 * link[6]) / (1 + p0 * p0);
    double y[4];
    for (int k = 0; k < 4; k += 2) {
      y[k] = link[8 + k] + f_re * q[k] - f_im * q[k + 1];
      y[k + 1] = link[9 + k] + f_re * q[k + 1] + f_im * q[k];
    }
    negated[1] = project_sphere<4>(&link[5], y);
  }

  /// The coordinates of a unit vector or, if this returns true, of its negative.
  template <int Size>
  SEAM_SITE_FUNCTION static bool project_sphere(double* coordinates, const double* point) {
    const bool negated = point[0] < 0;
    const double divisor = point[0] + (negated ? -1 : 1);
    for (int k = 1; k < Size; ++k) coordinates[k - 1] = point[k] / divisor;
    return negated;
  }

  /// Makes the lowest bit of number `k` its row's sign, if it has that job.
  template <class Bits>
  SEAM_SITE_FUNCTION Bits with_sign(Bits bits, int k, const bool (&negated)[2]) const {
    if (form.numbers != 8 || (k != 0 && k != 2)) return bits;
    return static_cast<Bits>(bits >> 1 << 1 | (negated[k / 2] ? 1U : 0U));
  }

  template <class Word>
  SEAM_SITE_FUNCTION void store_word(const SiteArray& to, int index, int k, Word word) const {
    const int chunk = lattice::chunk_reals(to.precision, to.reals);
    reinterpret_cast<Word*>(
        to.data)[times(k - k % chunk, to.stride) + times(index, chunk) + times(1, k % chunk)] =
        word;
  }

  template <class Word>
  SEAM_SITE_FUNCTION void store_floating(const SiteArray& to, int index, const double (&link)[18],
                                         const bool (&negated)[2]) const {
    for (int k = 0; k < form.numbers; ++k) {
      const auto bits = with_bits_of<BitsOf<Word>>(static_cast<Word>(link[k]));
      store_word(to, index, k, with_bits_of<Word>(with_sign(bits, k, negated)));
    }
  }

  SEAM_SITE_FUNCTION void store_fixed(const SiteArray& to, int index, const double (&link)[18],
                                      const bool (&negated)[2]) const {
    double largest = 1;
    if (form.numbers == 18) {
      largest = DBL_MIN;
      for (const double number : link) largest = std::fmax(largest, std::fabs(number));
      store_word(to, index, 9, static_cast<float>(std::fmin(largest, FLT_MAX) / fixed_link_unit));
    }
    const auto encoded = [&](int k) -> std::uint32_t {
      const double ratio = std::fmax(-1.0, std::fmin(link[k] / largest, 1.0));
      const auto number = static_cast<int>(std::rint(ratio * fixed_link_unit));
      return with_sign(static_cast<std::uint32_t>(number) & 0xffffU, k, negated);
    };
    for (int k = 0; k < form.numbers; k += 2) {
      store_word(to, index, k / 2, with_bits_of<float>(encoded(k) | encoded(k + 1) << 16));
    }
  }
};

/// Links of any format as whole ones, with their phases and anisotropy.
struct ExpandLinks {
  LinkView from;
  SpinorView to;
  Copies copies{0, 2, 4, false};

  [[nodiscard]] SEAM_SITE_FUNCTION int sites() const { return from.box.half_volume(); }

  SEAM_SITE_FUNCTION void operator()(int index, int copy) const {
    const int parity = copies.parity(copy);
    double link[18];
    from.load(copies.slice(copy), from.box.site(parity, index), link);
    to.sites(parity, copies.slice(copy)).set(index, [&](int k) { return link[k]; });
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
