#include "gather_scatter/shared_rows.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

#include "runtime/unpack_list.hpp"

namespace seam::detail {
namespace {

// The words of one group that go to one sharer, and come from it. A rank's words for itself pass
// through the scratch segment.
struct Share {
  int peer = 0;
  Index words_out = 0;
  Index words_in = 0;
  Location out{};
  Location in{};
};

void check_words(std::uint64_t words) {
  if (words <= limits::words_per_message) return;
  fail(ErrorCode::limit_exceeded, "a rank would exchange ", words, " words, above the limit of ",
       limits::words_per_message, "; use more ranks, or a lower max_sharers");
}

// Vertices, edges and then faces, so that rows of one length lie together; each by ascending id. A
// radix sort, on as many digits as the ids differ in.
std::vector<Index> message_order(std::span<const SharedGroup> groups) {
  // More lists than groups would cost more than another pass.
  const int digit_bits = std::clamp(static_cast<int>(std::bit_width(groups.size())), 6, 11);
  const std::size_t digits = std::size_t{1} << digit_bits;
  std::uint64_t varying = 0;
  for (const SharedGroup& group : groups) varying |= group.id ^ groups.front().id;
  std::vector<Index> order(groups.size());
  std::iota(order.begin(), order.end(), Index{0});
  for (int shift = 0; shift < 64 && varying >> shift != 0; shift += digit_bits) {
    order = sort_into_lists<Index>(digits, [&](const auto& add) {
              for (const Index group : order) add(groups[group].id >> shift & (digits - 1), group);
            }).items;
  }
  constexpr std::uint64_t most_copies = 16;
  return sort_into_lists<Index>(most_copies,
                                [&](const auto& add) {
                                  for (const Index group : order)
                                    add(most_copies - std::min(groups[group].copies, most_copies),
                                        group);
                                })
      .items;
}

// Gives every share its words' locations. Both ends of a segment list its groups in one order,
// and the scratch segment has them by first point.
Pattern locate(Lists<Share>& shares, std::span<const Index> ordered, int rank) {
  struct Cursor {
    std::uint64_t words_out = 0;
    std::uint64_t words_in = 0;
    Location out{};
    Location in{};
  };
  std::map<int, Cursor> cursors{{rank, {}}};
  std::uint64_t all_out = 0;
  std::uint64_t all_in = 0;
  for (const Share& share : shares.items) {
    Cursor& cursor = cursors[share.peer];
    cursor.words_out += share.words_out;
    cursor.words_in += share.words_in;
    all_out += share.words_out;
    all_in += share.words_in;
  }
  check_words(std::max(all_out, all_in));

  Pattern pattern;
  for (auto& [peer, cursor] : cursors) {
    if (peer == rank) continue;
    cursor.out.segment = static_cast<Index>(pattern.sends.size());
    cursor.in.segment = static_cast<Index>(pattern.receives.size());
    if (cursor.words_out > 0) pattern.sends.push_back({peer, 0, cursor.words_out});
    if (cursor.words_in > 0) pattern.receives.push_back({peer, 0, cursor.words_in});
  }
  cursors[rank].out.segment = static_cast<Index>(pattern.sends.size());
  cursors[rank].in.segment = static_cast<Index>(pattern.receives.size());
  pattern.scratch_words = cursors[rank].words_out;

  const auto take_words = [](Share& share, Cursor& cursor) {
    share.out = cursor.out;
    share.in = cursor.in;
    cursor.out.index += share.words_out;
    cursor.in.index += share.words_in;
  };
  for (const Index group : ordered) {
    for (Index k = shares.offsets[group]; k < shares.offsets[group + 1]; ++k) {
      Share& share = shares.items[k];
      if (share.peer != rank) take_words(share, cursors[share.peer]);
    }
  }
  Cursor& scratch = cursors[rank];
  for (Share& share : shares.items) {
    if (share.peer == rank) take_words(share, scratch);
  }
  return pattern;
}

void add_outgoing(std::span<const Share> shares, Index word, std::vector<Location>& targets) {
  for (const Share& share : shares) {
    if (word < share.words_out) targets.push_back({share.out.segment, share.out.index + word});
  }
}

void add_incoming(const Share& share, std::vector<Location>& sources) {
  for (Index word = 0; word < share.words_in; ++word) {
    sources.push_back({share.in.segment, share.in.index + word});
  }
}

void end_row(FoldRows& rows) {
  rows.sources.end_list();
  rows.targets.end_list();
}

class SharedPlanner {
 public:
  SharedPlanner(const Topology& topology, const Roles& roles, int rank, Reduction reduction)
      : topology_(topology), roles_(roles), rank_(rank), reduction_(reduction) {}

  SharedRows plan(const Lists<Index>& by_slab) && {
    const std::size_t groups = topology_.shared.size();
    reserve();
    for (std::size_t group = 0; group < groups; ++group) add_shares(group);

    const std::vector<Index> ordered = message_order(topology_.shared_groups);
    rows_.rounds.push_back(locate(first_round_, ordered, rank_));
    if (topology_.any_hub) rows_.rounds.push_back(locate(second_round_, ordered, rank_));

    for (std::size_t slab = 0; slab < by_slab.size(); ++slab) {
      if (slab > 0)
        rows_.unpack.slab_starts.push_back(static_cast<Index>(rows_.unpack.sources.size()));
      for (const Index group : by_slab[slab]) {
        add_pack_rows(group);
        if (topology_.shared_groups[group].hub == SharedGroup::nobody) {
          add_unpack_row(group);
        } else {
          add_hub_rows(group);
        }
      }
    }
    rows_.updates = mark_repeats(std::move(rows_.updates));
    return std::move(rows_);
  }

 private:
  // Growing by doubling would touch twice the pages, and page faults are much of set-up's cost.
  void reserve() {
    const std::size_t groups = topology_.shared.size();
    const std::size_t points = topology_.shared.items.size();
    const std::size_t sharers = topology_.sharers.items.size();
    const auto reserve_lists = [&](auto& lists, std::size_t items) {
      lists.offsets.reserve(groups + 1);
      lists.items.reserve(items);
    };
    reserve_lists(first_round_, sharers);
    reserve_lists(rows_.pack.sources, points);
    reserve_lists(rows_.pack.targets, sharers);
    reserve_lists(rows_.unpack.sources, sharers);
    reserve_lists(rows_.unpack.targets, points);
    rows_.unpack.divisors.reserve(groups);
  }

  [[nodiscard]] Sharer this_rank(std::size_t group) const {
    const auto copies = static_cast<Index>(topology_.shared[group].size());
    Sharer sharer{rank_, copies, copies};
    if (!topology_.any_flagged) return sharer;
    for (const Index point : topology_.shared[group])
      sharer.unflagged -= topology_.flagged[point] ? 1U : 0U;
    return sharer;
  }

  // A reproducible result cannot depend on who holds which copy, so each travels unreduced.
  [[nodiscard]] Index words_from(const SharedGroup& group, const Sharer& sharer) const {
    const Index values = roles_.gives(group, sharer);
    return reduction_ == Reduction::reproducible ? values : std::min<Index>(values, 1);
  }

  // A lone copy is its own partial result, and the caller may not write it while it is in flight.
  // So unpacking reads it in place, and most points of a face need no scratch word.
  [[nodiscard]] bool stays_in_field(const Sharer& me) const {
    return roles_.applies() && reduction_ != Reduction::atomic && me.copies == 1 &&
           me.unflagged == 1;
  }

  [[nodiscard]] std::uint64_t contributors(std::size_t group) const {
    std::uint64_t count = 0;
    for (const Sharer& sharer : topology_.sharers[group]) {
      count += roles_.gives(topology_.shared_groups[group], sharer);
    }
    return count;
  }

  void add_shares(std::size_t index) {
    const SharedGroup& group = topology_.shared_groups[index];
    const Sharer me = this_rank(index);
    const Index mine = words_from(group, me);
    const Index i_take = roles_.takes(group, me) ? 1 : 0;
    if (group.hub != SharedGroup::nobody && group.hub != rank_) {
      first_round_.items.push_back({group.hub, mine, 0});
      second_round_.items.push_back({group.hub, 0, i_take});
    } else {
      for (const Sharer& sharer : topology_.sharers[index]) {
        const bool is_me = sharer.rank == rank_;
        const Index theirs = words_from(group, sharer);
        const Index they_take = roles_.takes(group, sharer) ? 1 : 0;
        if (group.hub == rank_) {
          first_round_.items.push_back({sharer.rank, is_me ? mine : 0, theirs});
          second_round_.items.push_back({sharer.rank, they_take, is_me ? i_take : 0});
        } else if (is_me && reduction_ == Reduction::atomic) {
          // The received words need a partial result to go into, if only the identity.
          first_round_.items.push_back({rank_, i_take, i_take});
        } else if (is_me && stays_in_field(me)) {
          first_round_.items.push_back({rank_, 0, 0});
        } else {
          first_round_.items.push_back({sharer.rank, they_take * mine, i_take * theirs});
        }
      }
    }
    first_round_.end_list();
    if (topology_.any_hub) second_round_.end_list();
  }

  void add_pack_rows(std::size_t group) {
    const std::span<const Share> shares = first_round_[group];
    Index words = 0;
    for (const Share& share : shares) words = std::max(words, share.words_out);
    if (words == 0) return;

    givers_.clear();
    if (roles_.gives(topology_.shared_groups[group], this_rank(group)) > 0) {
      roles_.add_sources(topology_.shared[group], givers_);
    }
    std::vector<Location>& sources = rows_.pack.sources.items;
    for (Index word = 0; word < words; ++word) {
      if (reduction_ == Reduction::reproducible) {
        sources.push_back(givers_[word]);
      } else {
        sources.insert(sources.end(), givers_.begin(), givers_.end());
      }
      add_outgoing(shares, word, rows_.pack.targets.items);
      end_row(rows_.pack);
    }
  }

  void add_unpack_row(std::size_t group) {
    const Sharer me = this_rank(group);
    if (!roles_.takes(topology_.shared_groups[group], me)) return;
    const std::span<const Share> shares = first_round_[group];
    const Share& own = *std::find_if(shares.begin(), shares.end(),
                                     [&](const Share& share) { return share.peer == rank_; });
    for (const Share& share : shares) {
      if (share.peer == rank_ && stays_in_field(me)) {
        roles_.add_sources(topology_.shared[group], rows_.unpack.sources.items);
      } else if (reduction_ != Reduction::atomic || share.peer == rank_) {
        add_incoming(share, rows_.unpack.sources.items);
      } else if (share.words_in > 0) {
        rows_.updates.push_back({share.in, own.in});
      }
    }
    roles_.add_targets(topology_.shared[group], rows_.unpack.targets.items);
    rows_.unpack.divisors.push_back(contributors(group));
    end_row(rows_.unpack);
  }

  void add_hub_rows(std::size_t group) {
    const std::span<const Share> replies = second_round_[group];
    if (std::any_of(replies.begin(), replies.end(), [](const Share& t) { return t.words_out; })) {
      for (const Share& share : first_round_[group]) add_incoming(share, rows_.relay.sources.items);
      add_outgoing(replies, 0, rows_.relay.targets.items);
      rows_.relay.divisors.push_back(contributors(group));
      end_row(rows_.relay);
    }
    for (const Share& reply : replies) {
      if (reply.words_in == 0) continue;
      add_incoming(reply, rows_.deliver.sources.items);
      roles_.add_targets(topology_.shared[group], rows_.deliver.targets.items);
      end_row(rows_.deliver);
    }
  }

  const Topology& topology_;
  const Roles& roles_;
  int rank_;
  Reduction reduction_;
  Lists<Share> first_round_;  // By group.
  Lists<Share> second_round_;
  std::vector<Location> givers_;
  SharedRows rows_;
};

}  // namespace

SharedRows plan_shared_rows(const Topology& topology, const Roles& roles, int rank,
                            Reduction reduction, const Lists<Index>& by_slab) {
  return SharedPlanner(topology, roles, rank, reduction).plan(by_slab);
}

}  // namespace seam::detail
