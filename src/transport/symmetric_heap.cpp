#include <algorithm>

#include "transport/symmetric.hpp"

namespace seam::detail {
namespace {

constexpr int chunk_offset_bits = 44;

}  // namespace

SymmetricHeap::Block SymmetricHeap::take(const TransportContext& context, std::size_t bytes) {
  Block block;
  while (true) {
    context.comm.collectively([&] {
      if (!block && bytes > 0) block = first_fit(bytes);
    });
    const std::uint64_t lacking = context.comm.max(block ? 0 : bytes);
    if (lacking == 0) return block;
    grow(context, std::max<std::size_t>(lacking, least_growth_));
  }
}

std::byte* SymmetricHeap::address(Position position) {
  const std::scoped_lock lock(mutex_);
  return chunks_[position >> chunk_offset_bits] + position % (Position{1} << chunk_offset_bits);
}

SymmetricHeap::Block SymmetricHeap::first_fit(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  const auto gap = std::ranges::find_if(gaps_, [&](const auto& at) { return at.second >= bytes; });
  if (gap == gaps_.end()) return {};
  const auto [position, room] = *gap;
  if (room > bytes) gaps_[position + bytes] = room - bytes;
  gaps_.erase(gap);
  return {address(position), {this, position, bytes}};
}

void SymmetricHeap::grow(const TransportContext& context, std::size_t bytes) {
  const Communicator& comm = context.comm;
  if (comm.team_size() < comm.size()) {
    fail(ErrorCode::out_of_memory,
         "NVSHMEM's memory is used up, and cannot grow without the ranks that are idle under "
         "route=pairwise; leave route at auto, where they take part");
  }
  // NVSHMEM does not survive a GPU that is full.
  comm.collectively([&] { const Buffer trial(*context.device, bytes); });
  comm.collectively([&] {
    std::byte* const chunk = library.allocate(bytes);
    if (chunk == nullptr) {
      fail(ErrorCode::out_of_memory, "NVSHMEM has no room for ", bytes,
           " more bytes; raise NVSHMEM_SYMMETRIC_SIZE");
    }
    const std::scoped_lock lock(mutex_);
    chunks_.push_back(chunk);
    gaps_[Position{chunks_.size() - 1} << chunk_offset_bits] = bytes;
  });
}

void SymmetricHeap::GiveBack::operator()(std::byte* /*data*/) const noexcept {
  const std::scoped_lock lock(heap->mutex_);
  auto& gaps = heap->gaps_;
  const auto join_next = [&](auto gap) {
    const auto next = std::next(gap);
    if (next == gaps.end() || gap->first + gap->second != next->first) return;
    gap->second += next->second;
    gaps.erase(next);
  };
  const auto gap = gaps.emplace(position, bytes).first;
  join_next(gap);
  if (gap != gaps.begin()) join_next(std::prev(gap));
}

}  // namespace seam::detail
