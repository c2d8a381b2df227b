// A plan bound to memory: where each word lies under one policy, and who carries it on.
//
// Every message gets the place that its transport wants, be it device memory, pinned memory or a
// peer's inbox. Kernels write and read there directly, unless the message is staged.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "kernels/kernels.hpp"
#include "route/plan.hpp"
#include "transport/context.hpp"

namespace seam::detail {

/// Where kernels write and read the links of one stage.
struct KernelPlaces {
  std::vector<Place> sends;
  std::vector<Place> receives;
};

/// The messages of a plan that go by one transport.
struct Carrier {
  const Transport* transport = nullptr;
  Placement outgoing;
  Placement incoming;
  std::vector<StageLinks> links{};  ///< By stage.
  std::vector<KernelPlaces> places{};
  std::unique_ptr<Channel> channel{};
  std::vector<char> arrived{};   ///< By receive of the current stage: the caller may read it.
  std::vector<char> received{};  ///< The same: the host has it.

  [[nodiscard]] bool is_idle() const { return std::ranges::all_of(links, &StageLinks::empty); }
};

/// The link that takes or brings a segment, in a plan of one stage.
struct SegmentLink {
  Carrier* carrier = nullptr;  ///< Null if the segment never leaves this rank.
  std::size_t link = 0;

  friend bool operator==(const SegmentLink&, const SegmentLink&) = default;
};

struct Buffers {
  /// Collective; failures reach all ranks. Allocates for words of up to `word_capacity` bytes, and
  /// connects the channels.
  void bind(TransportContext& context, const Plan& plan, const Policy& policy,
            std::size_t word_capacity, std::uint64_t scratch_words, int first_tag);

  Buffer device_memory;  ///< The two columns, the outboxes and the client's scratch.
  Buffer pinned_memory;
  std::array<Carrier, 2> carriers;                      ///< Between nodes, and within this one.
  std::vector<std::unique_ptr<MoveKernel>> forwarding;  ///< By stage: its send and keep lists.
  std::vector<Place> send_places;                       ///< By segment, and then the scratch.
  std::vector<Place> receive_places;
  Buffer places_on_device;  ///< Both tables, one after the other.
  std::vector<SegmentLink> departures;
  std::vector<SegmentLink> arrivals;
};

}  // namespace seam::detail
