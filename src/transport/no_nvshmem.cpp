// What stands for `send=nvshmem` in a build without it.
#include "transport/symmetric.hpp"

namespace seam::detail {

SymmetricHeap& nvshmem_heap(const Communicator& /*comm*/) {
  fail(ErrorCode::unavailable, "this build has no NVSHMEM");
}

Availability probe_nvshmem(const Device& device, bool /*asked*/) {
  return {device.backend() == Backend::cuda
              ? "this build has no NVSHMEM; rebuild with -DSEAM_ENABLE_NVSHMEM=ON"
              : "NVSHMEM needs backend=cuda"};
}

}  // namespace seam::detail
