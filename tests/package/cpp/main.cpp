// A user's C++ program. Every rank holds two copies of one point.
#include <seam/lattice.hpp>
#include <seam/seam.hpp>
#include <vector>

namespace {

bool sums_copies(int ranks) {
  const std::vector<std::int64_t> ids{7, 7};
  std::vector<double> u{1, 2};
  seam::GatherScatter(MPI_COMM_WORLD, ids).apply(u);
  return u[0] == 3 * ranks && u[1] == u[0];
}

bool errors_cross_the_library_boundary() {
  try {
    seam::parse_options("route=scenic");
  } catch (const seam::Error& error) {
    return error.code() == seam::ErrorCode::invalid_option;
  }
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const bool correct = sums_copies(ranks) && errors_cross_the_library_boundary();
  MPI_Finalize();
  return correct ? 0 : 1;
}
