#include "transport/gpu_aware_mpi.hpp"
#include "transport/link_context.hpp"
#include "transport/nccl.hpp"

namespace seam::detail {

Obstacles find_obstacles(const Device& device, bool look_for_nccl) {
  Obstacles obstacles{.same_node = device.why_no_sharing()};
  if (!device.uses_host_memory()) {
    obstacles.direct = why_mpi_is_not_gpu_aware();
    obstacles.direct_is_doubtful = mpi_reports_only_its_build();
  }
  if (device.backend() != Backend::cuda && device.backend() != Backend::hip) {
    obstacles.nccl = "NCCL needs backend=cuda or backend=hip";
  } else {
    obstacles.nccl = look_for_nccl ? why_no_nccl() : "NCCL was not asked for";
  }
  return obstacles;
}

}  // namespace seam::detail
