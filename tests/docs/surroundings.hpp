// The names that the manual's C++ fragments take for granted. Those of one page alone are in its
// namespace.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <seam/lattice.hpp>
#include <seam/seam.hpp>
#include <utility>
#include <vector>

extern MPI_Comm comm;
extern int left, right;
extern seam::GatherScatter gs;
extern seam::Stream stream;
extern std::size_t stride, points_per_element;
extern std::vector<std::int64_t> ids, wall_points, x_walls, y_walls, z_walls;
extern std::vector<double> u, v, w, velocity;
extern std::vector<double*> species;
extern double *device_u, *device_result;
extern std::vector<std::int64_t> flipped_points, second_side;
extern std::vector<double> lower, upper;
extern std::int64_t first_point, n;
extern double angle;
extern seam::Mask walls;
extern seam::Transform hanging;

void compute(const std::vector<std::int64_t>& elements, seam::Stream on);
void compute_interior(seam::Stream on);

namespace tutorial_md {
using Elements = std::vector<std::int64_t>;
extern Elements all, boundary, interior;
extern double *u, *p, *r, *ap;
extern double tolerance;
Elements all_but(const Elements& elements);
void multiply(const Elements& elements, const double* from, double* to, seam::Stream on = {});
void combine(double a, const double* x, double b, double* y);
void apply_operator(const double* from, double* to);
}  // namespace tutorial_md

namespace lattice_md {
using namespace seam::lattice;
extern const Spinor psi, in, out;
extern const Gauge links;
extern const Ghosts ghosts;
extern const SpinorView field;
extern const double* milc_links;
extern double* host_array;
extern double kappa;
extern int mu, parity, index;
void launch_my_kernel(const SpinorView& view, const Ghosts& zones, seam::Stream on);
}  // namespace lattice_md

namespace lattice_fields_md {
using namespace lattice_md;
}  // namespace lattice_fields_md

namespace lattice_operators_md {
using namespace lattice_md;
extern double mass;
}  // namespace lattice_operators_md
