// Averages a velocity field over a chain of line elements, in Kokkos's default memory.
#include <cstdio>
#include <seam/kokkos.hpp>
#include <vector>

namespace {

constexpr int elements = 1000;  // On each rank, with two points each.

/// Returns the number of wrong values.
int average_chain(int rank, int ranks) {
  const int first = rank * elements;
  std::vector<std::int64_t> ids;
  for (int e = first; e < first + elements; ++e) ids.insert(ids.end(), {e + 1, e + 2});

  const Kokkos::DefaultExecutionSpace space;
  seam::kokkos::GatherScatter gs(space, MPI_COMM_WORLD, ids);

  // Each element starts with its own number, so a shared point ends halfway between two numbers.
  const Kokkos::View<double* [3]> velocity("velocity", ids.size());
  const Kokkos::RangePolicy<> points(space, 0, ids.size());
  Kokkos::parallel_for(
      "fill", points, KOKKOS_LAMBDA(int i) {
        const int element = first + i / 2;
        for (int c = 0; c < 3; ++c) velocity(i, c) = element;
      });

  gs.apply(space, velocity, seam::Op::average);

  int wrong = 0;
  Kokkos::parallel_reduce(
      "check", points,
      KOKKOS_LAMBDA(int i, int& count) {
        const int vertex = first + (i + 1) / 2;
        const bool shared = vertex > 0 && vertex < ranks * elements;
        for (int c = 0; c < 3; ++c) count += shared && velocity(i, c) != vertex - 0.5;
      },
      wrong);
  return wrong;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  const int wrong = average_chain(rank, ranks);
  std::printf("rank %d: %d wrong values\n", rank, wrong);

  Kokkos::finalize();
  MPI_Finalize();
  return wrong == 0 ? 0 : 1;
}
