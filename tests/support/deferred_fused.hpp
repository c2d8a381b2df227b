// The deferred device's fused kernel. It keeps to the gates' protocol, one gate at a time, so that
// a host that hands a message over too early, or never, shows without a GPU.
#pragma once

#include <functional>
#include <memory>

#include "backend/device.hpp"
#include "kernels/kernels.hpp"
#include "kernels/lattice/launch.hpp"

namespace seam::test {

/// `device` is a deferred one.
std::unique_ptr<detail::FusedKernel> plan_deferred_fused(detail::Device& device,
                                                         const detail::FusedRows& rows);

/// Queues a site kernel, by calling `launch`, between the waits and signals that `gates` ask for.
void launch_through_gates(detail::Device& device, const detail::SiteGates& gates, Stream stream,
                          const std::function<void()>& launch);

}  // namespace seam::test
