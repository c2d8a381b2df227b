// What a test under MPI can ask about its launch.
#pragma once

#include <memory>
#include <optional>
#include <seam/options.hpp>

namespace seam::detail {
class Device;
}

namespace seam::test {

int world_rank();
int world_size();

/// The host; under --gpu the build's GPU back end; under --kokkos, kokkos.
Backend backend();

/// SEAM_TEST_PATH=nccl or nvshmem gives a GPU launch over to that path, and sets its library up for
/// ranks that share one machine and its GPU.
std::optional<Path> tested_path();

/// What a handle's constructor needs for `backend()`: a new device under --kokkos, else null.
std::shared_ptr<detail::Device> device();

}  // namespace seam::test
