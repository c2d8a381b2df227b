// Runs GoogleTest on every rank. Rank 0 reports; the others speak only of their failures.
#include <gtest/gtest.h>
#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <string_view>

#include "backend/device.hpp"
#include "base/communicator.hpp"
#include "support/kokkos.hpp"
#include "support/world.hpp"

namespace seam::test {
namespace {

constexpr int exit_skipped = 77;
Backend chosen_backend = Backend::host;

class FailurePrinter : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    std::fprintf(stderr, "rank %d: %s:%d: %s\n", world_rank(),
                 result.file_name() != nullptr ? result.file_name() : "", result.line_number(),
                 result.message());
  }
};

int run(bool on_gpu) {
  if (on_gpu) {
    if (detail::gpu_count() == 0) {
      if (world_rank() == 0) std::puts("Skipped: no GPU, or a build without a GPU back end.");
      return exit_skipped;
    }
    detail::select_gpu(world_rank() % detail::gpu_count());
    chosen_backend = detail::gpu_backend();
  }
  if (world_rank() != 0) {
    auto& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new FailurePrinter);
  }
  int status = RUN_ALL_TESTS();
  if (detail::mpi_is_running())
    MPI_Allreduce(MPI_IN_PLACE, &status, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  const bool none_ran = testing::UnitTest::GetInstance()->successful_test_count() == 0;
  return status == 0 && none_ran ? exit_skipped : status;
}

int run_on_kokkos() {
#ifdef SEAM_WITH_KOKKOS
  chosen_backend = Backend::kokkos;
  start_kokkos();
  const int status = run(false);
  stop_kokkos();
  return status;
#else
  if (world_rank() == 0) std::puts("Skipped: a build without Kokkos.");
  return exit_skipped;
#endif
}

}  // namespace

int world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int world_size() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

Backend backend() { return chosen_backend; }

std::shared_ptr<detail::Device> device() {
#ifdef SEAM_WITH_KOKKOS
  if (chosen_backend == Backend::kokkos) return make_kokkos_device();
#endif
  return nullptr;
}

}  // namespace seam::test

int main(int argc, char** argv) {
  const auto has = [&](std::string_view flag) { return std::count(argv, argv + argc, flag) > 0; };
  int provided = 0;
  MPI_Init_thread(&argc, &argv, has("--funneled") ? MPI_THREAD_FUNNELED : MPI_THREAD_MULTIPLE,
                  &provided);
  testing::InitGoogleTest(&argc, argv);
  const int status = has("--kokkos") ? seam::test::run_on_kokkos() : seam::test::run(has("--gpu"));
  if (seam::detail::mpi_is_running()) MPI_Finalize();
  return status;
}
