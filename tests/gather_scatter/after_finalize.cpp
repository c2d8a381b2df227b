// A handle and a pending operation that outlive MPI must end quietly.
#include <cstdint>
#include <seam/seam.hpp>
#include <vector>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const std::vector<std::int64_t> ids{1, 1};
  std::vector<double> u{1, 1};
  seam::GatherScatter by_mpi(MPI_COMM_WORLD, ids, {.same_node = seam::SameNode::off});
  seam::GatherScatter by_memory(MPI_COMM_WORLD, ids, {.same_node = seam::SameNode::write});
  by_mpi.apply(u);
  const seam::Pending forgotten = by_memory.start(u);
  MPI_Finalize();

  try {
    by_mpi.apply(u);
  } catch (const seam::Error& error) {
    return error.code() == seam::ErrorCode::invalid_state && u[0] == 2 * ranks ? 0 : 1;
  }
  return 1;
}
