// The sources that fill a whole field.
#pragma once

#include <cmath>

#include "kernels/lattice/fields.hpp"

namespace seam::detail::qcd {

/// offset + sin(pi half_waves x_mu / extent), in global coordinates, as a real part.
struct FillSource {
  SpinorView field;
  Copies copies;
  Placed place;
  double offset = 0;
  int mu = 0;
  int half_waves = 0;
  int component = -1;  ///< The one complex number of a site that is not zero, or -1 for all.
  int corner = -1;     ///< Only sites whose odd coordinates are this set are not zero; -1 for all.

  [[nodiscard]] SEAM_SITE_FUNCTION int sites() const { return place.box.half_volume(); }

  SEAM_SITE_FUNCTION void operator()(int index, int copy) const {
    const int parity = copies.parity(copy);
    const Site site = place.box.site(parity, index);
    int odd = 0;  // A box's origin is even.
    for (int nu = 0; nu < 4; ++nu) odd |= (site.x[nu] & 1) << nu;
    double value = corner < 0 || corner == odd ? offset : 0;
    if (half_waves != 0) {
      const long long extent = place.extents[mu];
      const long long steps = static_cast<long long>(half_waves) * (place.origin[mu] + site.x[mu]);
      value += std::sin(3.14159265358979323846 * static_cast<double>(steps % (2 * extent)) /
                        static_cast<double>(extent));
    }
    field.sites(parity, copies.slice(copy)).set(index, [&](int k) {
      return (component < 0 ? k % 2 == 0 : k == 2 * component) ? value : 0.0;
    });
  }
};

}  // namespace seam::detail::qcd
