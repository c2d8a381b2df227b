// The flags of a one-stage plan, laid out for a kernel that passes them itself.
//
// A stream-ordered channel has such flags anyway. For one that the caller drives, each message gets
// a flag in pinned memory: the kernel raises it for the host once a send is packed, and the host
// for the kernel once a receive is in.
#pragma once

#include <memory>
#include <vector>

#include "transport/buffers.hpp"

namespace seam::detail {

class Gates {
 public:
  /// Local. Null unless each segment travels in a message, and a running kernel can hand that over
  /// where it lies.
  static std::unique_ptr<Gates> of(Device& device, const Buffers& buffers);
  /// Whether the messages lie where a running kernel can hand them over.
  [[nodiscard]] static bool can_reach(const Carrier& carrier);

  /// Fills in all but the fields and what is done to them.
  void complete(FusedCall& call) const;

  /// Several segments in one message have one gate between them, to be passed once for all.
  [[nodiscard]] bool are_shared() const { return are_shared_; }
  /// The first segment that travels in the same message as this one.
  [[nodiscard]] std::size_t first_sharer(bool sent, std::size_t segment) const {
    return first_sharers_[sent ? 0 : 1][segment];
  }

  /// Whether this send of the host's channel is packed. It says so once.
  [[nodiscard]] bool take_packed(std::size_t link);
  void announce(std::size_t link);

 private:
  [[nodiscard]] Flag* host_flag(std::size_t position) const;

  std::vector<std::size_t> first_sharers_[2];
  bool are_shared_ = false;
  Buffer state_;
  Buffer table_;
  Buffer host_flags_;  // The sends', then the receives'.
  std::size_t host_sends_ = 0;
  std::size_t host_receives_ = 0;
  bool crosses_bus_ = false;
  const Place* places_ = nullptr;
  std::size_t first_receive_ = 0;  // In the tables of gates and of places.
};

}  // namespace seam::detail
