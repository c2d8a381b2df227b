/* The lattice halo from C99. A number encodes its global site, so any rank knows every value. */
#include <complex.h>
#include <math.h>
#include <seam/lattice.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SITES = 4 * 6 * 4 * 4, HALF = SITES / 2, SLICES = 2 };

static int failures = 0;
static seam_geometry geometry = {.extents = {4, 6, 4, 4},
                                 .grid = {1, 1, 1, 0},
                                 .has_position = 1,
                                 .forced = SEAM_ALL_DIMENSIONS};
static seam_box box;
static double complex numbers[SITES * SLICES * 12];

#define EXPECT(holds) expect(holds, __LINE__)
#define OK(call) EXPECT((call) == SEAM_SUCCESS)
#define REFUSED(call, code, words) EXPECT((call) == (code) && strstr(seam_last_error(), words))

static void expect(int holds, int line) {
  if (!holds && failures++ < 10) fprintf(stderr, "line %d failed; %s\n", line, seam_last_error());
}

static seam_field all_numbers(size_t count) { return seam_scalar(numbers, SEAM_COMPLEX128, count); }

/* `x` is local, and may lie outside the box. */
static double complex value(const int x[4], int slice, int component) {
  int site = 0;
  for (int mu = 3; mu >= 0; --mu) {
    const int n = geometry.extents[mu];
    site = site * n + (box.origin[mu] + x[mu] + n) % n;
  }
  return site + 1000.0 * slice + I * (100.0 * component - site % 37);
}

static int parity_of(const int x[4]) { return (x[0] + x[1] + x[2] + x[3] + 4) % 2; }

static void locate(int position, int x[4]) {
  for (int mu = 0; mu < 4; position /= box.extents[mu++]) x[mu] = position % box.extents[mu];
}

static void locate_ghost(int position, int mu, seam_side side, int depth, int x[4]) {
  for (int nu = 0; nu < 4; ++nu) {
    if (nu == mu) continue;
    x[nu] = position % box.extents[nu];
    position /= box.extents[nu];
  }
  x[mu] = position + (side == SEAM_BACKWARD ? -depth : box.extents[mu]);
}

/* Fills a field of SLICES slices and 3 colours, from an array with the odd sites first. */
static void fill(seam_spinor* field, int spins) {
  const seam_host_order order = {.basis = SEAM_UKQCD, .colour_major = 1, .odd_first = 1};
  int x[4];
  for (int n = 0; n < SITES * SLICES; ++n) {
    locate(n % SITES, x);
    const int site = ((1 - parity_of(x)) * SLICES + n / SITES) * HALF + n % SITES / 2;
    for (int k = 0; k < 3 * spins; ++k) {
      numbers[(site * 3 + k % 3) * spins + k / 3] = value(x, n / SITES, k);
    }
  }
  OK(seam_spinor_load(field, all_numbers((size_t)spins * 3 * SITES * SLICES), &order, NULL));
}

static seam_spinor* make_filled(const seam_lattice* lattice, int spins) {
  seam_spinor_format format = seam_default_spinor_format();
  seam_spinor* field = NULL;
  format.spins = spins;
  format.slices = SLICES;
  OK(seam_spinor_create(lattice, &format, SEAM_DEVICE_MEMORY, &field));
  fill(field, spins);
  return field;
}

/* Three layers of a whole field, in flight together with one layer of its second odd slice. */
static void test_whole_sites(const seam_lattice* lattice) {
  seam_spinor *field = make_filled(lattice, 1), *odd = NULL, *part = NULL;
  seam_halo halo = seam_default_halo();
  seam_ticket deep = 0, shallow = 0;
  int x[4];
  halo.depth = 3;
  OK(seam_spinor_parity(field, SEAM_ODD, &odd));
  OK(seam_spinor_component(odd, 1, 1, &part));
  OK(seam_spinor_free(&odd));
  OK(seam_halo_prepare(field, &halo, 2));
  OK(seam_halo_pack(field, &halo, &deep));
  OK(seam_halo_send(field, deep));
  OK(seam_halo_exchange(part, NULL, &shallow));

  for (int zone = 0; zone < 8; ++zone) {
    const int mu = zone / 2, side = zone % 2, layer = SITES / box.extents[mu];
    for (int arrived = 0; !arrived && !failures;) {
      OK(seam_halo_test(field, deep, mu, side, &arrived));
    }
    OK(seam_halo_wait_face(field, deep, mu, side));
    OK(seam_halo_store(field, deep, mu, side, all_numbers((size_t)layer * 3 * SLICES * 3)));
    for (int n = 0; n < 3 * layer * SLICES; ++n) {
      const int position = n / SLICES, slice = n % SLICES;
      locate_ghost(position, mu, side, 3, x);
      const int site = (parity_of(x) * SLICES + slice) * 3 * layer / 2 + position / 2;
      for (int k = 0; k < 3; ++k) EXPECT(numbers[3 * site + k] == value(x, slice, k));
    }
    OK(seam_halo_store(part, shallow, mu, side, all_numbers((size_t)layer / 2 * 3)));
    for (int position = 0; position < layer; ++position) {
      locate_ghost(position, mu, side, 1, x);
      if (parity_of(x) == SEAM_ODD) EXPECT(numbers[position / 2 * 3 + 2] == value(x, 1, 2));
    }
  }
  REFUSED(seam_halo_wait(field, shallow), SEAM_ERROR_INVALID_STATE, "another handle");
  REFUSED(seam_halo_wait_face(field, deep, 0, 2), SEAM_ERROR_INVALID_ARGUMENT, "seam_side");
  const seam_halo bare = {.depth = 1};
  REFUSED(seam_halo_prepare(field, &bare, 1), SEAM_ERROR_INVALID_ARGUMENT, "seam_default_halo");
  halo.b = 0.3;
  REFUSED(seam_halo_prepare(field, &halo, 1), SEAM_ERROR_INVALID_ARGUMENT, "`twist` is not");
  OK(seam_halo_release(field, deep));
  REFUSED(seam_halo_release(field, deep), SEAM_ERROR_INVALID_STATE, "not in flight");
  OK(seam_spinor_free(&field));
  OK(seam_spinor_free(&part));
}

/* a (psi -+ i b gamma_5 psi + c psi_other), as under dagger. gamma_5 swaps the spins' halves. */
static double complex twisted(const seam_halo* halo, const int x[4], int flavour, int k) {
  const double b = flavour == 0 ? -halo->b : halo->b;
  return halo->a * (value(x, flavour, k) + I * b * value(x, flavour, (k + 6) % 12) +
                    halo->c * value(x, 1 - flavour, k));
}

static void test_projected_doublet(const seam_lattice* lattice) {
  seam_halo halo = seam_default_halo();
  halo.project = halo.dagger = 1;
  halo.twist = SEAM_TWIST_DOUBLET;
  halo.a = 0.5;
  halo.b = 0.3;
  halo.c = 0.2;
  halo.wire = SEAM_FIXED16;
  halo.dimensions = 1;
  const int layer = SITES / box.extents[0];
  seam_spinor* field = make_filled(lattice, 4);
  seam_ticket ticket = 0;
  seam_ghosts ghosts;
  int x[4];
  OK(seam_halo_start(field, &halo, &ticket));
  OK(seam_halo_wait(field, ticket));
  OK(seam_halo_ghosts(field, ticket, &ghosts));
  EXPECT(ghosts.dimensions == 1 && ghosts.depth == 1 && ghosts.extents[1] == 6);
  EXPECT(ghosts.zone[0][1].precision == SEAM_FIXED16 && ghosts.zone[0][1].reals == 12);

  OK(seam_halo_store(field, ticket, 0, SEAM_FORWARD, all_numbers((size_t)layer * SLICES * 6)));
  for (int n = 0; n < layer * SLICES; ++n) {
    const int position = n / SLICES, flavour = n % SLICES;
    locate_ghost(position, 0, SEAM_FORWARD, 1, x);
    const int site = (parity_of(x) * SLICES + flavour) * layer / 2 + position / 2;
    for (int k = 0; k < 6; ++k) { /* 1 + gamma_x pairs spin 0 with 3, and 1 with 2. */
      const double complex half =
          twisted(&halo, x, flavour, k) + I * twisted(&halo, x, flavour, k < 3 ? k + 9 : k + 3);
      EXPECT(cabs(numbers[6 * site + k] - half) < 0.1);
    }
  }
  OK(seam_spinor_free(&field));
}

/* The documented layout, for float. */
static float* element(const seam_spinor_view* view, const int x[4], int slice, int site, int k) {
  char* sites = (char*)view->data[parity_of(x)] + (size_t)slice * view->slice_bytes;
  return (float*)sites + ((k / view->chunk * view->stride + site) * view->chunk + k % view->chunk);
}

/* out(x) = in(x + t), on the second slice. */
typedef struct shift {
  seam_spinor_view in, out;
  int extra_calls;
} shift;

static void shift_interior(void* stream, void* context) {
  const shift* fields = context;
  const int layer = SITES / box.extents[3];
  int x[4], next[4];
  (void)stream;
  for (int n = 0; n + layer < SITES; ++n) {
    locate(n, x);
    locate(n + layer, next);
    for (int k = 0; k < 24; ++k) {
      *element(&fields->out, x, 1, n / 2, k) += *element(&fields->in, next, 1, (n + layer) / 2, k);
    }
  }
}

static void shift_boundary(const seam_ghosts* ghosts, unsigned dimensions, void* stream,
                           void* context) {
  const shift* fields = context;
  const int layer = SITES / box.extents[3];
  int x[4], next[4];
  (void)stream;
  for (int n = 0; n < layer && (dimensions & 8); ++n) {
    locate(SITES - layer + n, x);
    locate_ghost(n, 3, SEAM_FORWARD, 1, next);
    for (int k = 0; k < 24; ++k) {
      *element(&fields->out, x, 1, (SITES - layer + n) / 2, k) +=
          *element(&ghosts->zone[3][SEAM_FORWARD], next, 1, n / 2, k);
    }
  }
}

static void shift_at_once(const seam_ghosts* ghosts, void* stream, void* context) {
  shift_interior(stream, context);
  shift_boundary(ghosts, ghosts->dimensions, stream, context);
}

static void shift_extra(void* stream, void* context) {
  (void)stream;
  ++((shift*)context)->extra_calls;
}

/* Its kernels are host loops. The output lies in the caller's memory. */
static void test_stencil(const seam_lattice* lattice) {
  seam_spinor_format format = seam_default_spinor_format();
  format.precision = SEAM_FLOAT32;
  format.slices = SLICES;
  format.pad = 5;
  const seam_host_order order = {.basis = SEAM_UKQCD};
  seam_spinor *source = make_filled(lattice, 4), *in = NULL, *out = NULL;
  shift fields = {0};
  size_t bytes = 0;
  int x[4];
  OK(seam_spinor_bytes(lattice, &format, &bytes));
  void* memory = calloc(bytes, 1);
  OK(seam_spinor_wrap(lattice, &format, memory, bytes, &out));
  OK(seam_spinor_create(lattice, &format, SEAM_MAPPED_MEMORY, &in));
  OK(seam_spinor_assign(in, source, NULL));
  OK(seam_spinor_get_view(in, &fields.in));
  OK(seam_spinor_get_view(out, &fields.out));
  EXPECT(fields.out.data[0] == memory && fields.out.stride >= HALF + 5);

  const seam_stencil stencil = {.interior = shift_interior,
                                .boundary = shift_boundary,
                                .extra = shift_extra,
                                .context = &fields,
                                .outputs = &out,
                                .output_count = 1,
                                .name = "up"};
  OK(seam_stencil_apply(&stencil, in, NULL));
  seam_stencil again = {.context = &fields, .outputs = &out, .output_count = 1};
  OK(seam_stencil_set_single_pass(&again, shift_at_once));
  OK(seam_stencil_apply(&again, in, NULL));
  OK(seam_spinor_store(out, all_numbers((size_t)SITES * SLICES * 12), &order, NULL));
  for (int n = 0; n < SITES; ++n) {
    locate(n, x);
    const int site = (parity_of(x) * SLICES + 1) * HALF + n / 2;
    ++x[3];
    for (int k = 0; k < 12; ++k) EXPECT(numbers[12 * site + k] == 2 * value(x, 1, k));
  }
  EXPECT(fields.extra_calls > 0);
  OK(seam_spinor_free(&source));
  OK(seam_spinor_free(&in));
  OK(seam_spinor_free(&out));
  free(memory);
}

/* Number k of the local site `x`, in a staggered field's array padded by 2 in z. */
static double complex padded_number(const seam_spinor* field, const int x[4], int k) {
  seam_host_order order = {0};
  OK(seam_host_order_set_padding(&order, (const int[]){0, 0, 2, 0}));
  OK(seam_spinor_store(field, all_numbers((size_t)2 * SITES * 3), &order, NULL));
  return numbers[(parity_of(x) * SITES + (x[0] + 4 * (x[1] + 6 * (x[2] + 2 + 8 * x[3]))) / 2) * 3 +
                 k];
}

static void test_sources(seam_lattice* lattice) {
  seam_spinor_format format = seam_default_spinor_format();
  seam_spinor* field = NULL;
  const int x[4] = {1, 0, 3, 2}, global[4] = {1, 0, 3, 2 + box.origin[3]};
  char text[256];
  size_t bytes = 0;
  format.spins = 1;
  format.basis = SEAM_CHIRAL;
  OK(seam_spinor_create_uninitialised(lattice, &format, NULL, &field));
  OK(seam_spinor_set_random(field, 1, NULL));
  EXPECT(cimag(padded_number(field, x, 1)) != 0);
  OK(seam_spinor_set_point(field, global, 0, 1, 0, NULL));
  EXPECT(padded_number(field, x, 1) == 1);
  OK(seam_spinor_set_constant(field, 0, 1, 2.5, NULL));
  EXPECT(padded_number(field, x, 1) == 2.5 && padded_number(field, x, 0) == 0);
  OK(seam_spinor_set_sinusoid(field, 2, 2, 5, NULL));
  EXPECT(cabs(padded_number(field, x, 0) - 4) < 1e-14);
  OK(seam_spinor_set_corner(field, 5, 0, 2, 7, NULL));

  OK(seam_spinor_bytes(lattice, &format, &bytes));
  void* flat = malloc(bytes);
  OK(seam_spinor_copy_to(field, flat, bytes, NULL));
  OK(seam_spinor_set_zero(field, NULL));
  EXPECT(padded_number(field, x, 2) == 0);
  OK(seam_spinor_copy_from(field, flat, bytes, NULL));
  OK(seam_spinor_prefetch(field, SEAM_TO_HOST, NULL));
  EXPECT(padded_number(field, x, 2) == 7);
  free(flat);

  OK(seam_spinor_to_string(field, text, sizeof text));
  EXPECT(strstr(text, "basis=chiral") && strstr(text, "memory=pooled"));
  REFUSED(seam_spinor_to_string(field, text, 9), SEAM_ERROR_INVALID_ARGUMENT, "room for 9");
  REFUSED(seam_spinor_prefetch(field, 2, NULL), SEAM_ERROR_INVALID_ARGUMENT, "seam_location");
  OK(seam_spinor_free(&field));
  OK(seam_lattice_trim_pool(lattice));
}

static void test_refusals(const seam_lattice* lattice, int is_last_rank) {
  const seam_geometry odd = {.extents = {4, 5, 4, 4}};
  seam_spinor_format format = seam_default_spinor_format();
  seam_lattice* other = NULL;
  seam_spinor* field = NULL;
  REFUSED(seam_lattice_create(MPI_COMM_WORLD, &odd, NULL, &other), SEAM_ERROR_INVALID_ARGUMENT,
          "5");
  REFUSED(seam_lattice_create(MPI_COMM_WORLD, is_last_rank ? NULL : &geometry, NULL, &other),
          SEAM_ERROR_INVALID_ARGUMENT, "`geometry` is a null pointer");
  const seam_geometry placed = {.extents = {4, 4, 4, 4}, .position = {0, 0, 0, is_last_rank}};
  REFUSED(seam_lattice_create(MPI_COMM_WORLD, &placed, NULL, &other), SEAM_ERROR_INVALID_ARGUMENT,
          "`has_position` is not");
  format.precision = SEAM_INT32;
  REFUSED(seam_spinor_create(lattice, &format, SEAM_DEVICE_MEMORY, &field),
          SEAM_ERROR_INVALID_ARGUMENT, "2 is not a seam_precision");
  REFUSED(seam_halo_prepare(field, NULL, 1), SEAM_ERROR_INVALID_STATE, "null");
  EXPECT(other == NULL && field == NULL);
}

int main(int argc, char** argv) {
  const char* backend = "backend=host";
  seam_lattice* lattice = NULL;
  seam_description description;
  seam_counters counters;
  int rank = 0, ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int on_gpu = argc > 1 && strcmp(argv[1], "--gpu") == 0;
  if (on_gpu)
    backend = seam_require("backend=hip") == SEAM_SUCCESS ? "backend=hip" : "backend=cuda";
  if (seam_require(backend) != SEAM_SUCCESS) {
    if (rank == 0) printf("Skipped: %s\n", seam_last_error());
    MPI_Finalize();
    return 77;
  }

  geometry.extents[3] *= ranks;
  geometry.position[3] = ranks - 1 - rank;
  OK(seam_lattice_create(MPI_COMM_WORLD, &geometry, backend, &lattice));
  OK(seam_lattice_box(lattice, &box));
  EXPECT(box.grid[3] == ranks && box.position[3] == ranks - 1 - rank && box.partitioned == 15);
  EXPECT(box.extents[3] == 4 && box.origin[3] == 4 * box.position[3]);
  if (failures > 0) MPI_Abort(MPI_COMM_WORLD, 1);

  test_whole_sites(lattice);
  OK(seam_lattice_counters(lattice, &counters));
  OK(seam_lattice_describe(lattice, &description));
  EXPECT(counters.calls == 2 && strstr(backend, description.backend));
  test_projected_doublet(lattice);
  if (!on_gpu) test_stencil(lattice);
  test_sources(lattice);
  test_refusals(lattice, rank == ranks - 1);
  OK(seam_lattice_free(&lattice));
  MPI_Finalize();
  return failures > 0;
}
