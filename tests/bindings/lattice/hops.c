/* Gauge fields and hopping terms from C99. With links that shift the colours round, a constant
 * field's result is known at every site. */
#include <complex.h>
#include <math.h>
#include <seam/lattice.h>
#include <stdio.h>
#include <string.h>

enum { SITES = 2 * 2 * 2 * 4 };

static int failures = 0;
static double complex links[SITES][4][3][3];
static double complex numbers[2 * SITES * 12];

#define EXPECT(holds) expect(holds, __LINE__)
#define OK(call) EXPECT((call) == SEAM_SUCCESS)
#define REFUSED(call, words) \
  EXPECT((call) == SEAM_ERROR_INVALID_ARGUMENT && strstr(seam_last_error(), words))

static void expect(int holds, int line) {
  if (!holds && failures++ < 10) fprintf(stderr, "line %d failed; %s\n", line, seam_last_error());
}

static void count_call(void* stream, void* calls) {
  (void)stream;
  ++*(int*)calls;
}

static const seam_host_order ukqcd = {.basis = SEAM_UKQCD};

static seam_field all_links(void) { return seam_scalar(links, SEAM_COMPLEX128, SITES * 36); }

static seam_field two_slices(int spins) {
  return seam_scalar(numbers, SEAM_COMPLEX128, (size_t)spins * 3 * 2 * SITES);
}

/* Two slices, in which spin 0 and colour 0 is 1 on every site. */
static seam_spinor* make_constant(const seam_lattice* lattice, int spins) {
  seam_spinor_format format = seam_default_spinor_format();
  seam_spinor* field = NULL;
  format.spins = spins;
  format.slices = 2;
  format.precision = SEAM_FLOAT32;
  for (int k = 0; k < spins * 3 * 2 * SITES; ++k) numbers[k] = k % (spins * 3) == 0;
  OK(seam_spinor_create(lattice, &format, SEAM_DEVICE_MEMORY, &field));
  OK(seam_spinor_load(field, two_slices(spins), &ukqcd, NULL));
  return field;
}

static void expect_everywhere(const seam_spinor* field, int spins, const double complex* site) {
  OK(seam_spinor_store(field, two_slices(spins), &ukqcd, NULL));
  for (int k = 0; k < spins * 3 * 2 * SITES; ++k) {
    EXPECT(cabs(numbers[k] - site[k % (spins * 3)]) < 1e-3);
  }
}

/* The links in t take colour 0 to 1, and their adjoints take it to 2. The others are 1/2. */
static void test_hops(const seam_lattice* lattice) {
  seam_gauge_format format = seam_default_gauge_format();
  seam_gauge *gauge = NULL, *long_gauge = NULL;
  format.precision = SEAM_FIXED16;
  format.numbers = 8;
  format.anisotropy = 2;
  OK(seam_gauge_create(lattice, all_links(), &format, &gauge));
  format.length = 3;
  OK(seam_gauge_create(lattice, all_links(), &format, &long_gauge));

  seam_plaquette plaquette = {0, 0, 0};
  double trace = 0;
  OK(seam_gauge_plaquette(gauge, &plaquette));
  OK(seam_gauge_link_trace(gauge, &trace));
  EXPECT(fabs(plaquette.spatial - 0.0625) + fabs(plaquette.temporal - 0.25) < 1e-3);
  EXPECT(fabs(trace - 0.375) < 1e-3);

  /* D gives 3 in colour 0 and 2 in colour 2, and gamma_5 moves spin 0 to spin 2. */
  seam_spinor *in = make_constant(lattice, 4), *out = make_constant(lattice, 4);
  seam_hop hop = seam_default_hop();
  int calls = 0;
  hop.a = -1;
  hop.x = in;
  hop.extra = count_call;
  hop.context = &calls;
  hop.twist = (seam_twist_factors){SEAM_TWIST_SINGLET, 2, 0.5, 0};
  hop.x_twist = (seam_twist_factors){SEAM_TWIST_DOUBLET, 1, 0, 9};
  OK(seam_wilson_hop(out, gauge, in, &hop));
  expect_everywhere(out, 4, (const double complex[12]){4, 0, -4, 0, 0, 0, -3 * I, 0, -2 * I});
  EXPECT(calls == 1);

  OK(seam_fifth_hop(out, -1, in, NULL));
  expect_everywhere(out, 4, (const double complex[12]){2});
  OK(seam_spinor_free(&in));
  OK(seam_spinor_free(&out));

  in = make_constant(lattice, 1);
  out = make_constant(lattice, 1);
  hop = seam_default_hop();
  hop.dagger = 1;
  OK(seam_staggered_hop(out, gauge, long_gauge, in, &hop));
  expect_everywhere(out, 1, (const double complex[3]){0, -2, 2});

  seam_link_view view;
  REFUSED(seam_gauge_get_view(gauge, &view), "18 floating-point numbers");
  hop.twist.b = 1;
  REFUSED(seam_staggered_hop(out, gauge, long_gauge, in, &hop), "twist");
  REFUSED(seam_fifth_hop(out, 0, in, &(seam_hop){.a = 1}), "seam_default_hop");
  OK(seam_spinor_free(&in));
  OK(seam_spinor_free(&out));
  OK(seam_gauge_free(&gauge));
  OK(seam_gauge_free(&long_gauge));
}

static void test_view_and_refusals(const seam_lattice* lattice, int rank) {
  seam_gauge_format format = seam_default_gauge_format();
  seam_gauge* gauge = NULL;
  seam_link_view view;
  format.boundary_phase[3][0] = 0;
  format.boundary_phase[3][1] = 1;
  OK(seam_gauge_create(lattice, all_links(), &format, &gauge));
  OK(seam_gauge_get_view(gauge, &view));
  const double complex* behind = view.behind[3].data[1];
  EXPECT(behind[3L * view.behind[3].stride] == (rank == 0 ? I : 1)); /* Row 1, column 0. */
  EXPECT(view.links.reals == 18 && view.behind[0].data[0] == NULL);
  OK(seam_gauge_free(&gauge));

  /* One rank's fault reaches all. */
  format.precision = rank == 0 ? 7 : SEAM_FLOAT64;
  REFUSED(seam_gauge_create(lattice, all_links(), &format, &gauge), "not a seam_precision");
  EXPECT(gauge == NULL);
}

int main(int argc, char** argv) {
  seam_geometry geometry = {.extents = {2, 2, 2, 4}, .grid = {1, 1, 1, 0}, .forced = 8};
  seam_lattice* lattice = NULL;
  int rank = 0, ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  geometry.extents[3] *= ranks;
  for (int n = 0; n < SITES * 12; ++n) {
    const int mu = n / 3 % 4;
    links[n / 12][mu][(n + (mu == 3)) % 3][n % 3] = 1;
  }
  OK(seam_lattice_create(MPI_COMM_WORLD, &geometry, "backend=host", &lattice));
  if (failures > 0) MPI_Abort(MPI_COMM_WORLD, 1);
  test_hops(lattice);
  test_view_and_refusals(lattice, rank);
  OK(seam_lattice_free(&lattice));
  MPI_Finalize();
  return failures > 0;
}
