// The stage loop: runs one plan, over any transport, on the buffers of one slot.
//
//     open(word_bytes, stream);    then the client packs into send_places(), on the stream
//     send(stream);                then any other work, and flush() or progress() at will
//     await_all(stream);           then the client unpacks from receive_places(), on the stream
//     close(stream);
//
// Each of the four steps is collective. Waits obey the handle's timeout. Run the steps inside
// `Context::communicating`, after `require_capturable`.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "backend/kernel_arguments.hpp"
#include "route/plan.hpp"
#include "transport/link_context.hpp"

namespace seam::detail {

/// The same table of places in host memory and in device memory. It never changes.
struct Places {
  std::span<const Place> on_host;
  const Place* on_device = nullptr;
};

class Transfer {
 public:
  /// By segment, in the client's order. Buffers are aligned to 64 bytes.
  [[nodiscard]] Places send_places() const;
  [[nodiscard]] Places receive_places() const;

  /// No rank's host ever waits for this transfer.
  [[nodiscard]] bool stream_ordered() const;
  /// Throws, before anything is posted, if `stream` is capturing and this cannot be captured.
  void require_capturable(Stream stream) const;

  /// Optional, before `open`: posts the first receives early. `withdraw` takes them back.
  void post_receives(std::size_t word_bytes);
  void withdraw();

  void open(std::size_t word_bytes, Stream stream);
  /// Never blocks, so the client can queue more work before the host waits for the pack.
  void send(Stream stream);
  /// Blocks until the first stage's messages have left.
  void flush();
  /// Never blocks. True once nothing is left for the host to move.
  bool progress();
  /// Never blocks. True once the segment has arrived, so that `await` will not wait.
  bool test(std::size_t segment);
  /// Orders `stream` after the arrival of one segment, or all. Blocks only for MPI or the host.
  void await(std::size_t segment, Stream stream);
  void await_all(Stream stream);
  /// Hands the buffers back once the stream gets here. Awaits whatever was not awaited.
  void close(Stream stream);
};

}  // namespace seam::detail
