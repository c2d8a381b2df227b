/* Times a handle that is set up, used for one sum and freed, through gslib's interface. It is
 * linked once with gslib and once with libseam_gslib. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

/* Last, because it defines macros with names such as `gs`, `uint` and `inline`. */
#include <gslib.h>

enum { samples = 41 };

static int ascending(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

/* Each id has two copies. A rank shares a tenth of its points with each of its two neighbours. */
static void number(slong* ids, uint points, const struct comm* comm) {
  const uint face = points / 10;
  const slong own = (slong)comm->id * points + 1;
  const slong next = (slong)((comm->id + 1) % comm->np) * points + 1;
  for (uint i = 0; i < points; ++i) {
    ids[i] = i < face ? own + i : i < 2 * face ? next + i - face : own + face + i / 2;
  }
}

/* The median, over the samples, of the slowest rank's time. */
static double seconds_for(uint points, gs_method method, const struct comm* comm) {
  slong* const ids = tmalloc(slong, points);
  double* const u = tmalloc(double, points);
  double seconds[samples];
  number(ids, points, comm);
  for (int k = 0; k < samples; ++k) {
    for (uint i = 0; i < points; ++i) u[i] = 1;
    MPI_Barrier(comm->c);
    const double start = MPI_Wtime();
    struct gs_data* const handle = gs_setup(ids, points, comm, 0, method, 0);
    gs(u, gs_double, gs_add, 0, handle, NULL);
    gs_free(handle);
    seconds[k] = MPI_Wtime() - start;
    for (uint i = 0; i < points; ++i) {
      if (u[i] != 2) fail(1, __FILE__, __LINE__, "the sum at point %u is %g", i, u[i]);
    }
  }
  free(ids);
  free(u);
  MPI_Allreduce(MPI_IN_PLACE, seconds, samples, MPI_DOUBLE, MPI_MAX, comm->c);
  qsort(seconds, samples, sizeof *seconds, ascending);
  return seconds[samples / 2];
}

int main(int argc, char** argv) {
  struct comm comm;
  MPI_Init(&argc, &argv);
  comm_init(&comm, MPI_COMM_WORLD);
  for (uint points = 100; points <= 312500; points *= 5) {
    const double pairwise = seconds_for(points, gs_pairwise, &comm);
    const double crystal = seconds_for(points, gs_crystal_router, &comm);
    const double automatic = seconds_for(points, gs_auto, &comm);
    if (comm.id != 0) continue;
    printf("%u ranks, %6u points each: pairwise %.1f us, crystal %.1f us, auto %.1f us\n", comm.np,
           points, 1e6 * pairwise, 1e6 * crystal, 1e6 * automatic);
  }
  comm_free(&comm);
  MPI_Finalize();
  return 0;
}
