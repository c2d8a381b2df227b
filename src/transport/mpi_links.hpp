// The messages that one stage sends, or receives, through MPI. All but short sends are
// persistent requests.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "base/communicator.hpp"
#include "transport/link.hpp"

namespace seam::detail {

class MpiLinks {
 public:
  enum class Direction { send, receive };

  MpiLinks(const Communicator& comm, Direction direction, int tag, std::vector<Link> links);
  MpiLinks(const MpiLinks&) = delete;
  MpiLinks& operator=(const MpiLinks&) = delete;
  ~MpiLinks();

  [[nodiscard]] bool empty() const noexcept { return links_.empty(); }
  [[nodiscard]] std::size_t size() const noexcept { return links_.size(); }
  [[nodiscard]] bool is_active() const noexcept { return active_; }

  /// Makes the requests for this word size, unless they exist.
  std::span<MPI_Request> reserve(std::size_t word_bytes);

  void start(std::size_t word_bytes);
  /// Takes back receives that no message will match.
  void cancel();

  /// Whether messages `first` to `first + count - 1` are complete; if `block`, waits until then.
  bool complete(std::size_t first, std::size_t count, bool block);
  bool complete(bool block) { return complete(0, links_.size(), block); }

 private:
  [[nodiscard]] bool is_short_send(const Link& link, std::size_t word_bytes) const;
  [[nodiscard]] MPI_Request make_request(const Link& link, std::size_t word_bytes) const;

  const Communicator& comm_;
  Direction direction_;
  int tag_;
  std::vector<Link> links_;
  std::vector<int> peers_;
  std::map<std::size_t, std::vector<MPI_Request>> requests_by_word_bytes_;
  std::span<MPI_Request> requests_;
  std::size_t word_bytes_ = 0;
  bool active_ = false;
};

}  // namespace seam::detail
