#include "lattice/pool.hpp"

#include <algorithm>
#include <seam/error.hpp>

#include "base/fail.hpp"

namespace seam::detail::qcd {

std::shared_ptr<std::byte> FieldPool::lend(std::size_t bytes, Stream stream) {
  auto block = find_idle(bytes, stream);
  if (block == idle_.end()) {
    block = lent_.emplace(lent_.begin(), *device_, allocate(bytes, Memory::device));
  } else {
    // Equal handles can be different streams: each thread's default one, or a successor.
    device_->wait(stream, block->last_use);
    lent_.splice(lent_.begin(), idle_, block);
  }
  block->stream = stream;
  return {block->memory.data(),
          [pool = shared_from_this(), block](std::byte* /*data*/) { pool->take_back(block); }};
}

Buffer FieldPool::allocate(std::size_t bytes, Memory memory) {
  try {
    return {*device_, bytes, memory};
  } catch (...) {
    if (current_error().code() != ErrorCode::out_of_memory || idle_.empty()) throw;
  }
  trim();
  return {*device_, bytes, memory};
}

FieldPool::Blocks::iterator FieldPool::find_idle(std::size_t bytes, Stream stream) {
  const auto own = std::ranges::find_if(idle_, [&](const Block& block) {
    return block.memory.bytes() == bytes && block.stream == stream;
  });
  // Kokkos can ask about an event only by fencing its instance, which may be gone.
  if (own != idle_.end() || device_->backend() == Backend::kokkos) return own;
  return std::ranges::find_if(idle_, [&](const Block& block) {
    return block.memory.bytes() == bytes && device_->has_happened(block.last_use);
  });
}

void FieldPool::take_back(Blocks::iterator block) noexcept {
  try {
    const DeviceScope scope(*device_, "seam::lattice::~Spinor");
    // A graph can use the block whenever it is replayed, so the block stays lent.
    if (device_->is_capturing(block->stream)) return;
    device_->record(block->last_use, block->stream);
    idle_.splice(idle_.begin(), lent_, block);
  } catch (...) {
    lent_.erase(block);  // With no event to say when it is idle, it cannot be lent again.
  }
}

}  // namespace seam::detail::qcd
