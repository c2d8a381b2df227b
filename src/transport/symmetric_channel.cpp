// Messages through symmetric memory. As within a node (node_channel.cpp), each has an inbox and a
// `full` flag with the receiver, and a `credit` flag with the sender.
//
// Where the GPU can address its peer, kernels write into the inbox and streams store the flags,
// with no call to the library. Otherwise kernels write into an outbox, a put carries the message
// and raises `full`, and a signal returns the credit.
#include <bit>
#include <utility>

#include "transport/flag_watch.hpp"
#include "transport/symmetric.hpp"

namespace seam::detail {
namespace {

static_assert(std::endian::native == std::endian::little, "a flag is the first half of a signal");

// This rank's end of a link.
struct LinkEnd {
  Link* link = nullptr;
  std::size_t stage = 0;
  bool sends = false;
  Signal* own = nullptr;
  // The other end.
  int pe = 0;
  Signal* theirs = nullptr;
  std::byte* inbox = nullptr;
  bool addressable = false;
};

// The memory of a plan's links, and what each end knows of the other.
class Wiring {
 public:
  // Collective. Gives every link its place.
  Wiring(const Connection& connection, SymmetricHeap& heap)
      : context_(connection.context), heap_(heap), word_capacity_(connection.word_capacity) {
    context_.comm.collectively([&] {
      for (std::size_t stage = 0; stage < connection.stages.size(); ++stage) {
        for (Link& link : connection.stages[stage].sends) ends.push_back({&link, stage, true});
        for (Link& link : connection.stages[stage].receives) ends.push_back({&link, stage, false});
      }
    });
    inboxes = place_links(flag_bytes(), [](const LinkEnd& end) { return !end.sends; });
    context_.comm.collectively([&] { set_flags(); });
    meet_other_ends();
    outboxes = place_links(0, [](const LinkEnd& end) { return end.sends && !end.addressable; });
  }

  [[nodiscard]] std::size_t flag_bytes() const { return ends.size() * line_bytes; }

  std::vector<LinkEnd> ends;
  SymmetricHeap::Block inboxes;  // After the flags.
  SymmetricHeap::Block outboxes;

 private:
  // Flags and inboxes that different ranks write never share a cache line.
  static constexpr std::size_t line_bytes = 128;

  // Takes one block for these links, which lie in it from byte `first` on.
  template <class Chosen>
  SymmetricHeap::Block place_links(std::size_t first, Chosen&& is_chosen) {
    const auto room = [&](const LinkEnd& end) {
      const std::size_t bytes = is_chosen(end) ? end.link->words * word_capacity_ : 0;
      return (bytes + line_bytes - 1) / line_bytes * line_bytes;
    };
    std::size_t bytes = first;
    for (const LinkEnd& end : ends) bytes += room(end);
    SymmetricHeap::Block block = heap_.take(context_, bytes);
    for (const LinkEnd& end : ends) {
      if (is_chosen(end)) end.link->place = {block.get() + first, 0};
      first += room(end);
    }
    return block;
  }

  void set_flags() {
    constexpr std::size_t spacing = line_bytes / sizeof(Signal);
    std::vector<Signal> flags(ends.size() * spacing);
    for (std::size_t k = 0; k < ends.size(); ++k) {
      ends[k].own = reinterpret_cast<Signal*>(inboxes.get()) + k * spacing;
      flags[k * spacing] = ends[k].sends ? 1 : 0;
    }
    context_.device->copy_now(inboxes.get(), flags.data(), flag_bytes());
  }

  void meet_other_ends() {
    struct Contact {
      std::int64_t pe;  // The application may have numbered them otherwise than its ranks.
      SymmetricHeap::Position flag;
      SymmetricHeap::Position inbox;
    };
    const auto position = [&](const void* place) {
      const auto offset = static_cast<const std::byte*>(place) - inboxes.get();
      return inboxes.get_deleter().position + static_cast<std::size_t>(offset);
    };
    OneSided& library = heap_.library;
    std::vector<Contact> contacts;
    std::vector<Swap> swaps;
    for (const LinkEnd& end : ends) {
      const int tag = tag_neighbours + 2 * end.link->level;
      const int peer = end.link->peer;
      swaps.push_back(end.sends ? Swap{peer, tag, tag + 1} : Swap{peer, tag + 1, tag});
      contacts.push_back(
          {library.pe(), position(end.own), end.sends ? 0 : position(end.link->place.base)});
    }
    contacts = context_.comm.swap(swaps, std::move(contacts));
    for (std::size_t k = 0; LinkEnd & end : ends) {
      const Contact& contact = contacts[k++];
      end.pe = static_cast<int>(contact.pe);
      end.theirs = reinterpret_cast<Signal*>(heap_.address(contact.flag));
      end.inbox = heap_.address(contact.inbox);
      std::byte* const mapped = library.address_on(end.pe, end.inbox);
      end.addressable = mapped != nullptr;
      if (end.sends) end.link->place = {mapped, 0};
    }
  }

  TransportContext& context_;
  SymmetricHeap& heap_;
  std::size_t word_capacity_;
};

class SymmetricChannel final : public Channel {
 public:
  SymmetricChannel(const Connection& connection, OneSided& library, Wiring&& wiring)
      : Channel({.has_gates = std::ranges::all_of(wiring.ends, &LinkEnd::addressable)}),
        context_(connection.context),
        device_(*context_.device),
        library_(library),
        links_(connection.stages),
        wiring_(std::move(wiring)),
        watch_(context_, {wiring_.inboxes.get(), wiring_.flag_bytes()}),
        stages_(links_.size()) {
    for (const LinkEnd& end : wiring_.ends) {
      Side& side = end.sends ? stages_[end.stage].sends : stages_[end.stage].receives;
      auto* const own = reinterpret_cast<Flag*>(end.own);
      auto* const theirs = reinterpret_cast<Flag*>(
          library.address_on(end.pe, reinterpret_cast<std::byte*>(end.theirs)));
      side.ends.push_back(&end);
      side.flags.push_back(own);
      side.gates.push_back({own, theirs});
      // A side lowers its own flag first, since the peer may raise it again at once.
      std::vector<FlagStore>& stores = end.sends ? stages_[end.stage].after_pack : after_unpack_;
      stores.push_back({own, 0});
      if (end.addressable) stores.push_back({theirs, 1});
    }
  }

  // The memory may serve another channel only once no peer is going to write into it.
  ~SymmetricChannel() override {
    bool unused = false;
    try {
      unused = !context_.failure && mpi_is_running() && !context_.comm.is_abandoned() &&
               await_last_credits();
    } catch (...) {
      context_.comm.abandon();
    }
    if (!unused) leak(wiring_.inboxes, wiring_.outboxes);
  }

  bool acquire(const Step& step, Stream stream, bool block) override {
    return watch_.await(step, stages_[step.stage].sends.flags, links_[step.stage].sends, stream,
                        block);
  }

  void enqueue(const Step& step, Stream stream) override {
    if (signals_while_awaiting(step)) return;
    const StageFlags& stage = stages_[step.stage];
    device_.signal(stage.after_pack, stream);
    for (const LinkEnd* end : stage.sends.ends) {
      if (end->addressable) continue;
      library_.put(end->inbox, end->link->place.base, end->link->words * step.word_bytes,
                   end->theirs, end->pe, stream);
      has_puts_ = true;
    }
  }

  bool test(const Step& step, LinkRange receives) override {
    return watch_.are_raised(step, part(stages_[step.stage].receives.flags, receives));
  }

  bool await(const Step& step, LinkRange receives, Stream stream, bool block) override {
    const StageFlags& stage = stages_[step.stage];
    if (signals_while_awaiting(step)) {
      return device_.signal_and_await(stage.after_pack, stage.receives.flags, stream);
    }
    // No sooner, so that the puts travel behind the caller's work. No later, or a graph could put
    // the wait in front of them.
    if (std::exchange(has_puts_, false)) library_.complete_puts(stream);
    if (!watch_.await(step, part(stage.receives.flags, receives),
                      part(links_[step.stage].receives, receives), stream, block)) {
      return false;
    }
    for (const LinkEnd* end : part(stage.receives.ends, receives)) {
      if (!end->addressable) library_.take_delivery(end->own, stream);
    }
    return true;
  }

  void release(Stream stream) override {
    device_.signal(after_unpack_, stream);
    for (const LinkEnd& end : wiring_.ends) {
      if (!end.sends && !end.addressable) library_.raise(end.theirs, end.pe, stream);
    }
  }

  [[nodiscard]] Gate gate(bool sent, std::size_t link) const override {
    return (sent ? stages_[0].sends : stages_[0].receives).gates[link];
  }

 private:
  // By link.
  struct Side {
    std::vector<const LinkEnd*> ends;
    std::vector<Flag*> flags;
    std::vector<Gate> gates;
  };

  struct StageFlags {
    Side sends;
    Side receives;
    std::vector<FlagStore> after_pack;
  };

  template <class Item>
  static std::span<const Item> part(const std::vector<Item>& items, LinkRange range) {
    return std::span(items).subspan(range.first, range.count);
  }

  [[nodiscard]] bool signals_while_awaiting(const Step& step) const {
    return step.awaits_at_once && traits.has_gates;
  }

  bool await_last_credits() {
    const Deadline patience(10);
    for (const StageFlags& stage : stages_) {
      const std::vector<Flag*>& credits = stage.sends.flags;
      while (!credits.empty() && watch_.first_lowered(credits) < credits.size()) {
        if (patience.passed()) return false;
        context_.comm.progress();
        std::this_thread::yield();
      }
    }
    return true;
  }

  TransportContext& context_;
  Device& device_;
  OneSided& library_;
  std::span<const StageLinks> links_;
  Wiring wiring_;
  FlagWatch watch_;
  std::vector<StageFlags> stages_;
  std::vector<FlagStore> after_unpack_;
  bool has_puts_ = false;  // Some are not yet known to be complete.
};

}  // namespace

std::unique_ptr<Channel> connect_symmetric(const Connection& connection, SymmetricHeap& heap) {
  // A connection for no words is the last that the idle ranks take part in.
  if (connection.word_capacity == 0) heap.grow_ahead(connection.context);
  Wiring wiring(connection, heap);
  std::unique_ptr<Channel> channel;
  connection.context.comm.collectively([&] {
    channel = std::make_unique<SymmetricChannel>(connection, heap.library, std::move(wiring));
  });
  return channel;
}

std::unique_ptr<Channel> connect_nvshmem(const Connection& connection) {
  return connect_symmetric(connection, nvshmem_heap(connection.context.comm));
}

}  // namespace seam::detail
