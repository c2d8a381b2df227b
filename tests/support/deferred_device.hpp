// The host standing in for a GPU, so that tests without one cover what only a GPU path does.
//
// Another thread runs the queued work, late, and picks among the streams at random; new memory is
// poisoned. A missing event or flag therefore shows as a wrong value.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "backend/device.hpp"

namespace seam::detail {
struct SiteGates;
}  // namespace seam::detail

namespace seam::test {

/// Where it differs from an ordinary GPU, and what a test wants to see of it.
struct Quirks {
  std::string location{};
  std::vector<int> hidden_ranks{};  ///< Of the world. Their memory cannot be opened.
  bool reaches_host_memory = false;
  std::function<void()> at_open{};
  std::function<void(const void* to, const void* from)> at_copy{};
  std::function<void()> at_early_wait{};  ///< A wait is queued before its flags are raised.
  std::function<void(std::span<const std::byte>, bool to_host, Stream)> at_prefetch{};
  std::function<void(std::size_t bytes)> at_allocate{};           ///< It may throw.
  std::function<void(const detail::SiteGates&)> at_site_gates{};  ///< A launch passes some.
};

std::shared_ptr<detail::Device> make_deferred_device(Quirks quirks = {});

/// Whether this lies in such a device's own memory, which is not pinned host memory.
bool is_device_only(const detail::Device& device, const void* data);

/// Queues a task on such a device. It is tried again and again until it returns true.
void retry_on_stream(detail::Device& device, Stream stream, std::function<bool()> task);

/// Stands in for a graph: keeps what `work` queues, and returns a function that queues it all on
/// `stream`, in the same order.
std::function<void()> capture_deferred(detail::Device& device, Stream stream,
                                       const std::function<void()>& work);

}  // namespace seam::test
