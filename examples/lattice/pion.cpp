// Prints the pion correlator of Wilson quarks on a gauge file, antiperiodic in time.
//
//     mpirun -n 4 pion FILE KAPPA [OPTIONS]
#include <mpi.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <stdexcept>

#include "read_box.hpp"
#include "solver.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  try {
    const double kappa = argc == 3 || argc == 4 ? std::strtod(argv[2], nullptr) : 0;
    if (!(kappa > 0)) throw std::runtime_error("usage: pion FILE KAPPA [OPTIONS]");

    const seam::gauge::File file(argv[1]);
    const seam::lattice::Lattice lattice(MPI_COMM_WORLD, {.extents = file.header().extents},
                                         seam::parse_options(argc == 4 ? argv[3] : ""));
    const example::Pion pion = example::solve_pion(
        MPI_COMM_WORLD, lattice, example::read_box(MPI_COMM_WORLD, lattice, file),
        {.diagonal = 0.5 / kappa, .links = {.boundary_phase = {1.0, 1.0, 1.0, -1.0}}});

    if (rank == 0) {
      std::printf("%d iterations, residual %.1e\n", pion.iterations, pion.residual);
      for (std::size_t t = 0; t < pion.correlator.size(); ++t) {
        std::printf("%3zu  %.10e\n", t, pion.correlator[t]);
      }
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
