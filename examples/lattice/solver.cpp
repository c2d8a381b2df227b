// The sources of all 12 spins and colours are slices of one field, so each exchange serves them
// all. The hops run on the lattice's back end. The vector sums stay on the host, which keeps this
// file free of kernels; a production solver would do them on the device.
#include "solver.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace example {
namespace {

using namespace seam::lattice;

/// [parity][slice][index][spin][colour][re, im], in the DeGrand-Rossi basis. There gamma_5 is
/// diag(1, 1, -1, -1), so the first 6 of a site's 12 components have positive chirality.
using Vector = std::vector<double>;
constexpr int components = 12;

double dot(MPI_Comm comm, const Vector& x, const Vector& y) {
  double sum = std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, comm);
  return sum;
}

/// y = a x + b y.
void combine(double a, const Vector& x, double b, Vector& y) {
  for (std::size_t k = 0; k < y.size(); ++k) y[k] = a * x[k] + b * y[k];
}

Vector to_host(const Spinor& field) {
  const SpinorFormat& format = field.format();
  Vector values(static_cast<std::size_t>(field.lattice().box().half_volume()) * 2 * components *
                static_cast<std::size_t>(format.slices) * (format.parity == Parity::both ? 2 : 1));
  field.store(values);
  return values;
}

/// Where in a Vector of both parities a component of a site begins.
std::size_t offset(const Spinor& field, const Site& site, int slice, int component) {
  const SpinorFormat& format = field.format();
  const Box& box = field.lattice().box();
  const int parity = (site.parity() + (format.five_d_parity ? slice : 0)) % 2;
  const std::ptrdiff_t row = parity * format.slices + slice;
  return static_cast<std::size_t>(
      2 * ((row * box.half_volume() + box.index(site)) * components + component));
}

/// A point at (0, 0, 0, source_time), on the wall of its chirality, smeared five times by
/// b += 0.2 (hops in space - 6 b). Those hops are (D + D^+) / 2 with the time links set to zero.
Vector smeared_source(const Spinor& b, const Spinor& scratch, Vector links,
                      const Problem& problem) {
  const Lattice& lattice = b.lattice();
  for (auto site = links.begin(); site != links.end(); site += 72) std::fill_n(site + 54, 18, 0.0);
  const Gauge spatial(lattice, links, {problem.links.precision});

  Vector source = to_host(b);
  const auto [x0, y0, z0, t0] = lattice.origin();
  const int t = problem.source_time - t0;
  if (x0 == 0 && y0 == 0 && z0 == 0 && t >= 0 && t < lattice.box().extents[3]) {
    for (int k = 0; k < components; ++k) {
      source[offset(b, {{0, 0, 0, t}}, k * problem.ls + (k < 6 ? 0 : problem.ls - 1), k)] = 1;
    }
  }
  for (int step = 0; step < 5; ++step) {
    b.load(source);
    wilson_hop(scratch, spatial, b, {.a = 0.5});
    wilson_hop(scratch, spatial, b, {.a = 0.5, .x = &scratch, .dagger = true});
    combine(0.2, to_host(scratch), 1 - 0.2 * 6, source);
  }
  return source;
}

/// Solves `apply(x) = r` for a positive definite operator. Counts its iterations.
template <class Operator>
Vector conjugate_gradients(MPI_Comm comm, const Operator& apply, Vector r, double tolerance,
                           int& iterations) {
  Vector x(r.size());
  Vector p = r;
  double norm2 = dot(comm, r, r);
  const double goal = tolerance * tolerance * norm2;
  for (iterations = 0; !(norm2 <= goal); ++iterations) {
    if (iterations == 10'000 || !std::isfinite(norm2)) {
      throw std::runtime_error("conjugate gradients did not converge");
    }
    const Vector ap = apply(p);
    const double alpha = norm2 / dot(comm, p, ap);
    combine(alpha, p, 1, x);
    combine(-alpha, ap, 1, r);
    const double previous = norm2;
    norm2 = dot(comm, r, r);
    combine(1, r, norm2 / previous, p);
  }
  return x;
}

/// The sum of |quark|^2 over each time slice. A domain wall's quark has its positive chirality on
/// the last slice and its negative chirality on the first.
Vector correlator(MPI_Comm comm, const Spinor& solution, int ls) {
  const Lattice& lattice = solution.lattice();
  const Vector x = to_host(solution);
  Vector sums(static_cast<std::size_t>(lattice.geometry().extents[3]));
  for (int n = 0; n < 2 * lattice.box().half_volume(); ++n) {
    const Site site = lattice.box().site(n % 2, n / 2);
    const int t = lattice.origin()[3] + site.x[3];
    for (int source = 0; source < components; ++source) {
      for (int k = 0; k < components; ++k) {
        const double* z = &x[offset(solution, site, source * ls + (k < 6 ? ls - 1 : 0), k)];
        sums[static_cast<std::size_t>(t)] += z[0] * z[0] + z[1] * z[1];
      }
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, sums.data(), static_cast<int>(sums.size()), MPI_DOUBLE, MPI_SUM,
                comm);
  return sums;
}

}  // namespace

Pion solve_pion(MPI_Comm comm, const Lattice& lattice, const Vector& links,
                const Problem& problem) {
  const int ls = problem.ls;
  const SpinorFormat format{
      .precision = problem.links.precision, .slices = components * ls, .five_d_parity = ls > 1};
  const Spinor b(lattice, format), x(lattice, format), work(lattice, format);
  const Gauge gauge(lattice, links, problem.links);

  // out = base + a H in, where a null `base` is zero.
  const auto hop = [&](const Spinor& out, const Spinor* base, double a, const Spinor& in,
                       bool dagger = false) {
    wilson_hop(out, gauge, in, {.a = a, .x = base, .dagger = dagger});
    for (int source = 0; ls > 1 && source < components; ++source) {
      const Spinor wall = out.component(source * ls, ls);
      fifth_hop(wall, problem.wall_mass, in.component(source * ls, ls),
                {.a = a, .x = &wall, .dagger = dagger});
    }
  };

  // Dividing by the diagonal leaves (1 - kappa H) x = b. H links only sites of opposite parity, so
  // the odd sites obey S x = b + kappa H b, with S = 1 - kappa^2 H H.
  const double kappa = 0.5 / problem.diagonal;
  const Spinor even = work.even(), odd = x.odd(), b_even = b.even(), b_odd = b.odd();
  const auto apply_schur = [&](bool dagger) {
    hop(even, nullptr, 1, odd, dagger);
    hop(odd, &odd, -kappa * kappa, even, dagger);
  };
  const auto normal_operator = [&](const Vector& p) {
    odd.load(p);
    apply_schur(false);
    apply_schur(true);
    return to_host(odd);
  };

  Pion pion;
  Vector source = smeared_source(b, work, links, problem);
  pion.source_norm2 = dot(comm, source, source);
  for (double& value : source) value /= problem.diagonal;
  b.load(source);

  hop(odd, &b_odd, kappa, b_even);
  apply_schur(true);
  odd.load(
      conjugate_gradients(comm, normal_operator, to_host(odd), problem.tolerance, pion.iterations));
  hop(x.even(), &b_even, kappa, odd);

  hop(work, &x, -kappa, x);
  Vector residual = to_host(work);
  combine(1, source, -1, residual);
  pion.residual = std::sqrt(dot(comm, residual, residual) / dot(comm, source, source));
  pion.correlator = correlator(comm, x, ls);
  return pion;
}

}  // namespace example
