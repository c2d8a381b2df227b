// What the transports need to know about a handle.
#pragma once

#include <memory>
#include <optional>
#include <seam/error.hpp>
#include <seam/options.hpp>
#include <string>

#include "backend/device.hpp"
#include "base/communicator.hpp"
#include "base/node.hpp"
#include "base/settings.hpp"

namespace seam::detail {

class Nccl;

/// One value on each axis of the transport, none of them `automatic`.
struct Policy {
  Route route = Route::pairwise;
  Path send = Path::staged;
  Path receive = Path::staged;
  SameNode same_node = SameNode::off;

  friend bool operator==(const Policy&, const Policy&) = default;
};

/// Why each optional transport does not work on every rank; empty if it does.
struct Obstacles {
  std::string direct{};
  std::string nccl{};
  std::string same_node{};
  bool direct_is_doubtful = false;  ///< It may be asked for, but is never chosen.
};

/// Local. Loading NCCL is slow, so it is looked for only if it might be used.
Obstacles find_obstacles(const Device& device, bool look_for_nccl);

/// Steps to leave out, so that a benchmark can see what each costs. Results are then wrong. Set
/// them alike on all ranks, while nothing is in flight.
struct Omissions {
  bool packing = false;  ///< Packing, forwarding and unpacking kernels.
  bool copies = false;   ///< To and from pinned memory, and between GPUs.
  bool messages = false;
  bool local_work = false;
};

struct LinkContext {
  LinkContext(MPI_Comm parent, double timeout) : comm(parent, timeout) {}

  Communicator comm;
  Settings settings;
  std::shared_ptr<Device> device;
  Node node;
  Obstacles obstacles;
  std::shared_ptr<Nccl> nccl;  ///< Opened when first needed.
  Counters counters;
  Omissions omissions;
  std::optional<Error> failure;  ///< What disabled the handle.
};

}  // namespace seam::detail
