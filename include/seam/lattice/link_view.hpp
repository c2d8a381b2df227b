// What a kernel needs to read a gauge field and its halo, in any format. Like view.hpp, it is plain
// data, to pass by value, and works alike in host, CUDA and HIP code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <seam/lattice/view.hpp>
#include <type_traits>

namespace seam::detail::qcd {

/// How a link is kept. Its *words* are doubles, floats, or pairs of int16 in a float's place, and
/// lie as the numbers of a field's site do.
///
///     18   The rows. In fixed point a float follows, which multiplies them.
///     12   The first two rows. The third is the conjugate of their cross product.
///     8    Coordinates of the first two rows; see `expand_coordinates`.
///
/// With 12 and 8 the numbers lie in [-1, 1], and fixed point keeps 32767 times each.
struct LinkForm {
  int numbers = 18;
  bool fixed = false;

  [[nodiscard]] SEAM_SITE_FUNCTION constexpr int words() const {
    return !fixed ? numbers : numbers == 18 ? 10 : numbers / 2;
  }

  /// Itself, but known not to be fixed if its words are doubles.
  template <class Word>
  [[nodiscard]] SEAM_SITE_FUNCTION constexpr LinkForm in() const {
    return {numbers, sizeof(Word) == 4 && fixed};
  }
};

inline constexpr int fixed_link_unit = 32767;

template <class To, class From>
SEAM_SITE_FUNCTION To with_bits_of(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(&to, &from, sizeof(To));
  return to;
}

/// a b + c. A GPU's compiler is free to fuse either product of a b + c d, and might choose another
/// in each kernel. This leaves it no choice, so all kernels expand a link to the same bits.
template <class Real>
SEAM_SITE_FUNCTION Real multiply_add(Real a, Real b, Real c) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  if constexpr (sizeof(Real) == 4) {
    return __builtin_fmaf(a, b, c);
  } else {
    return __builtin_fma(a, b, c);
  }
#else
  return a * b + c;
#endif
}

/// sum + a b + c d.
template <class Real>
SEAM_SITE_FUNCTION Real add_products(Real sum, Real a, Real b, Real c, Real d) {
  return multiply_add(c, d, multiply_add(a, b, sum));
}

/// For a number of moderate size. A full division has a branch, which loads cannot pass.
template <class Real>
SEAM_SITE_FUNCTION Real reciprocal(Real number) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) {
    const float estimate = __fdividef(1, number);
    return multiply_add(estimate, multiply_add(-number, estimate, 1.0F), estimate);
  }
#endif
  return 1 / number;
}

template <class Real>
using BitsOf = std::conditional_t<sizeof(Real) == 8, std::uint64_t, std::uint32_t>;

template <class Real, int Words>
struct alignas(sizeof(Real) == 4 && Words % 4 != 0 ? 8 : 16) LinkChunk {
  static constexpr int size = sizeof(Real) == 4 && Words % 4 == 0 ? 4 : 2;
  Real word[size];
};

template <int Words, class Real, class Read>
SEAM_SITE_FUNCTION void fetch_words(Real (&link)[18], const lattice::SiteArray& sites, int index,
                                    const Read& read) {
  using Chunk = LinkChunk<Real, Words>;
  const Chunk* first = reinterpret_cast<const Chunk*>(sites.data) + index;
  for (int c = 0; c < Words / Chunk::size; ++c) {
    const Chunk chunk = read(first + std::ptrdiff_t{c} * sites.stride);
    for (int j = 0; j < Chunk::size; ++j) link[c * Chunk::size + j] = chunk.word[j];
  }
}

/// Puts a link's words, as they are, at the start of `link`. `read` dereferences a pointer.
template <class Real, class Read>
SEAM_SITE_FUNCTION void fetch_link(Real (&link)[18], LinkForm form, const lattice::SiteArray& sites,
                                   int index, const Read& read) {
  if (form.fixed) {
    if (form.numbers == 18) fetch_words<10>(link, sites, index, read);
    if (form.numbers == 12) fetch_words<6>(link, sites, index, read);
    if (form.numbers == 8) fetch_words<4>(link, sites, index, read);
  } else {
    if (form.numbers == 18) fetch_words<18>(link, sites, index, read);
    if (form.numbers == 12) fetch_words<12>(link, sites, index, read);
    if (form.numbers == 8) fetch_words<8>(link, sites, index, read);
  }
}

/// From the back, so that no word is overwritten before it is read.
template <int Numbers, class Real>
SEAM_SITE_FUNCTION void unpair(Real (&link)[18]) {
  for (int k = Numbers - 2; k >= 0; k -= 2) {
    std::int16_t pair[2];
    __builtin_memcpy(pair, &link[k / 2], sizeof(pair));
    link[k] = pair[0];
    link[k + 1] = pair[1];
  }
}

/// Two orthonormal rows a and b from stereographic coordinates: p = (p0, q) in the unit ball of
/// R x C^2, and r in that of R^3.
///
///     a = (1 - |p|^2 + 2i p0, 2q) / (1 + |p|^2)
///     y = (1 - |r|^2 + 2i r0, 2r1 + 2i r2) / (1 + |r|^2)
///     b = (0, y) - f (1 + i p0, q),     f = 2 q^+ y / ((1 + |p|^2) (1 - i p0))
///
/// The map that takes (0, y) to b is unitary, and takes (1, 0) to a. The balls cover half of each
/// sphere, and a sign for each row gives the other halves. So no divisor is ever below 1.
template <class Real>
SEAM_SITE_FUNCTION void expand_coordinates(Real (&link)[18], Real a_sign, Real b_sign) {
  const Real p0 = link[0];
  const Real q[4] = {link[1], link[2], link[3], link[4]};
  const Real r[3] = {link[5], link[6], link[7]};
  const Real p0_norm = multiply_add(p0, p0, Real{1});
  Real p_norm = p0_norm;
  Real r_norm = 1;
  for (const Real number : q) p_norm = multiply_add(number, number, p_norm);
  for (const Real number : r) r_norm = multiply_add(number, number, r_norm);
  const Real inverse = 2 * reciprocal(p0_norm * p_norm * r_norm);  // One serves all three.

  const Real f_scale = inverse * r_norm;
  const Real a_factor = a_sign * p0_norm;
  const Real y_factor = b_sign * (p0_norm * p_norm);
  const Real a_scale = f_scale * a_factor;
  const Real y_scale = inverse * y_factor;
  const Real y[4] = {multiply_add(inverse, y_factor, -b_sign), y_scale * r[0], y_scale * r[1],
                     y_scale * r[2]};
  const Real dot_re = add_products(multiply_add(q[0], y[0], q[1] * y[1]), q[2], y[2], q[3], y[3]);
  const Real dot_im = add_products(multiply_add(q[0], y[1], -q[1] * y[0]), q[2], y[3], -q[3], y[2]);
  const Real f_re = f_scale * multiply_add(-p0, dot_im, dot_re);
  const Real f_im = f_scale * multiply_add(p0, dot_re, dot_im);

  link[0] = multiply_add(f_scale, a_factor, -a_sign);
  link[1] = a_scale * p0;
  link[6] = multiply_add(f_im, p0, -f_re);
  link[7] = multiply_add(-f_re, p0, -f_im);
  for (int k = 0; k < 4; k += 2) {
    link[2 + k] = a_scale * q[k];
    link[3 + k] = a_scale * q[k + 1];
    link[8 + k] = add_products(y[k], -f_re, q[k], f_im, q[k + 1]);
    link[9 + k] = add_products(y[k + 1], -f_re, q[k + 1], -f_im, q[k]);
  }
}

template <class Real>
SEAM_SITE_FUNCTION void add_third_row(Real (&link)[18]) {
  const Real* a = &link[0];
  const Real* b = &link[6];
  for (int k = 0; k < 6; k += 2) {
    const int m = (k + 2) % 6;
    const int n = (k + 4) % 6;
    link[12 + k] = add_products(multiply_add(a[m], b[n], -a[m + 1] * b[n + 1]), -a[n], b[m],
                                a[n + 1], b[m + 1]);
    link[13 + k] = add_products(multiply_add(a[n], b[m + 1], a[n + 1] * b[m]), -a[m], b[n + 1],
                                -a[m + 1], b[n]);
  }
}

/// Turns fetched words into a matrix, and returns the factor that makes it the link as kept. A
/// caller can apply that where it costs nothing.
template <class Real>
SEAM_SITE_FUNCTION Real expand_link(Real (&link)[18], LinkForm form) {
  constexpr Real step = Real{1} / fixed_link_unit;
  if (form.numbers == 18) {
    if (!form.fixed) return 1;
    const Real factor = link[9];
    unpair<18>(link);
    return factor;
  }
  if (form.numbers == 8) {
    // The rows' signs are the lowest bits of numbers 0 and 2.
    const auto sign = [](Real word) {
      return Real((with_bits_of<BitsOf<Real>>(word) & 1) ? -1 : 1);
    };
    const Real a_sign = sign(link[0]);
    const Real b_sign = sign(form.fixed ? link[1] : link[2]);
    if (form.fixed) {
      unpair<8>(link);
      for (int k = 0; k < 8; ++k) link[k] *= step;
    }
    expand_coordinates(link, a_sign, b_sign);
  } else if (form.fixed) {
    unpair<12>(link);
    add_third_row(link);
    for (int k = 12; k < 18; ++k) link[k] *= step;
    return step;
  }
  add_third_row(link);
  return 1;
}

/// The anisotropy and boundary phase of one dimension, which 12 and 8 numbers cannot hold.
struct LinkFactors {
  double scale = 1;
  double phase[2] = {1, 0};
  bool has_phase = false;
  int reach = 1;   ///< The global coordinate that a link from local coordinate 0 leads to.
  int extent = 0;  ///< Of the whole lattice.

  /// How often the link from a local coordinate crosses the lattice's edge.
  [[nodiscard]] SEAM_SITE_FUNCTION int crossings(int position, int length) const {
    int count = 0;
    for (int back = 0; back < length; ++back) {
      const int passed = position + reach - back;  // At most twice round an extent of 2.
      count += passed == 0 || passed == extent || passed == -extent || passed == 2 * extent;
    }
    return count;
  }

  template <class Real>
  SEAM_SITE_FUNCTION void apply_phase(Real (&link)[18], int position, int length) const {
    if (!has_phase) return;
    for (int left = crossings(position, length); left > 0; --left) {
      const auto re = static_cast<Real>(phase[0]);
      const auto im = static_cast<Real>(phase[1]);
      for (int k = 0; k < 18; k += 2) {
        const Real turned = multiply_add(link[k], re, -link[k + 1] * im);
        link[k + 1] = multiply_add(link[k], im, link[k + 1] * re);
        link[k] = turned;
      }
    }
  }
};

/// Where a gauge field's words lie.
struct LinkStorage {
  lattice::SpinorView links;      ///< Slice mu holds U_mu.
  lattice::SpinorView behind[4];  ///< The backward neighbours' last `length` layers of U_mu.
  LinkForm form;
  int length = 1;
  LinkFactors factors[4];
  std::byte* zeros = nullptr;  ///< 16 bytes of them, for hops that are to add nothing.
};

}  // namespace seam::detail::qcd

namespace seam::lattice {

/// A rank's links, and those that lead into its box from behind.
///
///     Site behind = site;
///     behind.x[mu] -= 1;                     // May be -1.
///     links.load(mu, behind, matrix);        // U_mu(x - mu).
struct LinkView {
  Box box;
  detail::qcd::LinkStorage internal;

  /// U_mu(site) as [row][column][re, im], with its boundary phase and anisotropy. `site` lies in
  /// the box, except that `site.x[mu]` may be as low as minus the links' length.
  template <class Real>
  SEAM_SITE_FUNCTION void load(int mu, const Site& site, Real (&matrix)[18]) const {
    if (internal.links.precision == Precision::float64) {
      load_as<double>(mu, site, matrix);
    } else {
      load_as<float>(mu, site, matrix);
    }
  }

 private:
  template <class Word, class Real>
  SEAM_SITE_FUNCTION void load_as(int mu, const Site& site, Real (&matrix)[18]) const {
    const int position = site.x[mu];
    const bool remote = position < 0 && (box.partitioned >> mu & 1) != 0;
    Site wrapped = site;
    for (int nu = 0; nu < 4; ++nu) {
      while (wrapped.x[nu] < 0) wrapped.x[nu] += box.extents[nu];
    }
    const SiteArray sites =
        remote ? internal.behind[mu].sites(site.parity()) : internal.links.sites(site.parity(), mu);
    const int index =
        remote ? box.face_index(mu, position + internal.length, site) : box.index(wrapped);

    const detail::qcd::LinkForm form = internal.form.in<Word>();
    const detail::qcd::LinkFactors& factors = internal.factors[mu];
    Word link[18] = {};
    fetch_link(link, form, sites, index, [](const auto* chunk) { return *chunk; });
    const Word factor = expand_link(link, form) * static_cast<Word>(factors.scale);
    factors.apply_phase(link, position, internal.length);
    for (int k = 0; k < 18; ++k) matrix[k] = static_cast<Real>(factor * link[k]);
  }
};

}  // namespace seam::lattice
