// Discovery's first question: which of this rank's ids does any other rank hold?
#include <algorithm>
#include <bit>
#include <utility>

#include "gather_scatter/first_points.hpp"
#include "gather_scatter/homes.hpp"
#include "gather_scatter/sharing.hpp"

namespace seam::detail {
namespace {

// Most ids are on one rank only, and consecutive. So the first question, whether an id is shared at
// all, is asked for 64 at a time, with one bit each.
constexpr std::uint64_t block_ids = 64;

struct IdBlock {
  std::uint64_t number;
  std::uint64_t members;
};

struct BlockNotice {
  int to;
  int from;
  Index index;  // Among the sender's blocks.
  IdBlock block;
};

bool leads_group(std::span<const std::int64_t> ids, std::span<const Index> first, Index point) {
  return first[point] == point && ids[point] != 0;
}

// Puts each distinct id in a block, and notes which in `block_of` at the id's first point. A small
// cache finds recent blocks. One that has dropped out of it begins again, which does no harm: no id
// is in both parts.
std::vector<IdBlock> gather_blocks(std::span<const std::int64_t> ids, std::span<const Index> first,
                                   std::span<Index> block_of) {
  struct Recent {
    std::uint64_t number = ~std::uint64_t{0};
    Index index = 0;
  };
  std::vector<Recent> recent(std::bit_ceil(std::min<std::size_t>(ids.size() / 16, 1U << 14)));
  std::vector<IdBlock> blocks = room_for<IdBlock>(ids.size());
  Index index = 0;
  std::uint64_t number = ~std::uint64_t{0};  // That of `blocks[index]`.
  for (Index point = 0; point < ids.size(); ++point) {
    if (!leads_group(ids, first, point)) continue;
    const std::uint64_t id = magnitude(ids[point]);
    if (id / block_ids != number) {
      number = id / block_ids;
      Recent& seen = recent[mix(number) & (recent.size() - 1)];
      if (seen.number != number) {
        seen = {number, static_cast<Index>(blocks.size())};
        blocks.push_back({number, 0});
      }
      index = seen.index;
    }
    blocks[index].members |= std::uint64_t{1} << id % block_ids;
    block_of[point] = index;
  }
  return blocks;
}

// At a home: turns notices into answers, which hold the ids that were named more than once.
void answer_blocks(std::vector<BlockNotice>& notices) {
  std::vector<std::int64_t> keys(notices.size());
  for (std::size_t k = 0; k < keys.size(); ++k) {
    keys[k] = static_cast<std::int64_t>(notices[k].block.number + 1);
  }
  const std::vector<Index> first = first_points(keys);

  struct Seen {
    std::uint64_t once;
    std::uint64_t twice;
  };
  std::vector<Seen> seen(notices.size());
  for (std::size_t k = 0; k < notices.size(); ++k) {
    Seen& block = seen[first[k]];
    block.twice |= block.once & notices[k].block.members;
    block.once |= notices[k].block.members;
  }
  for (std::size_t k = 0; k < notices.size(); ++k) {
    notices[k].to = notices[k].from;
    notices[k].block.members &= seen[first[k]].twice;
  }
  std::erase_if(notices, [](const BlockNotice& notice) { return notice.block.members == 0; });
}

}  // namespace

std::vector<Index> find_shared_points(Router& router, std::span<const std::int64_t> ids,
                                      std::span<const Index> first, const DiscoveryLimits& limits) {
  const Communicator& comm = router.comm();
  std::vector<Index> block_of;
  std::vector<IdBlock> blocks;
  router.attempt([&] {
    block_of = filled<Index>(ids.size(), 0);
    blocks = gather_blocks(ids, first, block_of);
  });
  const Lists<Index> batches = deal_batches(router, blocks.size(), limits.batch_records,
                                            [&](std::size_t k) { return blocks[k].number; });
  for (std::size_t batch = 0; batch < batches.size(); ++batch) {
    std::vector<BlockNotice> notices;
    router.attempt([&] {
      notices.reserve(batches[batch].size());
      for (const Index k : batches[batch]) {
        notices.push_back({home_of(blocks[k].number, comm.size()), comm.rank(), k, blocks[k]});
        blocks[k].members = 0;
      }
    });
    notices = router.deliver(std::move(notices));
    router.attempt([&] { answer_blocks(notices); });
    for (const BlockNotice& answer : router.deliver(std::move(notices))) {
      blocks[answer.index] = answer.block;
    }
  }

  std::vector<Index> shared;
  comm.together([&] {
    if (blocks.empty()) return;
    for (Index point = 0; point < ids.size(); ++point) {
      const std::uint64_t members = blocks[block_of[point]].members;
      if (members != 0 && leads_group(ids, first, point) &&
          (members >> magnitude(ids[point]) % block_ids & 1) != 0) {
        shared.push_back(point);
      }
    }
  });
  return shared;
}

}  // namespace seam::detail
