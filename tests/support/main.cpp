// Runs GoogleTest on every rank. Rank 0 reports; the others speak only of their failures.
#include <gtest/gtest.h>
#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "backend/device.hpp"
#include "base/communicator.hpp"
#include "support/kokkos.hpp"
#include "support/world.hpp"
#include "transport/transports.hpp"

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

// Returns why the path cannot be tested, or nothing. Whatever the user has set stays.
std::string set_up_tested_path() {
  setenv("NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME", "lo", 0);
  setenv("NVSHMEM_REMOTE_TRANSPORT", "none", 0);
  setenv("NCCL_SOCKET_IFNAME", "lo", 0);
  if (world_size() > detail::gpu_count()) {
    // NCCL refuses two ranks on one GPU, unless it takes them for two machines.
    setenv("NCCL_HOSTID", ("rank" + std::to_string(world_rank())).c_str(), 0);
    setenv("NCCL_IB_DISABLE", "1", 0);
  }
  const auto probe = tested_path() == Path::nccl ? detail::probe_nccl : detail::probe_nvshmem;
  return probe(*detail::make_device(chosen_backend), true).obstacle;
}

int run(bool on_gpu) {
  if (on_gpu) {
    if (detail::gpu_count() == 0) {
      if (world_rank() == 0) std::puts("Skipped: no GPU, or a build without a GPU back end.");
      return exit_skipped;
    }
    detail::select_gpu(world_rank() % detail::gpu_count());
    chosen_backend = detail::gpu_backend();
    if (const std::string obstacle = tested_path() ? set_up_tested_path() : ""; !obstacle.empty()) {
      if (world_rank() == 0) std::printf("Skipped: %s\n", obstacle.c_str());
      return exit_skipped;
    }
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

std::optional<Path> tested_path() {
  const char* const name = std::getenv("SEAM_TEST_PATH");
  return name != nullptr ? parse_options(std::string("send=") + name).send : std::nullopt;
}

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
  // Above that level, handles share no NCCL communicator.
  const bool funneled = has("--funneled") || seam::test::tested_path();
  MPI_Init_thread(&argc, &argv, funneled ? MPI_THREAD_FUNNELED : MPI_THREAD_MULTIPLE, &provided);
  testing::InitGoogleTest(&argc, argv);
  const int status = has("--kokkos") ? seam::test::run_on_kokkos() : seam::test::run(has("--gpu"));
  if (seam::detail::mpi_is_running()) MPI_Finalize();
  return status;
}
