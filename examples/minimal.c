/* A chain of line elements, two on each rank. Neighbours share their end points. */
#include <seam/seam.h>
#include <stdio.h>

static void check(seam_status status) {
  if (status == SEAM_SUCCESS) return;
  fprintf(stderr, "%s\n", seam_last_error());
  MPI_Abort(MPI_COMM_WORLD, status);
}

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  const int64_t first = 2 * rank + 1;
  const int64_t ids[4] = {first, first + 1, first + 1, first + 2};
  double u[4] = {1, 1, 1, 1};

  seam_gs* gs = NULL;
  check(seam_gs_create(MPI_COMM_WORLD, ids, 4, NULL, &gs));
  check(seam_gs_apply(gs, seam_scalar(u, SEAM_FLOAT64, 4), NULL));
  check(seam_gs_free(&gs));

  /* Every point has two copies, except for the ends of the chain. */
  printf("rank %d: %g %g %g %g\n", rank, u[0], u[1], u[2], u[3]);
  const int correct =
      u[0] == (rank == 0 ? 1 : 2) && u[1] == 2 && u[2] == 2 && u[3] == (rank == ranks - 1 ? 1 : 2);
  MPI_Finalize();
  return correct ? 0 : 1;
}
