// What a kernel needs to read and write fields and ghost zones. All of it is plain data, to pass
// by value, and works alike in host, CUDA and HIP code.
//
// Dimensions 0 to 3 are x, y, z and t. On a rank's box of extents X, Y, Z and T, a site has
//
//     parity = (x + y + z + t) mod 2,     index = (x + X (y + Y (z + Z t))) / 2.
//
// Real number k = 2 (colours * spin + colour) + (0 or 1 for re or im) of site i is element
//
//     ((k / N) * stride + i) * N + k mod N,     N = chunk_reals(precision, reals),
//
// so neighbouring threads load neighbouring chunks. In fixed point, `stride` floats follow the
// elements, one for each site, and a number is its element times its site's float.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#if defined(__CUDACC__) || defined(__HIP__)
#define SEAM_SITE_FUNCTION __attribute__((host, device, always_inline)) inline
#else
#define SEAM_SITE_FUNCTION inline
#endif

namespace seam::lattice {

/// Fixed point keeps a site's numbers to within about m / 65534 or m / 254, m being the largest.
enum class Precision { float64, float32, fixed16, fixed8 };

/// A set of dimensions: bit `mu` stands for dimension `mu`.
using Dimensions = unsigned;
inline constexpr Dimensions all_dimensions = 0b1111;

/// The neighbour that a ghost zone comes from.
enum class Side { backward, forward };

SEAM_SITE_FUNCTION constexpr int element_bytes(Precision precision) {
  return 8 >> static_cast<int>(precision);
}

/// The most numbers, up to 8 and 16 bytes, that divide a site evenly.
SEAM_SITE_FUNCTION constexpr int chunk_reals(Precision precision, int reals) {
  if (precision == Precision::float64 || reals % 4 != 0) return 2;
  return precision == Precision::float32 || reals % 8 != 0 ? 4 : 8;
}

/// Local coordinates.
struct Site {
  int x[4] = {};

  [[nodiscard]] SEAM_SITE_FUNCTION int parity() const { return (x[0] + x[1] + x[2] + x[3]) & 1; }
};

/// One rank's part of the lattice.
struct Box {
  int extents[4] = {};
  /// Hops out of the box in these dimensions lead to a ghost zone. In the others they wrap around.
  Dimensions partitioned = 0;

  /// Sites of one parity.
  [[nodiscard]] SEAM_SITE_FUNCTION int half_volume() const {
    return extents[0] / 2 * extents[1] * extents[2] * extents[3];
  }

  [[nodiscard]] SEAM_SITE_FUNCTION int index(const Site& site) const {
    return (site.x[0] +
            extents[0] * (site.x[1] + extents[1] * (site.x[2] + extents[2] * site.x[3]))) >>
           1;
  }

  [[nodiscard]] SEAM_SITE_FUNCTION Site site(int parity, int index) const {
    const int row = index / (extents[0] / 2);
    const int plane = row / extents[1];
    const int t = plane / extents[2];
    const int y = row - plane * extents[1];
    const int z = plane - t * extents[2];
    return {{2 * index - row * extents[0] + ((y + z + t + parity) & 1), y, z, t}};
  }

  /// The index in a face of `mu`: the other three coordinates, lowest first, then the layer.
  [[nodiscard]] SEAM_SITE_FUNCTION int face_index(int mu, int layer, const Site& site) const {
    int position = layer;
    for (int nu = 3; nu >= 0; --nu) {
      if (nu != mu) position = position * extents[nu] + site.x[nu];
    }
    return position >> 1;
  }
};

/// The sites of one parity and slice, of a field or of a ghost zone. `Real` is float or double.
struct SiteArray {
  std::byte* data = nullptr;
  int stride = 0;  ///< Sites, with padding.
  int reals = 0;   ///< Of a site.
  Precision precision = Precision::float64;

  /// Number `k` of a site.
  template <class Real>
  [[nodiscard]] SEAM_SITE_FUNCTION Real get(int site, int k) const {
    const std::size_t at = element(site, k);
    switch (precision) {
      case Precision::float64:
        return static_cast<Real>(as<double>()[at]);
      case Precision::float32:
        return static_cast<Real>(as<float>()[at]);
      case Precision::fixed16:
        return static_cast<Real>(as<std::int16_t>()[at]) * static_cast<Real>(norms()[site]);
      default:
        return static_cast<Real>(as<std::int8_t>()[at]) * static_cast<Real>(norms()[site]);
    }
  }

  /// Sets number k of a site to `value(k)`, for all k. Fixed point asks for each number twice.
  template <class Value>
  SEAM_SITE_FUNCTION void set(int site, const Value& value) const {
    using Real = decltype(value(0));
    Real largest = 0;
    if (precision == Precision::fixed16 || precision == Precision::fixed8) {
      for (int k = 0; k < reals; ++k) largest = larger(largest, value(k));
      norms()[site] = static_cast<float>(largest / (precision == Precision::fixed8 ? 127 : 32767));
    }
    for (int k = 0; k < reals; ++k) {
      const std::size_t at = element(site, k);
      const Real v = value(k);
      if (precision == Precision::float64) as<double>()[at] = encode<double>(v, largest);
      if (precision == Precision::float32) as<float>()[at] = encode<float>(v, largest);
      if (precision == Precision::fixed16)
        as<std::int16_t>()[at] = encode<std::int16_t>(v, largest);
      if (precision == Precision::fixed8) as<std::int8_t>()[at] = encode<std::int8_t>(v, largest);
    }
  }

  /// A whole site, in chunks, which is faster than `get` and `set`. `Reals` must equal `reals`.
  template <class Real, int Reals>
  SEAM_SITE_FUNCTION void load(int site, Real (&values)[Reals]) const {
    if (precision == Precision::float64)
      load_as<double, Precision::float64>(site, values);
    else if (precision == Precision::float32)
      load_as<float, Precision::float32>(site, values);
    else if (precision == Precision::fixed16)
      load_as<std::int16_t, Precision::fixed16>(site, values);
    else
      load_as<std::int8_t, Precision::fixed8>(site, values);
  }

  template <class Real, int Reals>
  SEAM_SITE_FUNCTION void store(int site, const Real (&values)[Reals]) const {
    if (precision == Precision::float64)
      store_as<double, Precision::float64>(site, values);
    else if (precision == Precision::float32)
      store_as<float, Precision::float32>(site, values);
    else if (precision == Precision::fixed16)
      store_as<std::int16_t, Precision::fixed16>(site, values);
    else
      store_as<std::int8_t, Precision::fixed8>(site, values);
  }

 private:
  template <class T, int N>
  struct alignas(N * sizeof(T)) Chunk {
    T element[N];
  };

  template <class T>
  [[nodiscard]] SEAM_SITE_FUNCTION T* as() const {
    return reinterpret_cast<T*>(data);
  }

  [[nodiscard]] SEAM_SITE_FUNCTION std::size_t row(int number) const {
    return static_cast<std::size_t>(number) * static_cast<std::size_t>(stride);
  }

  [[nodiscard]] SEAM_SITE_FUNCTION float* norms() const {
    return reinterpret_cast<float*>(data + row(reals * element_bytes(precision)));
  }

  [[nodiscard]] SEAM_SITE_FUNCTION std::size_t element(int site, int k) const {
    const int n = chunk_reals(precision, reals);
    const int within = k & (n - 1);
    return row(k - within) + static_cast<std::size_t>(site) * static_cast<std::size_t>(n) +
           static_cast<std::size_t>(within);
  }

  /// Keeps a NaN, so that it reaches the norm and spoils the whole site.
  template <class Real>
  SEAM_SITE_FUNCTION static Real larger(Real largest, Real value) {
    const Real size = value < 0 ? -value : value;
    return size > largest || std::isnan(size) ? size : largest;
  }

  template <class T, class Real>
  SEAM_SITE_FUNCTION static T encode(Real value, [[maybe_unused]] Real largest) {
    if constexpr (std::is_integral_v<T>) {
      const Real ratio = value / (largest > 0 ? largest : 1);
      if (!(ratio >= -1 && ratio <= 1)) return 0;
      return static_cast<T>(std::rint(ratio * (sizeof(T) == 1 ? 127 : 32767)));
    } else {
      return static_cast<T>(value);
    }
  }

  template <class T, Precision P, class Real, int Reals>
  SEAM_SITE_FUNCTION void load_as(int site, Real (&values)[Reals]) const {
    constexpr int n = chunk_reals(P, Reals);
    Real norm = 1;
    if constexpr (std::is_integral_v<T>) norm = norms()[site];
    for (int c = 0; c < Reals / n; ++c) {
      const Chunk<T, n> chunk = (as<Chunk<T, n>>() + row(c))[site];
      for (int j = 0; j < n; ++j) values[c * n + j] = static_cast<Real>(chunk.element[j]) * norm;
    }
  }

  template <class T, Precision P, class Real, int Reals>
  SEAM_SITE_FUNCTION void store_as(int site, const Real (&values)[Reals]) const {
    constexpr int n = chunk_reals(P, Reals);
    Real largest = 0;
    if constexpr (std::is_integral_v<T>) {
      for (const Real value : values) largest = larger(largest, value);
      norms()[site] = static_cast<float>(largest / (sizeof(T) == 1 ? 127 : 32767));
    }
    for (int c = 0; c < Reals / n; ++c) {
      Chunk<T, n> chunk;
      for (int j = 0; j < n; ++j) chunk.element[j] = encode<T>(values[c * n + j], largest);
      (as<Chunk<T, n>>() + row(c))[site] = chunk;
    }
  }
};

/// A field, or one ghost zone of it.
struct SpinorView {
  std::byte* data[2] = {};  ///< Even and odd. Null for a parity that the field lacks.
  std::size_t slice_bytes = 0;
  int stride = 0;
  int reals = 0;
  Precision precision = Precision::float64;
  bool five_d_parity = false;

  /// The sites of a slice whose `Site::parity` is `parity`.
  [[nodiscard]] SEAM_SITE_FUNCTION SiteArray sites(int parity, int slice = 0) const {
    std::byte* half = ((five_d_parity ? parity + slice : parity) & 1) != 0 ? data[1] : data[0];
    return {half + static_cast<std::size_t>(slice) * slice_bytes, stride, reals, precision};
  }
};

/// The neighbours' sites that lie within `depth` of this rank's box. There are no corners.
///
///     Site beyond = site;
///     beyond.x[mu] += 1;                     // Now box.extents[mu], just outside the box.
///     ghosts.sites(mu, beyond).load(ghosts.index(mu, beyond), values);
struct Ghosts {
  Box box;
  int depth = 0;
  Dimensions dimensions = 0;  ///< Those that have ghost zones.
  SpinorView zone[4][2];      ///< By dimension, backward first. Layers ascend in coordinate.

  /// `site.x[mu]` is negative, or `box.extents[mu]` or more.
  [[nodiscard]] SEAM_SITE_FUNCTION SiteArray sites(int mu, const Site& site, int slice = 0) const {
    return zone[mu][site.x[mu] < 0 ? 0 : 1].sites(site.parity(), slice);
  }

  [[nodiscard]] SEAM_SITE_FUNCTION int index(int mu, const Site& site) const {
    return box.face_index(mu, site.x[mu] + (site.x[mu] < 0 ? depth : -box.extents[mu]), site);
  }
};

}  // namespace seam::lattice
