// Waits for flags that other ranks raise in this rank's device memory.
#pragma once

#include "backend/resources.hpp"
#include "transport/context.hpp"

namespace seam::detail {

class FlagWatch {
 public:
  /// All the flags lie in `memory`.
  FlagWatch(TransportContext& context, std::span<const std::byte> memory)
      : context_(context),
        device_(*context.device),
        memory_(memory),
        mirror_(device_, device_.uses_host_memory() ? 0 : memory.size(), Memory::pinned),
        stream_(device_) {}

  /// Looks from the host, now. Returns the position of the first that is lowered, or their number.
  std::size_t first_lowered(std::span<Flag* const> flags) {
    const auto* const first = reinterpret_cast<const Flag*>(memory_.data());
    const Flag* seen = first;
    if (mirror_.bytes() > 0) {
      device_.copy(mirror_.data(), memory_.data(), memory_.size(), stream_);
      device_.synchronize(stream_);
      seen = mirror_.data<Flag>();
    }
    const auto lowered = std::ranges::find_if(flags, [&](const Flag* flag) {
      return __atomic_load_n(seen + (flag - first), __ATOMIC_ACQUIRE) == 0;
    });
    return static_cast<std::size_t>(lowered - flags.begin());
  }

  /// Until the previous operation has lowered them, raised flags are its own.
  bool are_raised(const Step& step, std::span<Flag* const> flags) {
    return flags.empty() ||
           (device_.has_happened(step.previous) && first_lowered(flags) == flags.size());
  }

  /// As `Channel::await`. Flag k is raised by the peer of link k.
  bool await(const Step& step, std::span<Flag* const> flags, std::span<const Link> links,
             Stream stream, bool block) {
    if (flags.empty()) return true;
    const bool look_first = step.watched && !device_.uses_host_memory();
    return context_.wait_until(
        block,
        [&] { return (!look_first || are_raised(step, flags)) && device_.await(flags, stream); },
        [&]() -> std::optional<int> {
          const std::size_t late = first_lowered(flags);
          return late < flags.size() ? std::optional(links[late].peer) : std::nullopt;
        });
  }

 private:
  TransportContext& context_;
  Device& device_;
  std::span<const std::byte> memory_;
  Buffer mirror_;
  OwnedStream stream_;
};

}  // namespace seam::detail
