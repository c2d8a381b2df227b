// Gauge fields, and the hopping terms of three fermion actions:
//
//   Wilson     D psi(x) = sum_mu (1 - g_mu) U_mu(x) psi(x+mu) + (1 + g_mu) U_mu(x-mu)^+ psi(x-mu)
//   fifth      D psi(s) = (1 - g_5) psi(s+1) + (1 + g_5) psi(s-1),  times -mass where s wraps
//   staggered  D chi(x) = sum_mu F_mu(x) chi(x+mu)  - F_mu(x-mu)^+  chi(x-mu)
//                              + L_mu(x) chi(x+3mu) - L_mu(x-3mu)^+ chi(x-3mu)
#pragma once

#include <seam/export.h>

#include <array>
#include <complex>
#include <functional>
#include <memory>
#include <optional>
#include <seam/field.hpp>
#include <seam/lattice/geometry.hpp>
#include <seam/lattice/halo.hpp>
#include <seam/lattice/link_view.hpp>
#include <seam/lattice/spinor.hpp>

namespace seam::detail::qcd {
struct GaugeState;
}  // namespace seam::detail::qcd

namespace seam::lattice {

struct GaugeFormat {
  /// float64 for spinors in float64, and float32 or fixed16 for all others.
  Precision precision = Precision::float64;
  /// The sites that a link spans: 1, or 3 for the long links of improved staggered fermions.
  int length = 1;
  /// Multiplies the links that cross the lattice's edge: -1 is antiperiodic and 0 is open.
  std::array<std::complex<double>, 4> boundary_phase{1.0, 1.0, 1.0, 1.0};
  /// Divides the links in x, y and z.
  double anisotropy = 1;
  /// The real numbers kept of each link: 18, 12 or 8. Fewer than 18 hold only SU(3) matrices, so a
  /// link that is not one to within 1e-5, before its phase and anisotropy, is refused.
  int numbers = 18;
};

/// Means of Re tr / 3.
struct Plaquette {
  double mean = 0;
  double spatial = 0;
  double temporal = 0;
};

/// 3 x 3 complex links and their halo. They never change, and copies share them.
class SEAM_API Gauge {
 public:
  /// Collective. `links` holds this rank's sites as float, double or their complex types, in host
  /// or device memory. One array is in MILC order, [parity][index][mu][row][column][re, im].
  /// `seam::separate(x, y, z, t)` is QDP order, each array [parity][index][row][column][re, im].
  /// Kernels that write the array must have finished.
  Gauge(const Lattice& lattice, const ConstField& links, const GaugeFormat& format = {});

  [[nodiscard]] const Lattice& lattice() const;
  [[nodiscard]] const GaugeFormat& format() const;
  /// For kernels. Valid while any copy of this field lives.
  [[nodiscard]] const LinkView& view() const;

  /// Collective. Of the links with their phases and anisotropy, over the whole lattice.
  [[nodiscard]] Plaquette plaquette() const;
  [[nodiscard]] double link_trace() const;

 private:
  friend struct detail::Access;
  std::shared_ptr<const detail::qcd::GaugeState> state_;
};

/// out = x + a D in, on the parities that `out` has. `in` must have those that D reads, and share
/// none of them with `out`. All three fields have one precision and one number of slices.
struct Hop {
  double a = 1;
  const Spinor* x = nullptr;  ///< Null is zero. It may be `out` or `in`.
  bool dagger = false;
  std::optional<Precision> wire{};  ///< Of the halo. By default the fields'.
  /// In a partitioned dimension that is left out, hops across the edge of the box are dropped.
  Dimensions dimensions = all_dimensions;
  Stream stream{};
  /// Other work to do while the faces travel. It is called once, and must leave `out`, `in` and
  /// `x` alone. What it throws is passed on once the exchange is over.
  std::function<void(Stream)> extra{};
  /// For the Wilson term. T D takes the place of D, T being the twist as `Twist` defines it. Under
  /// `dagger` its adjoint does, which twists first.
  std::optional<Twist> twist{};
  /// For the Wilson term. T x takes the place of x, or under `dagger` T^+ x.
  std::optional<Twist> x_twist{};
};

/// Collective. Acts on each slice of fields with 4 spins and 3 colours.
SEAM_API void wilson_hop(const Spinor& out, const Gauge& links, const Spinor& in,
                         const Hop& hop = {});

/// Local. The domain-wall hop between slices. It changes the parity only under `five_d_parity`.
SEAM_API void fifth_hop(const Spinor& out, double mass, const Spinor& in, const Hop& hop = {});

/// Collective. For 1 spin and 3 colours. The links carry the staggered phases.
SEAM_API void staggered_hop(const Spinor& out, const Gauge& fat_links, const Gauge& long_links,
                            const Spinor& in, const Hop& hop = {});

}  // namespace seam::lattice
