// Messages between ranks of one node, written straight into the receiver's memory.
//
// Each message has an inbox and two flags. `full` lies with the receiver and `credit` with the
// sender, so that each side waits on its own memory:
//
//     sender:    await credit;  write the inbox;  lower credit, raise full
//     receiver:  await full;    read the inbox;   lower full, raise credit
//
// The values never change from one operation to the next, so a captured graph can be replayed.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "backend/resources.hpp"
#include "transport/link.hpp"
#include "transport/link_context.hpp"

namespace seam::detail {

class NodeLinks {
 public:
  struct Stage {
    int level = 0;
    std::vector<Link> sends;     ///< Their places are the peers' inboxes.
    std::vector<Link> receives;  ///< Theirs are this rank's.

    std::vector<Flag*> credits{};
    std::vector<FlagStore> announcements{};  ///< To store once the sends are written.
    std::vector<Flag*> full{};
  };

  /// Collective. Takes each stage's level, peers and lengths, and fills in the rest.
  NodeLinks(LinkContext& context, std::vector<Stage> stages, std::size_t word_capacity);
  NodeLinks(const NodeLinks&) = delete;
  NodeLinks& operator=(const NodeLinks&) = delete;
  /// No work that uses the links may be left on any stream.
  ~NodeLinks();

  [[nodiscard]] const Stage& stage(std::size_t index) const { return stages_[index]; }
  [[nodiscard]] bool empty() const noexcept { return memory_.bytes() == 0; }

  /// To store once all inboxes have been read.
  [[nodiscard]] std::span<const FlagStore> acknowledgements() const { return acknowledgements_; }

  /// Looks at this rank's flags from the host, now. Returns the position of the first that is
  /// lowered, or their number.
  [[nodiscard]] std::size_t first_lowered(std::span<Flag* const> flags);

 private:
  struct Contact;
  struct Mapping {
    SharedHandle handle;
    std::byte* data = nullptr;
  };

  void allocate(std::size_t word_capacity);
  [[nodiscard]] std::vector<Contact> swap_contacts();
  void connect(std::span<const Contact> contacts);
  [[nodiscard]] std::byte* memory_of(int peer, const SharedHandle& handle);
  void close_mappings() noexcept;
  [[nodiscard]] bool say_goodbye();

  LinkContext& context_;
  std::vector<Stage> stages_;
  std::vector<FlagStore> acknowledgements_;
  Buffer memory_;  // The flags, then the inboxes.
  SharedHandle handle_;
  Buffer flag_mirror_;
  std::optional<OwnedStream> peek_stream_;
  std::map<int, Mapping> mappings_;  // By peer.
};

}  // namespace seam::detail
