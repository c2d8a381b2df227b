// Device memory that dropped fields leave for the next ones.
#pragma once

#include <cstddef>
#include <list>
#include <memory>

#include "backend/resources.hpp"

namespace seam::detail::qcd {

/// A block comes back while its stream may still be working on it. The same stream can have it
/// again at once. Another gets it only once that work is done, so no stream waits for another.
class FieldPool : public std::enable_shared_from_this<FieldPool> {
 public:
  explicit FieldPool(std::shared_ptr<Device> device) : device_(std::move(device)) {}

  /// For work on `stream`, which must still exist when the last copy of the pointer is dropped.
  [[nodiscard]] std::shared_ptr<std::byte> lend(std::size_t bytes, Stream stream);

  /// Memory that is not the pool's, but that its idle blocks make room for.
  [[nodiscard]] Buffer allocate(std::size_t bytes, Memory memory);

  /// Frees the idle blocks, which waits for the device.
  void trim() noexcept { idle_.clear(); }

 private:
  struct Block {
    Block(Device& device, Buffer buffer) : memory(std::move(buffer)), last_use(device) {}

    Buffer memory;
    OwnedEvent last_use;
    Stream stream{};
  };
  using Blocks = std::list<Block>;

  Blocks::iterator find_idle(std::size_t bytes, Stream stream);
  void take_back(Blocks::iterator block) noexcept;

  std::shared_ptr<Device> device_;
  Blocks idle_;  // The latest first, as it is the likeliest to be in a cache.
  Blocks lent_;
};

}  // namespace seam::detail::qcd
