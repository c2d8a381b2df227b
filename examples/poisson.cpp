// Solves -Laplace(u) = f in a box with u = 0 on its walls, by spectral elements and conjugate
// gradients, and checks that the error falls spectrally with the order. This one source runs on the
// host, with CUDA and with HIP. Look at Poisson::multiply for how Seam is used.
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numbers>
#include <numeric>
#include <seam/seam.hpp>
#include <utility>
#include <vector>

#include "portable_loops.hpp"

constexpr double pi = std::numbers::pi;
constexpr std::array<int, 3> box{2, 2, 10};  // In elements.
constexpr double side = 0.5;                 // Of an element.

// The exact solution is wave(x) wave(y) sin(pi z).
double wave(double t) { return std::exp(t) * std::sin(pi * t); }
double wave_curvature(double t) {
  return std::exp(t) * ((1 - pi * pi) * std::sin(pi * t) + 2 * pi * std::cos(pi * t));
}

/// The Gauss-Lobatto-Legendre basis on [0, side].
struct Basis {
  int n;
  std::vector<double> node, weight, stiffness;

  explicit Basis(int order) : n(order + 1) {
    std::vector<double> legendre;
    for (int i = 0; i < n; ++i) {
      double x = -std::cos(pi * i / order);
      double p = 0;
      for (int newton = 0; newton < 20; ++newton) {
        double below = 1;
        p = x;
        for (int k = 2; k < n; ++k) {
          below = std::exchange(p, ((2 * k - 1) * x * p - (k - 1) * below) / k);
        }
        x -= (x * p - below) / (n * p);
      }
      node.push_back(side * (x + 1) / 2);
      weight.push_back(side / (order * n * p * p));
      legendre.push_back(p);
    }
    const auto slope = [&](int at, int of) {
      if (at != of) return legendre[at] / (legendre[of] * (node[at] - node[of]));
      return at == 0 ? -order * n / (2 * side) : at == order ? order * n / (2 * side) : 0;
    };
    stiffness.resize(node.size() * node.size());
    for (int ij = 0; ij < n * n; ++ij) {
      for (int k = 0; k < n; ++k) stiffness[ij] += weight[k] * slope(k, ij / n) * slope(k, ij % n);
    }
  }
};

/// This rank's points, element after element.
struct Mesh {
  int elements = 0;
  std::vector<std::int64_t> ids, walls;
  std::vector<double> exact, load;

  Mesh(const Basis& basis, int rank, int ranks) {
    const int n = basis.n;
    const int total = box[0] * box[1] * box[2];
    for (int e = total * rank / ranks; e < total * (rank + 1) / ranks; ++e, ++elements) {
      for (int p = 0; p < n * n * n; ++p) {
        const std::array cell{e % box[0], e / box[0] % box[1], e / (box[0] * box[1])};
        const std::array local{p % n, p / n % n, p / (n * n)};
        std::array<double, 3> x{};
        std::int64_t id = 0;
        double mass = 1;
        bool on_wall = false;
        for (int d = 0; d < 3; ++d) {
          const int line = cell[d] * (n - 1) + local[d];
          const int last_line = box[d] * (n - 1);
          id = id * (last_line + 1) + line;
          on_wall = on_wall || line == 0 || line == last_line;
          x[d] = side * cell[d] + basis.node[local[d]];
          mass *= basis.weight[local[d]];
        }
        if (on_wall) walls.push_back(std::ssize(ids));
        ids.push_back(id + 1);  // Id 0 would take no part.
        exact.push_back(wave(x[0]) * wave(x[1]) * std::sin(pi * x[2]));
        const double across = wave_curvature(x[0]) * wave(x[1]) + wave(x[0]) * wave_curvature(x[1]);
        load.push_back(mass * (pi * pi * exact.back() - across * std::sin(pi * x[2])));
      }
    }
  }
};

using Vector = DeviceArray<double>;

struct Poisson {
  int n, points;
  seam::GatherScatter gs;
  seam::Mask walls;
  Vector weight, stiffness;
  Vector share;  // 1 / multiplicity, so that a point counts once in a dot product.
  Vector partial_sums;
  DeviceArray<std::int64_t> boundary, interior;  // Elements that touch other ranks, and the rest.

  Poisson(const Basis& basis, const Mesh& mesh)
      : n(basis.n),
        points(static_cast<int>(mesh.ids.size())),
        gs(MPI_COMM_WORLD, mesh.ids, {.backend = backend}),
        walls(gs.mask(mesh.walls)),
        weight(basis.weight),
        stiffness(basis.stiffness),
        share(shares()),
        partial_sums(std::vector<double>(mesh.ids.size() / n)),
        boundary(elements(mesh, true)),
        interior(elements(mesh, false)) {}

  [[nodiscard]] std::vector<double> shares() const {
    std::vector<double> result;
    for (const auto copies : gs.multiplicity()) result.push_back(1 / static_cast<double>(copies));
    return result;
  }

  [[nodiscard]] std::vector<std::int64_t> elements(const Mesh& mesh, bool touching) const {
    const auto touch = gs.boundary_elements(static_cast<std::size_t>(n) * n * n);
    std::vector<std::int64_t> result;
    for (int e = 0; e < mesh.elements; ++e) {
      if (std::binary_search(touch.begin(), touch.end(), e) == touching) result.push_back(e);
    }
    return result;
  }

  /// au = A u. The interior elements are computed while the messages travel.
  void multiply(Vector& u, Vector& au) {
    multiply_elements(boundary, u.data(), au.data());
    seam::Pending pending = gs.start(au, {.mask = &walls});
    multiply_elements(interior, u.data(), au.data());
    pending.finish();
  }

  void multiply_elements(DeviceArray<std::int64_t>& list, const double* u, double* au) {
    const int m = n;
    const int volume = m * m * m;
    const std::int64_t* element = list.data();
    const double* w = weight.data();
    const double* s = stiffness.data();
    for_each(
        static_cast<int>(list.size()) * volume, LOOP_BODY(int thread) {
          const int i = thread % m, j = thread / m % m, k = thread % volume / (m * m);
          const std::int64_t first = element[thread / volume] * volume;
          const double* v = u + first;
          double x = 0, y = 0, z = 0;
          for (int l = 0; l < m; ++l) {
            x += s[i * m + l] * v[l + m * (j + m * k)];
            y += s[j * m + l] * v[i + m * (l + m * k)];
            z += s[k * m + l] * v[i + m * (j + m * l)];
          }
          au[first + thread % volume] = x * w[j] * w[k] + y * w[i] * w[k] + z * w[i] * w[j];
        });
  }

  double dot(Vector& left, Vector& right) {
    const double *a = left.data(), *b = right.data(), *c = share.data();
    double* partial = partial_sums.data();
    const int count = points, lanes = points / n;
    for_each(
        lanes, LOOP_BODY(int lane) {
          double sum = 0;
          for (int i = lane; i < count; i += lanes) sum += a[i] * b[i] * c[i];
          partial[lane] = sum;
        });
    const std::vector<double> sums = to_host(partial_sums);
    double sum = std::accumulate(sums.begin(), sums.end(), 0.0);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
  }

  /// y = a x + b y
  void combine(double a, Vector& x, double b, Vector& y) const {
    const double* from = x.data();
    double* to = y.data();
    for_each(points, LOOP_BODY(int i) { to[i] = a * from[i] + b * to[i]; });
  }

  std::vector<double> solve(const std::vector<double>& load) {
    const std::vector<double> zeros(load.size());
    Vector residual(load), u(zeros), direction(zeros), product(zeros);
    gs.apply(residual, {.mask = &walls});
    double norm = dot(residual, residual);
    const double target = 1e-26 * norm;
    double beta = 0;
    for (int iteration = 0; iteration < 2000 && norm > target; ++iteration) {
      combine(1, residual, beta, direction);
      multiply(direction, product);
      const double alpha = norm / dot(direction, product);
      combine(alpha, direction, 1, u);
      combine(-alpha, product, 1, residual);
      const double previous = std::exchange(norm, dot(residual, residual));
      beta = norm / previous;
    }
    return to_host(u);
  }
};

/// The root mean square of the error at the points.
double error_at(int order, int rank, int ranks) {
  const Basis basis(order);
  const Mesh mesh(basis, rank, ranks);
  Poisson poisson(basis, mesh);
  std::vector<double> difference = poisson.solve(mesh.load);
  for (std::size_t i = 0; i < difference.size(); ++i) difference[i] -= mesh.exact[i];
  Vector error(difference);
  return std::sqrt(poisson.dot(error, error) /
                   static_cast<double>(poisson.gs.global_unique_count()));
}

int main(int argc, char** argv) try {
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (!select_device(rank)) {
    if (rank == 0) std::puts("Skipped: there is no GPU.");
    MPI_Finalize();
    return 77;
  }

  bool spectral = true;
  double error = 1;
  for (const int order : {3, 5, 7, 9}) {
    const double previous = std::exchange(error, error_at(order, rank, ranks));
    spectral = spectral && error < previous / 50;
    if (rank == 0) std::printf("order %d: error %.3e\n", order, error);
  }
  MPI_Finalize();
  return spectral && error < 1e-9 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return MPI_Abort(MPI_COMM_WORLD, 1);
}
