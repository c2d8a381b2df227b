// Applies the kernel of twisted_mass.hpp in a single pass, on compressed links, and checks it
// against a plain sum over whole matrices.
#include "twisted_mass.hpp"

#include <mpi.h>

#include <cmath>
#include <complex>
#include <cstdio>
#include <numbers>
#include <seam/lattice.hpp>
#include <vector>

#include "../portable_loops.hpp"

namespace {

using namespace seam::lattice;
using Complex = std::complex<double>;

constexpr Coordinates extents{4, 4, 4, 12};
constexpr double kappa = 0.12;
constexpr double mass = 0.3;

void apply_twisted_mass(const Spinor& out, const Gauge& links, const Spinor& in) {
  const auto pass = [&](const Ghosts& ghosts, seam::Stream stream) {
    for_each(2 * ghosts.box.half_volume(),
             TwistedMass{out.view(), in.view(), links.view(), ghosts, kappa, mass}, stream);
  };
  apply({.name = "twisted_mass", .single_pass = pass}, in);
}

// The test fields and the plain sum are functions of global coordinates.

double angle(const Coordinates& x, int number) {
  double value = number;
  for (std::size_t mu = 0; mu < 4; ++mu) value = 13 * value + (x[mu] + extents[mu]) % extents[mu];
  return std::fmod(value, 2 * std::numbers::pi);
}

Complex psi_at(const Coordinates& x, int spin, int colour) {
  return std::polar(1.0 + spin, (1 + colour) * angle(x, spin));
}

// A Fourier matrix between two diagonal ones, each of determinant 1.
Complex link_at(const Coordinates& x, int mu, int row, int column) {
  const double fourier = std::numbers::pi * (4 * row * column + 1) / 6;
  return std::polar(std::numbers::inv_sqrt3,
                    (row - 1) * angle(x, mu) + fourier + (column - 1) * angle(x, 4 + mu) / 2);
}

Complex plain_sum(const Coordinates& x, int spin, int colour) {
  constexpr Complex i{0, 1};
  static const Complex gamma[5][4][4] = {{{0, 0, 0, i}, {0, 0, i, 0}, {0, -i, 0, 0}, {-i, 0, 0, 0}},
                                         {{0, 0, 0, 1}, {0, 0, -1, 0}, {0, -1, 0, 0}, {1, 0, 0, 0}},
                                         {{0, 0, i, 0}, {0, 0, 0, -i}, {-i, 0, 0, 0}, {0, i, 0, 0}},
                                         {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, -1, 0}, {0, 0, 0, -1}},
                                         {{0, 0, 1, 0}, {0, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}}};
  Complex sum = 0;
  for (int s = 0; s < 4; ++s) {
    const double unit = s == spin ? 1 : 0;
    sum += (unit + 2 * kappa * mass * i * gamma[4][spin][s]) * psi_at(x, s, colour);
    for (int mu = 0; mu < 4; ++mu) {
      Coordinates ahead = x;
      Coordinates behind = x;
      const bool leaves_ahead = ++ahead[static_cast<std::size_t>(mu)] == extents[3] && mu == 3;
      const bool leaves_behind = --behind[static_cast<std::size_t>(mu)] < 0 && mu == 3;
      for (int c = 0; c < 3; ++c) {
        sum -= (leaves_ahead ? -kappa : kappa) * (unit - gamma[mu][spin][s]) *
               link_at(x, mu, colour, c) * psi_at(ahead, s, c);
        sum -= (leaves_behind ? -kappa : kappa) * (unit + gamma[mu][spin][s]) *
               std::conj(link_at(behind, mu, c, colour)) * psi_at(behind, s, c);
      }
    }
  }
  return sum;
}

// `count` numbers for each of this rank's sites, in an application's order.
template <class Value>
std::vector<Complex> sample(const Lattice& lattice, int count, Value value) {
  std::vector<Complex> numbers;
  const int half = lattice.box().half_volume();
  for (int item = 0; item < 2 * half; ++item) {
    const Site site = lattice.box().site(item / half, item % half);
    Coordinates x = lattice.origin();
    for (std::size_t mu = 0; mu < 4; ++mu) x[mu] += site.x[mu];
    for (int k = 0; k < count; ++k) numbers.push_back(value(x, k));
  }
  return numbers;
}

// The numbers of this rank that differ.
int count_errors() {
  const Lattice lattice(MPI_COMM_WORLD, {.extents = extents, .forced = 0b0001},
                        {.backend = backend});
  const Gauge links(
      lattice,
      sample(lattice, 36, [](auto x, int k) { return link_at(x, k / 9, k / 3 % 3, k % 3); }),
      {.boundary_phase = {1.0, 1.0, 1.0, -1.0}, .numbers = 12});
  const Spinor in(lattice);
  const Spinor out(lattice);
  const HostOrder order{.basis = Basis::ukqcd};
  in.load(sample(lattice, 12, [](auto x, int k) { return psi_at(x, k / 3, k % 3); }), order);

  apply_twisted_mass(out, links, in);

  const auto expected =
      sample(lattice, 12, [](auto x, int k) { return plain_sum(x, k / 3, k % 3); });
  std::vector<Complex> result(expected.size());
  out.store(result, order);
  int errors = 0;
  for (std::size_t k = 0; k < result.size(); ++k)
    errors += std::abs(result[k] - expected[k]) < 1e-12 ? 0 : 1;
  return errors;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int status = 77;  // No GPU: CTest skips it.
  if (select_device(rank)) {
    int errors = count_errors();
    MPI_Allreduce(MPI_IN_PLACE, &errors, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) std::printf("%d numbers differ from the plain sum\n", errors);
    status = errors == 0 ? 0 : 1;
  }
  MPI_Finalize();
  return status;
}
