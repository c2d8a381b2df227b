// The table of transports: for each public path, who carries a message and where it lies.
#pragma once

#include <functional>
#include <memory>
#include <seam/options.hpp>
#include <string>
#include <vector>

#include "transport/channel.hpp"

namespace seam::detail {

/// One value on each axis of the transport, none of them `automatic`.
struct Policy {
  Route route = Route::pairwise;
  Path send = Path::staged;
  Path receive = Path::staged;
  SameNode same_node = SameNode::off;
  Schedule schedule = Schedule::stepwise;
  Progress progress = Progress::off;

  friend bool operator==(const Policy&, const Policy&) = default;
};

/// Where a message lies for its channel.
struct Placement {
  Memory memory = Memory::device;  ///< Shareable memory is the receiver's, and the channel's own.
  bool staged = false;             ///< Kernels work on a copy of it in device memory.

  friend bool operator==(const Placement&, const Placement&) = default;
};

struct Availability {
  std::string obstacle{};   ///< Why it does not work; empty if it does.
  bool on_request = false;  ///< It may be asked for, but `auto` leaves it out.
  std::string remark{};     ///< What it does here, for `capabilities`.
  bool replaced = false;    ///< Other ranks have it, and this one takes its `substitute`.
};

struct Transport {
  Path path = Path::automatic;  ///< It is either this path or that one.
  SameNode same_node = SameNode::automatic;
  Placement outgoing;
  Placement incoming;
  /// Collective; failures reach all ranks.
  std::function<std::unique_ptr<Channel>(const Connection&)> connect;
  /// Local. A library that is slow to load is looked for only if it was `asked` for.
  Availability (*probe)(const Device& device, bool asked) = nullptr;
  /// A path through the same channel, which a rank that lacks this one can take alone.
  Path substitute = Path::automatic;
  Availability availability{};  ///< In a handle's copy of the table: for its ranks together.

  /// The option that asks for it.
  [[nodiscard]] std::string name() const;
};

/// Those that ask the least of the machine come first.
std::vector<Transport> all_transports();

std::unique_ptr<Channel> connect_mpi(const Connection& connection);
std::unique_ptr<Channel> connect_nccl(const Connection& connection);
std::unique_ptr<Channel> connect_node(const Connection& connection);
std::unique_ptr<Channel> connect_nvshmem(const Connection& connection);
/// Local. Wraps a channel that has messages and `needs_host` in one that is stream-ordered. If
/// `gated`, its flags suit a kernel rather than a stream.
void drive_by_thread(std::unique_ptr<Channel>& channel, TransportContext& context,
                     std::span<const StageLinks> stages, bool gated);
Availability probe_gpu_aware_mpi(const Device& device, bool asked);
Availability probe_nccl(const Device& device, bool asked);
Availability probe_nvshmem(const Device& device, bool asked);

}  // namespace seam::detail
