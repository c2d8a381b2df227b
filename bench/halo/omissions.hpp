// Leaves steps out of a handle's calls, to see what each costs. Results are then wrong.
#pragma once

#include <memory>

#include "transport/context.hpp"

namespace seam::bench {

/// Set them alike on all ranks, while nothing is in flight. They must outlive the handle.
struct Omissions {
  bool packing = false;  ///< Packing and unpacking kernels.
  bool copies = false;   ///< To and from pinned memory, and between GPUs.
  bool messages = false;
  bool local_work = false;  ///< On a lattice, the interior.
  bool boundary = false;    ///< The lattice kernels that read ghost zones.
  bool forwarding = false;
};

/// For a handle's constructor: `device`, less the kernels and copies that are omitted.
std::shared_ptr<detail::Device> with_omissions(std::shared_ptr<detail::Device> device,
                                               const Omissions& omissions);

/// Before the handle's first call: its channels do nothing while messages are omitted.
void omit_messages(detail::TransportContext& context, Omissions& omissions);

}  // namespace seam::bench
