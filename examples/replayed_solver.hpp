// For poisson.cpp: conjugate gradients that never bring a number to the host, so that one iteration
// is a graph. All that it takes of Seam is progress=thread.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <seam/seam.hpp>
#include <vector>

#include "portable_loops.hpp"

// `gs.dot` adds over the ranks on the host. So here each rank multiplies its own points, one factor
// being summed over the elements and the other not, and the ranks add up through one shared id.
template <class Problem>
struct ReplayedSolver {
  using Vector = DeviceArray<double>;

  Problem& problem;
  seam::GatherScatter own_points, all_ranks;
  Vector unsummed, residual, u, direction, product;
  Vector norm{std::vector{0.0}}, previous_norm{std::vector{1.0}}, curvature{std::vector{0.0}};

  ReplayedSolver(Problem& given, const std::vector<double>& load, const seam::Options& options)
      : problem(given),
        own_points(MPI_COMM_SELF, std::vector<std::int64_t>(load.size()), options),
        all_ranks(MPI_COMM_WORLD, std::vector<std::int64_t>{1}, options),
        unsummed(load),
        residual(load),
        u(std::vector<double>(load.size())),
        direction(std::vector<double>(load.size())),
        product(std::vector<double>(load.size())) {
    sum_residual();  // First calls tune and allocate, which a graph cannot.
  }

  void dot(Vector& left, Vector& right, Vector& result) {
    own_points.dot({{left, right}}, result, loop_stream);
    all_ranks.apply(result, seam::Op::sum, loop_stream);
  }

  void sum_residual() {
    problem.gs.apply(
        residual, {.mask = &problem.walls, .stream = loop_stream, .transform = &problem.hanging});
    dot(unsummed, residual, norm);
  }

  void iterate() {
    double *r = residual.data(), *s = unsummed.data(), *x = u.data();
    double *p = direction.data(), *ap = product.data();
    double *rr = norm.data(), *old_rr = previous_norm.data(), *pap = curvature.data();
    for_each(problem.points, LOOP_BODY(int i) { p[i] = r[i] + *rr / *old_rr * p[i]; });
    problem.multiply_elements(problem.boundary, p, ap);
    problem.multiply_elements(problem.interior, p, ap);
    dot(direction, product, curvature);
    for_each(
        problem.points, LOOP_BODY(int i) {
          x[i] += *rr / *pap * p[i];
          r[i] = s[i] -= *rr / *pap * ap[i];
          if (i == 0) *old_rr = *rr;
        });
    sum_residual();
  }

  /// Makes this many iterations, as replays or as calls, and returns the seconds for one.
  double run(int iterations, bool replays) {
    if (!replays) return time(iterations, [&] { iterate(); });
    GPU(Graph_t) graph = nullptr;
    GPU(GraphExec_t) runnable = nullptr;
    check(GPU(StreamBeginCapture)(loop_stream, GPU(StreamCaptureModeGlobal)));
    iterate();
    check(GPU(StreamEndCapture)(loop_stream, &graph));
    check(GPU(GraphInstantiateWithFlags)(&runnable, graph, 0));
    const double seconds =
        time(iterations, [&] { check(GPU(GraphLaunch)(runnable, loop_stream)); });
    check(GPU(GraphExecDestroy)(runnable));
    check(GPU(GraphDestroy)(graph));
    return seconds;
  }

  template <class Step>
  static double time(int count, Step step) {
    check(GPU(StreamSynchronize)(loop_stream));
    MPI_Barrier(MPI_COMM_WORLD);
    const double begun = MPI_Wtime();
    for (int k = 0; k < count; ++k) step();
    check(GPU(StreamSynchronize)(loop_stream));
    return (MPI_Wtime() - begun) / count;
  }
};
