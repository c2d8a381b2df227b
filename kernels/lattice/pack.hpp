// The kernels that write all faces of a field to where the transport wants them.
#pragma once

#include <numeric>

#include "kernels/lattice/algebra.hpp"
#include "kernels/lattice/sites.hpp"

namespace seam::detail::qcd {

struct PackArguments {
  /// The blocks that must fit a GPU's multiprocessor if the kernel also passes gates.
  static constexpr int resident_beside_gates = 6;

  SpinorView field;
  /// Zone [mu][side] is the one that the receiver knows by that name: the forward one goes
  /// backward.
  Ghosts targets;
  Copies copies;
  int begin[5] = {};  ///< The first item of each dimension, and the end.

  [[nodiscard]] SEAM_SITE_FUNCTION int sites() const { return begin[4]; }

  /// The first item of zone 2 mu + side, or for 8 the end.
  [[nodiscard]] int first_item(int zone) const {
    return std::midpoint(begin[zone / 2], begin[(zone + 1) / 2]);
  }

 protected:
  struct FaceSite {
    int mu;
    int side;    ///< 0 for the backward zone, which takes this box's last layers.
    int index;   ///< In the zone.
    int source;  ///< In the field.
  };

  /// All but `source`.
  [[nodiscard]] SEAM_SITE_FUNCTION FaceSite place_of(int item) const {
    const int mu = item >= begin[3] ? 3 : item >= begin[2] ? 2 : item >= begin[1] ? 1 : 0;
    const int zone_sites = (begin[mu + 1] - begin[mu]) / 2;
    const int side = item - begin[mu] >= zone_sites ? 1 : 0;
    return {mu, side, item - begin[mu] - side * zone_sites, 0};
  }

  [[nodiscard]] SEAM_SITE_FUNCTION FaceSite find(int item, int parity) const {
    const Box& box = targets.box;
    FaceSite at = place_of(item);
    const int gap = at.side == 0 ? box.extents[at.mu] - targets.depth : 0;
    at.source = box.index(face_site(box, at.mu, parity, at.index, 0, gap));
    return at;
  }
};

/// Whole sites of any shape.
struct PackSites : PackArguments {
  /// The faces of dimension mu come from slice mu alone, as a gauge field's do.
  bool slice_by_dimension = false;

  SEAM_SITE_FUNCTION void operator()(int item, int copy) const {
    const int parity = copies.parity(copy);
    const int slice = copies.slice(copy);
    const FaceSite at = find(item, parity);
    const SiteArray from = field.sites(parity, slice_by_dimension ? at.mu : slice);
    const SiteArray to = targets.zone[at.mu][at.side].sites(parity, slice);
    if (to.precision != from.precision) {
      to.set(at.index, [&](int k) { return from.get<double>(at.source, k); });
      return;
    }
    const int site_bytes = from.reals * element_bytes(from.precision);
    switch (chunk_reals(from.precision, from.reals) * element_bytes(from.precision)) {
      case 16:
        copy_rows<16>(to, from, at, 0, site_bytes);
        break;
      case 8:
        copy_rows<8>(to, from, at, 0, site_bytes);
        break;
      case 4:
        copy_rows<4>(to, from, at, 0, site_bytes);
        break;
      default:
        copy_rows<2>(to, from, at, 0, site_bytes);
    }
    if (is_fixed(from.precision)) copy_rows<4>(to, from, at, site_bytes, site_bytes + 4);
  }

 private:
  /// Bytes `first` to `last` of a site, unchanged, so that fixed point is not rounded again.
  template <int Bytes>
  SEAM_SITE_FUNCTION static void copy_rows(const SiteArray& to, const SiteArray& from,
                                           const FaceSite& at, int first, int last) {
    struct alignas(Bytes) Chunk {
      unsigned char byte[Bytes];
    };
    for (int offset = first; offset < last; offset += Bytes) {
      reinterpret_cast<Chunk*>(to.data + times(offset, to.stride))[at.index] =
          reinterpret_cast<const Chunk*>(from.data + times(offset, from.stride))[at.source];
    }
  }
};

/// `project`, with `t_factor` in place of the 2 that multiplies the spins which t selects.
template <class Real>
SEAM_SITE_FUNCTION void project_face(Real (&half)[12], int mu, Real s, Real t_factor,
                                     const Real (&psi)[24]) {
  if (mu == 0) project<0>(half, s, psi);
  if (mu == 1) project<1>(half, s, psi);
  if (mu == 2) project<2>(half, s, psi);
  if (mu >= 3) {
    SEAM_UNROLL
    for (int k = 0; k < 12; ++k) half[k] = t_factor * (s > 0 ? psi[k] : psi[12 + k]);
  }
}

/// Wilson spinors, twisted or projected or both.
template <class Real>
struct PackWilson : PackArguments {
  static constexpr int resident_beside_gates = sizeof(Real) == 8 ? 4 : 6;

  bool projected = false;
  bool twisted = false;
  bool doublet = false;
  Real sign = 1;  ///< -1 under dagger.
  Real a = 1;
  Real b = 0;
  Real c = 0;
  Real t_factor = 2;  ///< The t projector selects two spins, and multiplies them by this.

  SEAM_SITE_FUNCTION void operator()(int item, int copy) const {
    const int parity = copies.parity(copy);
    const int slice = copies.slice(copy);
    const FaceSite at = find(item, parity);
    Real psi[24];
    field.sites(parity, slice).load(at.source, psi);
    if (twisted) twist(psi, parity, slice, at.source);

    const SiteArray to = targets.zone[at.mu][at.side].sites(parity, slice);
    if (!projected) {
      to.store(at.index, psi);
      return;
    }
    Real half[12];
    project_face(half, at.mu, at.side == 0 ? sign : -sign, t_factor, psi);
    to.store(at.index, half);
  }

 private:
  SEAM_SITE_FUNCTION void twist(Real (&psi)[24], int parity, int slice, int source) const {
    Real other[24] = {};
    if (doublet) field.sites(parity, slice ^ 1).load(source, other);
    qcd::twist(psi, other, a, doublet && (slice & 1) != 0 ? -sign * b : sign * b, c);
  }
};

/// `PackWilson` for what a Wilson term sends by default: one layer, projected, not twisted, and in
/// the field's precision, which is fixed16 if `Fixed`. It gives the same bits with fewer registers.
template <class Real, bool Fixed>
struct PackHalfSpinors : PackArguments {
  static constexpr int resident_beside_gates = sizeof(Real) == 8 ? 4 : 8;
  static constexpr Precision precision = Fixed ? Precision::fixed16 : precision_of<Real>;

  explicit PackHalfSpinors(const PackWilson<Real>& general)
      : PackArguments(general),
        sign_(general.sign),
        t_factor_(general.t_factor),
        planes_(targets.box.extents[2]) {
    for (int mu = 1, run = targets.box.extents[0] / 2; mu < 4; run *= targets.box.extents[mu++]) {
      run_[mu] = run;
      runs_[mu] = Divisor(run);
    }
    runs_[0] = Divisor(targets.box.extents[1] / 2);
  }

  SEAM_SITE_FUNCTION void operator()(int item, int copy) const {
    const int parity = copies.parity(copy);
    const int slice = copies.slice(copy);
    const FaceSite at = place_of(item);
    const int source = source_of(at, parity);
    SiteArray from = field.sites(parity, slice);
    SiteArray to = targets.zone[at.mu][at.side].sites(parity, slice);
    from.precision = to.precision = precision;

    const Real s = at.side == 0 ? sign_ : -sign_;
    Real half[12];
    if (at.mu == 3 && !Fixed) {
      if (s < 0) from.data += times(12, from.stride) * sizeof(Real);
      from.load(source, half);
      SEAM_UNROLL
      for (Real& value : half) value *= t_factor_;
    } else {
      Real psi[24];
      from.load(source, psi);
      project_face(half, at.mu, s, t_factor_, psi);
    }
    to.store(at.index, half);
  }

 private:
  [[nodiscard]] SEAM_SITE_FUNCTION int source_of(const FaceSite& at, int parity) const {
    const int* extents = targets.box.extents;
    const int last = extents[at.mu] - 1;
    const int layer = at.side == 0 ? last : 0;
    const int run = runs_[at.mu].into(at.index);
    if (at.mu != 0) return at.index + (run * last + layer) * run_[at.mu];
    // Of two rows in x, one has a site of this parity on the face. `run` is z + Z t.
    const int row = 2 * at.index + ((layer + run + planes_.into(run) + parity) & 1);
    return (row * extents[0] + layer) >> 1;
  }

  Real sign_;
  Real t_factor_;
  Divisor planes_;
  int run_[4] = {};  ///< How many sites of a face lie side by side in the field.
  Divisor runs_[4];  ///< For x, by the sites of a face at one z and t.
};

}  // namespace seam::detail::qcd
