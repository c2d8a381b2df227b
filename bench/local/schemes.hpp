// Renditions of the peers' GPU kernels, written from descriptions of their schemes.
#pragma once

#include <functional>
#include <string_view>

#include "backend/device.hpp"
#include "bench/local/problem.hpp"

namespace seam::bench {

/// `ids` is "all", or "shared" if ids that occur once were set to 0, as a careful user would.
using SchemeVisitor = std::function<void(std::string_view peer, std::string_view ids,
                                         const std::function<void()>& sum)>;

/// Sets up each scheme in turn, and hands over a function that queues its sum of `field`. An
/// average or a mask follows as a pass of its own, since no peer fuses them.
void for_each_peer_scheme(detail::Device& device, const Problem& problem, void* field,
                          Stream stream, const SchemeVisitor& visit);

}  // namespace seam::bench
