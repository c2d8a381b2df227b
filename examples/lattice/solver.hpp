// A pion correlator for Wilson or domain-wall quarks, by conjugate gradients on Seam's operators.
#pragma once

#include <mpi.h>

#include <seam/lattice.hpp>
#include <vector>

namespace example {

/// The operator is M = diagonal - H / 2. H is the Wilson hop, plus the fifth hop if `ls` exceeds 1.
struct Problem {
  double diagonal = 4.1;
  seam::lattice::GaugeFormat links{};  ///< Its precision is that of the hops' spinors too.
  int ls = 1;            ///< 1, or the even extent of a domain wall's fifth dimension.
  double wall_mass = 0;  ///< The quark mass of a domain wall.
  int source_time = 0;
  double tolerance = 1e-12;  ///< Of the normal equations' relative residual.
};

struct Pion {
  std::vector<double> correlator;  ///< For each time slice of the lattice.
  double source_norm2 = 0;
  int iterations = 0;
  double residual = 0;  ///< |b - M x| / |b|, computed afresh on both parities.
};

/// Collective. `links` is this rank's part of the gauge field, in MILC order.
Pion solve_pion(MPI_Comm comm, const seam::lattice::Lattice& lattice,
                const std::vector<double>& links, const Problem& problem);

}  // namespace example
