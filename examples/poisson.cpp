// Solves -Laplace(u) = f in a locally refined box with u = 0 on its walls, by spectral elements and
// conjugate gradients, and checks that the error falls spectrally with the order. This one source
// runs on the host, with CUDA and with HIP. Look at Poisson::multiply for how Seam is used.
//
//     SEAM_OPTIONS=reduction=reproducible mpirun -n 7 poisson_host --residuals
//
// prints every residual in full, and they are the same on any number of ranks. On a GPU, --graph
// times an iteration as it is here, and as a graph that is replayed.
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numbers>
#include <seam/seam.hpp>
#include <string_view>
#include <utility>
#include <vector>

#include "portable_loops.hpp"
#include "refined_box.hpp"
#ifdef GPU
#include "replayed_solver.hpp"
#endif

constexpr double pi = std::numbers::pi;

// The exact solution is wave(x) wave(y) sin(pi z).
double wave(double t) { return std::exp(t) * std::sin(pi * t); }
double wave_curvature(double t) {
  return std::exp(t) * ((1 - pi * pi) * std::sin(pi * t) + 2 * pi * std::cos(pi * t));
}
double exact(const std::array<double, 3>& x) {
  return wave(x[0]) * wave(x[1]) * std::sin(pi * x[2]);
}

/// f times the mass matrix, element by element.
std::vector<double> load_on(const Basis& basis, const RefinedBox& mesh) {
  const std::size_t n = basis.node.size();
  std::vector<double> load;
  for (const auto& x : mesh.positions) {
    const std::size_t p = load.size();
    const double mass = std::pow(mesh.sides[p / (n * n * n)], 3) * basis.weight[p % n] *
                        basis.weight[p / n % n] * basis.weight[p / (n * n) % n];
    const double across = wave_curvature(x[0]) * wave(x[1]) + wave(x[0]) * wave_curvature(x[1]);
    load.push_back(mass * (pi * pi * exact(x) - across * std::sin(pi * x[2])));
  }
  return load;
}

using Vector = DeviceArray<double>;

struct Poisson {
  int n, points;
  seam::GatherScatter gs;
  seam::Mask walls;
  seam::Transform hanging;
  Vector weight, stiffness, sides;
  DeviceArray<std::int64_t> boundary, interior;  // Elements that touch other ranks, and the rest.
  int iterations = 0;

  Poisson(const Basis& basis, const RefinedBox& mesh,
          const seam::Options& options = {.backend = backend})
      : n(basis.n),
        points(static_cast<int>(mesh.ids.size())),
        gs(MPI_COMM_WORLD, mesh.ids, options),
        walls(gs.mask(mesh.walls)),
        hanging(gs.transform(mesh.hanging)),
        weight(basis.weight),
        stiffness(basis.stiffness),
        sides(mesh.sides),
        boundary(elements(mesh, true)),
        interior(elements(mesh, false)) {}

  [[nodiscard]] std::vector<std::int64_t> elements(const RefinedBox& mesh, bool touching) const {
    const auto touch = gs.boundary_elements(static_cast<std::size_t>(n) * n * n);
    std::vector<std::int64_t> result;
    for (int e = 0; e < std::ssize(mesh.sides); ++e) {
      if (std::binary_search(touch.begin(), touch.end(), e) == touching) result.push_back(e);
    }
    return result;
  }

  /// au = A u. The interior elements are computed while the messages travel.
  void multiply(Vector& u, Vector& au) {
    multiply_elements(boundary, u.data(), au.data());
    seam::Pending pending = gs.start(au, {.mask = &walls, .transform = &hanging});
    multiply_elements(interior, u.data(), au.data());
    pending.finish();
  }

  void multiply_elements(DeviceArray<std::int64_t>& list, const double* u, double* au) {
    const int m = n;
    const int volume = m * m * m;
    const std::int64_t* element = list.data();
    const double* w = weight.data();
    const double* s = stiffness.data();
    const double* h = sides.data();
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
          au[first + thread % volume] =
              h[first / volume] * (x * w[j] * w[k] + y * w[i] * w[k] + z * w[i] * w[j]);
        });
  }

  double dot(Vector& left, Vector& right) { return gs.dot(left, right, {}, &hanging); }

  /// y = a x + b y
  void combine(double a, Vector& x, double b, Vector& y) const {
    const double* from = x.data();
    double* to = y.data();
    for_each(points, LOOP_BODY(int i) { to[i] = a * from[i] + b * to[i]; });
  }

  std::vector<double> solve(const std::vector<double>& load, bool print) {
    const std::vector<double> zeros(load.size());
    Vector residual(load), u(zeros), direction(zeros), product(zeros);
    gs.apply(residual, {.mask = &walls, .transform = &hanging});
    double norm = dot(residual, residual);
    const double target = 1e-24 * norm;
    double beta = 0;
    for (iterations = 0; iterations < 2000 && norm > target; ++iterations) {
      combine(1, residual, beta, direction);
      multiply(direction, product);
      const double alpha = norm / dot(direction, product);
      combine(alpha, direction, 1, u);
      combine(-alpha, product, 1, residual);
      const double previous = std::exchange(norm, dot(residual, residual));
      beta = norm / previous;
      if (print) std::printf("%4d  %a\n", iterations, std::sqrt(norm));
    }
    return to_host(u);
  }
};

/// The root mean square of the error at the points.
double error_at(int order, int rank, int ranks, bool print) {
  const Basis basis(order);
  const RefinedBox mesh(basis, rank, ranks);
  Poisson poisson(basis, mesh);
  std::vector<double> difference = poisson.solve(load_on(basis, mesh), print);
  for (std::size_t i = 0; i < difference.size(); ++i) difference[i] -= exact(mesh.positions[i]);
  Vector error(difference);
  return std::sqrt(poisson.dot(error, error) /
                   static_cast<double>(poisson.gs.global_unique_count()));
}

/// Whether calls and replays under progress=thread come to the plain solver's solution.
bool time_iterations([[maybe_unused]] int rank, [[maybe_unused]] int ranks) {
#ifdef GPU
  const Basis basis(7);
  const RefinedBox mesh(basis, rank, ranks);
  const std::vector<double> load = load_on(basis, mesh);
  const auto report = [&](const char* name, double seconds, const Poisson& poisson) {
    if (rank != 0) return;
    std::printf("%-8s %7.1f us  %s\n", name, 1e6 * seconds,
                to_string(poisson.gs.describe()).c_str());
  };
  Poisson plain(basis, mesh, {.backend = backend, .progress = seam::Progress::off});
  const std::vector<double> solution = plain.solve(load, false);
  const double begun = MPI_Wtime();
  plain.solve(load, false);
  report("plain", (MPI_Wtime() - begun) / plain.iterations, plain);

  check(GPU(StreamCreate)(&loop_stream));
  const seam::Options options{.backend = backend, .progress = seam::Progress::thread};
  Poisson threaded(basis, mesh, options);
  bool same = true;
  for (const bool replays : {false, true}) {
    ReplayedSolver solver(threaded, load, options);
    report(replays ? "replayed" : "queued", solver.run(plain.iterations, replays), threaded);
    same &= std::ranges::equal(to_host(solver.u), solution,
                               [](double a, double b) { return std::abs(a - b) < 1e-8; });
  }
  return same;
#else
  throw std::runtime_error("--graph needs a GPU; run poisson_gpu");
#endif
}

int main(int argc, char** argv) try {
  int rank = 0;
  int ranks = 0;
  const std::string_view flag = argc > 1 ? argv[1] : "";
  int level = 0;
  MPI_Init_thread(&argc, &argv, flag == "--graph" ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                  &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (!select_device(rank)) {
    if (rank == 0) std::puts("Skipped: there is no GPU.");
    MPI_Finalize();
    return 77;
  }
  if (flag == "--graph") {
    const bool same = time_iterations(rank, ranks);
    MPI_Finalize();
    return same ? 0 : 1;
  }

  const bool print = rank == 0 && flag == "--residuals";
  bool spectral = true;
  double error = 1;
  for (const int order : {3, 5, 7, 9}) {
    const double previous = std::exchange(error, error_at(order, rank, ranks, print));
    spectral = spectral && error < previous / 50;
    if (rank == 0) std::printf("order %d: error %.3e\n", order, error);
  }
  MPI_Finalize();
  return spectral && error < 1e-9 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return MPI_Abort(MPI_COMM_WORLD, 1);
}
