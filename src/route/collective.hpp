// Planning across ranks: MPI carries the pure planner's records.
#pragma once

#include <seam/options.hpp>
#include <span>

#include "base/communicator.hpp"
#include "base/node.hpp"
#include "route/plan.hpp"

namespace seam::detail {

/// Collective. Throws on all ranks, naming both, unless every sent segment has a received one of
/// the same channel and length, and the reverse.
void check_segments(const Communicator& comm, std::span<const Segment> sends,
                    std::span<const Segment> receives);

/// Collective. The segments must match across ranks. On the pairwise route a rank's own segments
/// travel as a message to itself; other routes keep them. Failures reach all ranks.
Plan plan_route(const Communicator& comm, const Node& node, Route route,
                std::span<const Segment> sends, std::span<const Segment> receives);

}  // namespace seam::detail
