// Messages between ranks of one node, written straight into the receiver's memory.
//
// Each message has an inbox and two flags. `full` lies with the receiver and `credit` with the
// sender, so that each side waits on its own memory:
//
//     sender:    await credit;  write the inbox;  lower credit, raise full
//     receiver:  await full;    read the inbox;   lower full, raise credit
//
// The values never change from one operation to the next, so a captured graph can be replayed.
#include <cstring>
#include <utility>

#include "transport/flag_watch.hpp"

namespace seam::detail {
namespace {

class NodeChannel final : public Channel {
 public:
  explicit NodeChannel(const Connection& connection)
      : Channel({.has_gates = true}),
        context_(connection.context),
        device_(*context_.device),
        links_(connection.stages) {
    const Communicator& comm = context_.comm;
    comm.collectively([&] { allocate(connection.word_capacity); });
    const std::vector<Contact> contacts = swap_contacts();
    try {
      comm.collectively([&] { connect(contacts); });
    } catch (const Error&) {
      close_mappings();
      // Once all ranks have closed what they opened, each may free its own.
      if (comm.is_abandoned()) {
        leak(memory_);
      } else {
        static_cast<void>(comm.any(false));
      }
      throw;
    }
    if (memory_.bytes() > 0) device_.withdraw(handle_);
  }

  // The kernel keeps host memory while anyone maps it. A GPU's must not be freed until every
  // process has closed it, and a peer's last acknowledgement may still be on its way.
  ~NodeChannel() override {
    bool unused = device_.uses_host_memory();
    try {
      if (unused || !context_.failure) {
        close_mappings();
        unused = unused || mappings_.empty() || say_goodbye();
      }
    } catch (...) {
      context_.comm.abandon();
    }
    if (!unused) leak(memory_);
  }

  bool acquire(const Step& step, Stream stream, bool block) override {
    return watch_->await(step, flags_[step.stage].credits, links_[step.stage].sends, stream, block);
  }

  void enqueue(const Step& step, Stream stream) override {
    if (!step.awaits_at_once) device_.signal(flags_[step.stage].announcements, stream);
  }

  bool test(const Step& step, LinkRange receives) override {
    return watch_->are_raised(
        step, std::span(flags_[step.stage].full).subspan(receives.first, receives.count));
  }

  bool await(const Step& step, LinkRange receives, Stream stream, bool block) override {
    const Flags& flags = flags_[step.stage];
    if (step.awaits_at_once)
      return device_.signal_and_await(flags.announcements, flags.full, stream);
    return watch_->await(step, std::span(flags.full).subspan(receives.first, receives.count),
                         std::span(links_[step.stage].receives).subspan(receives.first), stream,
                         block);
  }

  void release(Stream stream) override { device_.signal(acknowledgements_, stream); }

  [[nodiscard]] Gate gate(bool sent, std::size_t link) const override {
    const std::vector<FlagStore>& stores = sent ? flags_[0].announcements : acknowledgements_;
    return {stores[2 * link].flag, stores[2 * link + 1].flag};
  }

 private:
  // Flags and inboxes that different ranks write never share a cache line.
  static constexpr std::size_t line_bytes = 128;

  struct Flags {
    std::vector<Flag*> credits;
    std::vector<FlagStore> announcements;  // To store once the sends are written.
    std::vector<Flag*> full;
  };

  // What one end of a link tells the other.
  struct Contact {
    SharedHandle handle;
    std::uint64_t flag = 0;  // Offsets in bytes.
    std::uint64_t inbox = 0;
  };

  struct Mapping {
    SharedHandle handle;
    std::byte* data = nullptr;
  };

  void allocate(std::size_t word_capacity) {
    const auto inbox_bytes = [&](const Link& link) {
      return (link.words * word_capacity + line_bytes - 1) / line_bytes * line_bytes;
    };
    std::size_t flag_bytes = 0;
    std::size_t all_inbox_bytes = 0;
    for (const StageLinks& stage : links_) {
      flag_bytes += (stage.sends.size() + stage.receives.size()) * line_bytes;
      for (const Link& link : stage.receives) all_inbox_bytes += inbox_bytes(link);
    }
    if (flag_bytes == 0) return;

    memory_ = Buffer(device_, flag_bytes + all_inbox_bytes, Memory::shareable);
    watch_.emplace(context_, std::span(memory_.data(), flag_bytes));
    std::vector<std::byte> at_first(flag_bytes);
    std::size_t flag = 0;
    std::byte* inbox = memory_.data() + flag_bytes;
    const auto new_flag = [&](Flag value) {
      std::memcpy(&at_first[flag], &value, sizeof value);
      return reinterpret_cast<Flag*>(memory_.data() + std::exchange(flag, flag + line_bytes));
    };
    for (StageLinks& stage : links_) {
      Flags& flags = flags_.emplace_back();
      while (flags.credits.size() < stage.sends.size()) flags.credits.push_back(new_flag(1));
      for (Link& link : stage.receives) {
        flags.full.push_back(new_flag(0));
        link.place = {std::exchange(inbox, inbox + inbox_bytes(link)), 0};
      }
    }
    device_.copy_now(memory_.data(), at_first.data(), flag_bytes);
    handle_ = device_.share(memory_.data(), memory_.bytes());
  }

  // Returns the other end's contact for each link: stage by stage, the sends and then the receives.
  std::vector<Contact> swap_contacts() {
    const auto offset = [&](const void* address) {
      return static_cast<std::uint64_t>(static_cast<const std::byte*>(address) - memory_.data());
    };
    std::vector<Contact> mine;
    std::vector<Swap> swaps;
    for (std::size_t stage = 0; stage < flags_.size(); ++stage) {
      for (std::size_t k = 0; const Link& link : links_[stage].sends) {
        const int tag = tag_neighbours + 2 * link.level;
        mine.push_back({handle_, offset(flags_[stage].credits[k++])});
        swaps.push_back({link.peer, tag, tag + 1});
      }
      for (std::size_t k = 0; const Link& link : links_[stage].receives) {
        const int tag = tag_neighbours + 2 * link.level;
        mine.push_back({handle_, offset(flags_[stage].full[k++]), offset(link.place.base)});
        swaps.push_back({link.peer, tag + 1, tag});
      }
    }
    return context_.comm.swap(swaps, std::move(mine));
  }

  void connect(std::span<const Contact> contacts) {
    const Contact* contact = contacts.data();
    // A side lowers its own flag first, since the peer may raise it again at once.
    const auto hand_over = [&](std::vector<FlagStore>& stores, Flag* mine, int peer) {
      std::byte* const theirs = memory_of(peer, contact->handle);
      stores.push_back({mine, 0});
      stores.push_back({reinterpret_cast<Flag*>(theirs + contact->flag), 1});
      return theirs + (contact++)->inbox;
    };
    for (std::size_t stage = 0; stage < flags_.size(); ++stage) {
      Flags& flags = flags_[stage];
      for (std::size_t k = 0; Link & link : links_[stage].sends) {
        link.place = {hand_over(flags.announcements, flags.credits[k++], link.peer), 0};
      }
      for (std::size_t k = 0; const Link& link : links_[stage].receives) {
        hand_over(acknowledgements_, flags.full[k++], link.peer);
      }
    }
  }

  std::byte* memory_of(int peer, const SharedHandle& handle) {
    if (peer == context_.comm.rank()) return memory_.data();
    if (!mappings_.contains(peer)) {
      mappings_[peer] = {handle, static_cast<std::byte*>(device_.open(handle))};
    }
    return mappings_[peer].data;
  }

  void close_mappings() noexcept {
    for (const auto& entry : mappings_) device_.close(entry.second.data, entry.second.handle);
  }

  // Tells the peers that their memory is closed here. Returns true once all have said the same.
  bool say_goodbye() {
    constexpr double patience_seconds = 10;
    if (!mpi_is_running() || context_.comm.is_abandoned()) return false;
    std::vector<Swap> swaps;
    swaps.reserve(mappings_.size());
    for (const auto& entry : mappings_) swaps.push_back({entry.first, tag_goodbye, tag_goodbye});
    context_.comm.swap(swaps, std::vector<char>(swaps.size()), patience_seconds);
    return true;
  }

  TransportContext& context_;
  Device& device_;
  std::span<StageLinks> links_;
  std::vector<Flags> flags_;                 // By stage.
  std::vector<FlagStore> acknowledgements_;  // To store once all inboxes have been read.
  Buffer memory_;                            // The flags, then the inboxes.
  SharedHandle handle_;
  std::optional<FlagWatch> watch_;
  std::map<int, Mapping> mappings_;  // By peer.
};

}  // namespace

std::unique_ptr<Channel> connect_node(const Connection& connection) {
  return std::make_unique<NodeChannel>(connection);
}

}  // namespace seam::detail
