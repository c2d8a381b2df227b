// Symmetric memory, as NVSHMEM has it: all ranks allocate alike, and one of them names a place in
// another's memory by the address of the same place in its own. The library calls a rank a PE.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "transport/context.hpp"

namespace seam::detail {

/// A `Flag` as the library stores it. The flag is its first half, and the second stays zero.
using Signal = std::uint64_t;

/// What Seam needs of a one-sided library. All addresses are symmetric ones.
class OneSided {
 public:
  OneSided() = default;
  OneSided(const OneSided&) = delete;
  OneSided& operator=(const OneSided&) = delete;
  virtual ~OneSided() = default;

  [[nodiscard]] virtual int pe() = 0;
  /// Collective over all PEs. Null if there is no room. The memory stays until the library ends.
  [[nodiscard]] virtual std::byte* allocate(std::size_t bytes) = 0;
  /// Where this GPU's kernels find that place on `pe`. Null if they cannot address it.
  [[nodiscard]] virtual std::byte* address_on(int pe, std::byte* place) = 0;

  /// Starts a copy to `pe`, which raises `signal` there once it has arrived.
  virtual void put(std::byte* to, const std::byte* from, std::size_t bytes, Signal* signal, int pe,
                   Stream stream) = 0;
  /// Later work on the stream runs once the puts before it are complete.
  virtual void complete_puts(Stream stream) = 0;
  virtual void raise(Signal* signal, int pe, Stream stream) = 0;
  /// A put has raised `signal`. Later work on the stream sees what that put has brought.
  virtual void take_delivery(Signal* signal, Stream stream) = 0;
};

/// Hands out symmetric memory in blocks whose sizes differ from rank to rank. Only growing takes
/// all PEs, so a block can be given back by one rank alone.
class SymmetricHeap {
 public:
  /// Names a place to all ranks alike: the chunk in the upper bits, and the offset in the lower.
  using Position = std::uint64_t;

  struct GiveBack {
    SymmetricHeap* heap;
    Position position;
    std::size_t bytes;

    void operator()(std::byte* /*data*/) const noexcept;
  };
  using Block = std::unique_ptr<std::byte, GiveBack>;

  /// The heap grows by `least_growth` bytes, or by as many as a block needs.
  SymmetricHeap(OneSided& given, std::size_t least_growth)
      : library(given), least_growth_(least_growth) {}

  /// Collective; failures reach all ranks.
  [[nodiscard]] Block take(const TransportContext& context, std::size_t bytes);
  /// Collective. Leaves room for later blocks, when some PEs may not be there to help it grow.
  void grow_ahead(const TransportContext& context) {
    static_cast<void>(take(context, least_growth_ / 2));
  }
  [[nodiscard]] std::byte* address(Position position);

  OneSided& library;

 private:
  [[nodiscard]] Block first_fit(std::size_t bytes);
  void grow(const TransportContext& context, std::size_t bytes);

  std::size_t least_growth_;
  std::recursive_mutex mutex_;  // The handles of several threads may share the heap.
  std::vector<std::byte*> chunks_;
  std::map<Position, std::size_t> gaps_;  // With their bytes. No two touch.
};

/// Collective; failures reach all ranks. The heap must outlive the channel.
std::unique_ptr<Channel> connect_symmetric(const Connection& connection, SymmetricHeap& heap);

/// Collective; failures reach all ranks. Starts NVSHMEM on these ranks unless it is running there,
/// and keeps it until MPI_Finalize.
SymmetricHeap& nvshmem_heap(const Communicator& comm);

}  // namespace seam::detail
