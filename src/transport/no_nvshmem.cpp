// What stands for `send=nvshmem` in a build without it.
#include "transport/context.hpp"

namespace seam::detail {

Availability probe_nvshmem(const Device& device, bool /*asked*/) {
  return {device.backend() == Backend::cuda ? "this build has no NVSHMEM"
                                            : "NVSHMEM needs backend=cuda"};
}

std::unique_ptr<Channel> connect_nvshmem(const Connection& /*connection*/) {
  fail(ErrorCode::unavailable, "this build has no NVSHMEM");
}

}  // namespace seam::detail
