#include "transport/transports.hpp"

#include "base/fail.hpp"

namespace seam::detail {
namespace {

// On the host, these two and `copy` only add copies.
Availability probe_staged(const Device& device, bool /*asked*/) {
  return {{}, device.uses_host_memory(), "MPI, through a copy in host memory"};
}

Availability probe_mapped(const Device& device, bool /*asked*/) {
  return {{}, device.uses_host_memory(), "MPI, with kernels working on host memory"};
}

Availability probe_copy(const Device& device, bool /*asked*/) {
  const bool on_host = device.uses_host_memory();
  return {device.why_no_sharing(), on_host,
          on_host ? "copies into shared memory" : "the copy engine, into a peer's GPU memory"};
}

Availability probe_write(const Device& device, bool /*asked*/) {
  return {device.why_no_sharing(), false,
          device.uses_host_memory() ? "packing into shared memory"
                                    : "packing into a peer's GPU memory"};
}

}  // namespace

std::vector<Transport> all_transports() {
  constexpr Placement on_device{Memory::device};
  constexpr Placement pinned{Memory::pinned};
  constexpr Placement staged{Memory::pinned, true};
  constexpr Placement inbox{Memory::shareable};
  constexpr Placement staged_inbox{Memory::shareable, true};
  return {{Path::staged, {}, staged, staged, connect_mpi, probe_staged},
          {Path::mapped, {}, pinned, pinned, connect_mpi, probe_mapped},
          {Path::direct, {}, on_device, on_device, connect_mpi, probe_gpu_aware_mpi, Path::staged},
          {Path::nccl, {}, on_device, on_device, connect_nccl, probe_nccl},
          {Path::nvshmem, {}, inbox, inbox, connect_nvshmem, probe_nvshmem},
          {{}, SameNode::copy, staged_inbox, inbox, connect_node, probe_copy},
          {{}, SameNode::write, inbox, inbox, connect_node, probe_write}};
}

std::string Transport::name() const {
  return path != Path::automatic ? concat("send=", to_string(path))
                                 : concat("same_node=", to_string(same_node));
}

}  // namespace seam::detail
