// The kernels that write all faces of a field to where the transport wants them.
#pragma once

#include <numeric>

#include "kernels/lattice/algebra.hpp"
#include "kernels/lattice/sites.hpp"

namespace seam::detail::qcd {

struct PackArguments {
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

  [[nodiscard]] SEAM_SITE_FUNCTION FaceSite find(int item, int parity) const {
    const Box& box = targets.box;
    const int mu = item >= begin[3] ? 3 : item >= begin[2] ? 2 : item >= begin[1] ? 1 : 0;
    const int zone_sites = (begin[mu + 1] - begin[mu]) / 2;
    const int side = item - begin[mu] >= zone_sites ? 1 : 0;
    const int index = item - begin[mu] - side * zone_sites;
    const int gap = side == 0 ? box.extents[mu] - targets.depth : 0;
    return {mu, side, index, box.index(face_site(box, mu, parity, index, 0, gap))};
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

/// Wilson spinors, twisted or projected or both.
template <class Real>
struct PackWilson : PackArguments {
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
    const Real s = at.side == 0 ? sign : -sign;
    Real half[12];
    if (at.mu == 0) project<0>(half, s, psi);
    if (at.mu == 1) project<1>(half, s, psi);
    if (at.mu == 2) project<2>(half, s, psi);
    if (at.mu >= 3) {
      SEAM_UNROLL
      for (int k = 0; k < 12; ++k) half[k] = t_factor * (s > 0 ? psi[k] : psi[12 + k]);
    }
    to.store(at.index, half);
  }

 private:
  SEAM_SITE_FUNCTION void twist(Real (&psi)[24], int parity, int slice, int source) const {
    Real other[24] = {};
    if (doublet) field.sites(parity, slice ^ 1).load(source, other);
    qcd::twist(psi, other, a, doublet && (slice & 1) != 0 ? -sign * b : sign * b, c);
  }
};

}  // namespace seam::detail::qcd
