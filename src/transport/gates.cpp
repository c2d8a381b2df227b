#include "transport/gates.hpp"

#include <algorithm>
#include <cstring>

namespace seam::detail {
namespace {

constexpr std::size_t host_flag_bytes = 128;  // A cache line each.

bool can_be_gated(const Carrier& carrier) {
  return Gates::can_reach(carrier) &&
         (carrier.channel->traits.needs_host || carrier.channel->traits.has_gates);
}

}  // namespace

// A network card's writes to device memory may not show in a kernel that is already running.
bool Gates::can_reach(const Carrier& carrier) {
  return carrier.outgoing == carrier.incoming && !carrier.outgoing.staged &&
         carrier.outgoing.memory != Memory::device;
}

std::unique_ptr<Gates> Gates::of(Device& device, const Buffers& buffers) {
  const std::size_t sends = buffers.departures.size();
  const std::size_t receives = buffers.arrivals.size();
  if (buffers.forwarding.size() != 1 || std::max(sends, receives) >= max_gates) return nullptr;
  auto gates = std::make_unique<Gates>();
  std::size_t messages = 0;
  for (const Carrier& carrier : buffers.carriers) {
    if (!carrier.channel) continue;
    if (!can_be_gated(carrier)) return nullptr;
    const StageLinks& links = carrier.links[0];
    messages += links.sends.size() + links.receives.size();
    gates->crosses_bus_ |= carrier.outgoing.memory == Memory::pinned;
    if (!carrier.channel->traits.needs_host) continue;
    gates->host_sends_ = links.sends.size();
    gates->host_receives_ = links.receives.size();
  }
  std::size_t with_segments = 0;
  for (const bool sent : {true, false}) {
    const std::vector<SegmentLink>& segments = sent ? buffers.departures : buffers.arrivals;
    for (const SegmentLink& segment : segments) {
      if (segment.carrier == nullptr) return nullptr;
      const auto first = std::ranges::find(segments, segment);
      gates->first_sharers_[sent ? 0 : 1].push_back(
          static_cast<std::size_t>(first - segments.begin()));
      if (&*first == &segment) ++with_segments;
    }
  }
  if (messages != with_segments) return nullptr;
  gates->are_shared_ = messages != sends + receives;

  const std::size_t flag_bytes = (gates->host_sends_ + gates->host_receives_) * host_flag_bytes;
  gates->host_flags_ = Buffer(device, flag_bytes, Memory::pinned);
  if (flag_bytes > 0) std::memset(gates->host_flags_.data(), 0, flag_bytes);
  gates->state_ = upload(device, std::vector<GateState>(1));
  auto* const state = gates->state_.data<GateState>();

  std::vector<Gate> table;
  table.reserve(sends + receives + 2);
  for (const auto& [carrier, link] : buffers.departures) {
    table.push_back(carrier->channel->traits.needs_host ? Gate{.passed = gates->host_flag(link)}
                                                        : carrier->channel->gate(true, link));
  }
  table.push_back({.passed = &state->packed});
  for (const auto& [carrier, link] : buffers.arrivals) {
    Gate& gate =
        table.emplace_back(carrier->channel->traits.needs_host
                               ? Gate{.on_host = gates->host_flag(gates->host_sends_ + link)}
                               : carrier->channel->gate(false, link));
    if (gate.on_host != nullptr) gate.open = &state->arrived[link][0];
  }
  table.push_back({.open = &state->packed});
  gates->table_ = upload(device, table);

  gates->places_ = buffers.places_on_device.data<Place>();
  gates->first_receive_ = sends + 1;
  return gates;
}

void Gates::complete(FusedCall& call) const {
  call.pack.places = places_;
  call.pack.gates = table_.data<Gate>();
  call.unpack.places = places_ + first_receive_;
  call.unpack.gates = table_.data<Gate>() + first_receive_;
  call.state = state_.data<GateState>();
  call.crosses_bus = crosses_bus_;
}

Flag* Gates::host_flag(std::size_t position) const {
  return reinterpret_cast<Flag*>(host_flags_.data() + position * host_flag_bytes);
}

bool Gates::take_packed(std::size_t link) {
  if (__atomic_load_n(host_flag(link), __ATOMIC_ACQUIRE) == 0) return false;
  __atomic_store_n(host_flag(link), 0, __ATOMIC_RELAXED);
  return true;
}

void Gates::announce(std::size_t link) {
  __atomic_store_n(host_flag(host_sends_ + link), 1, __ATOMIC_RELEASE);
}

}  // namespace seam::detail
