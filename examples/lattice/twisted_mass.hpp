// An operator of the user's own, as one kernel for the host, CUDA and HIP:
//
//     out = (1 + 2i kappa mass gamma_5) in - kappa D in
#pragma once

#include <seam/lattice/link_view.hpp>
#include <seam/lattice/view.hpp>

struct TwistedMass {
  seam::lattice::SpinorView out;
  seam::lattice::SpinorView in;
  seam::lattice::LinkView links;
  seam::lattice::Ghosts ghosts;
  double kappa;
  double mass;

  SEAM_SITE_FUNCTION void operator()(int item) const {
    const seam::lattice::Box& box = ghosts.box;
    const int parity = item / box.half_volume();
    const int index = item % box.half_volume();
    const seam::lattice::Site site = box.site(parity, index);

    double psi[24];
    double sum[24];
    in.sites(parity).load(index, psi);
    for (int k = 0; k < 24; ++k) sum[k] = psi[k];
    add_gamma(sum, 2 * kappa * mass, 4, psi);

    for (int mu = 0; mu < 4; ++mu) {
      for (int step = -1; step <= 1; step += 2) {
        seam::lattice::Site next = site;
        next.x[mu] += step;
        double link[18];
        links.load(mu, step > 0 ? site : next, link);

        const bool outside = next.x[mu] < 0 || next.x[mu] == box.extents[mu];
        if (outside && (ghosts.dimensions >> mu & 1) != 0) {
          ghosts.sites(mu, next).load(ghosts.index(mu, next), psi);
        } else {
          next.x[mu] = (next.x[mu] + box.extents[mu]) % box.extents[mu];
          in.sites(1 - parity).load(box.index(next), psi);
        }

        double moved[24];
        multiply(moved, link, step < 0, psi);
        for (int k = 0; k < 24; ++k) sum[k] -= kappa * moved[k];
        add_gamma(sum, kappa * step, mu, moved);
      }
    }
    out.sites(parity).store(index, sum);
  }

  // to = U from, or U^+ from, on each spin.
  SEAM_SITE_FUNCTION static void multiply(double* to, const double* link, bool adjoint,
                                          const double* from) {
    for (int k = 0; k < 24; k += 2) {
      to[k] = to[k + 1] = 0;
      for (int column = 0; column < 6; column += 2) {
        const double* u = link + (adjoint ? 3 * column + k % 6 : 3 * (k % 6) + column);
        const double* v = from + (k - k % 6 + column);
        const double im = adjoint ? -u[1] : u[1];
        to[k] += u[0] * v[0] - im * v[1];
        to[k + 1] += u[0] * v[1] + im * v[0];
      }
    }
  }

  // to += factor gamma_mu from, where 4 stands for i gamma_5. A row's one entry is a power of i.
  SEAM_SITE_FUNCTION static void add_gamma(double* to, double factor, int mu, const double* from) {
    const int partner[5] = {3, 3, 2, 0, 2};  // The entry's column is the row's number XOR this.
    const int power[5][4] = {{1, 1, 3, 3}, {0, 2, 2, 0}, {1, 3, 3, 1}, {0, 0, 2, 2}, {1, 1, 1, 1}};
    for (int k = 0; k < 24; k += 2) {
      const double* v = from + (6 * (k / 6 ^ partner[mu]) + k % 6);
      const bool imaginary = power[mu][k / 6] % 2 == 1;
      const double weight = power[mu][k / 6] < 2 ? factor : -factor;
      to[k] += weight * (imaginary ? -v[1] : v[0]);
      to[k + 1] += weight * (imaginary ? v[0] : v[1]);
    }
  }
};
