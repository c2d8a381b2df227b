#include "gather_scatter/first_points.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <limits>
#include <utility>

#include "base/hash.hpp"
#include "gather_scatter/point_array.hpp"

namespace seam::detail {
namespace {

constexpr Index vacant = std::numeric_limits<Index>::max();

// Each table has at most this many entries a point.
constexpr std::size_t table_entries_per_point = 2;

// How many points ahead a table's entry is fetched into cache.
constexpr std::size_t lookahead = 16;

// `entry_of` gives each id an entry of its own, below `entries`.
template <class EntryOf>
void search_direct(std::span<const std::int64_t> ids, std::size_t entries, EntryOf entry_of,
                   std::span<Index> first) {
  std::vector<Index> table = filled(entries, vacant);
  for (std::size_t point = 0; point < ids.size(); ++point) {
    __builtin_prefetch(&table[entry_of(ids[std::min(point + lookahead, ids.size() - 1)])]);
    Index& found = table[entry_of(ids[point])];
    found = std::min(found, static_cast<Index>(point));
    first[point] = ids[point] == 0 ? static_cast<Index>(point) : found;
  }
}

// A rank's part of a mesh has ids in clusters. If they lie in few pages of a modest range, the
// table needs only those pages. Returns false if they do not.
template <class PlaceOf>
bool search_paged(std::span<const std::int64_t> ids, std::uint64_t range, PlaceOf place_of,
                  std::span<Index> first) {
  constexpr std::size_t page_ids = 32;
  if (range / page_ids > ids.size()) return false;
  std::vector<Index> pages(range / page_ids + 1);
  for (const std::int64_t id : ids) pages[place_of(id) / page_ids] = 1;
  Index used = 0;
  for (Index& page : pages) {
    const Index is_used = std::exchange(page, used);
    used += is_used;
  }
  if (used * page_ids > table_entries_per_point * ids.size()) return false;

  const auto entry_of = [&](std::int64_t id) {
    return pages[place_of(id) / page_ids] * page_ids + place_of(id) % page_ids;
  };
  search_direct(ids, used * page_ids, entry_of, first);
  return true;
}

// Open addressing. An entry is a point, with bits of its id's hash above, which spare most
// collisions a look at that id. Meshes number nearby points consecutively, so a run of ids shares
// its hash and takes adjacent entries; a probe therefore steps over a whole run.
class IdTable {
 public:
  struct Probe {
    std::size_t slot;
    Index tag;
  };

  explicit IdTable(std::span<const std::int64_t> ids)
      : ids_(ids),
        homes_(table_entries_per_point * ids.size() / run * run + run),
        tag_mask_(~Index{0} << std::bit_width(ids.size())),
        // One more than a multiple of a run, so that a probe reaches every entry.
        entries_(filled(homes_ + run + 1, vacant)) {}

  [[nodiscard]] Probe begin_probe(std::size_t point) const {
    const std::uint64_t id = magnitude(ids_[point]);
    const std::uint64_t hash = mix(id / run);
    const std::size_t home = (hash >> 33) * homes_ >> 31;  // 31 bits, as there may be 2^32 homes.
    const Probe probe{home + id % run, static_cast<Index>(hash) & tag_mask_};
    __builtin_prefetch(&entries_[probe.slot]);
    return probe;
  }

  /// The first point with this one's id, which it becomes if there is none.
  Index find_or_add(Index point, Probe probe) {
    const std::uint64_t id = magnitude(ids_[point]);
    for (std::size_t slot = probe.slot;;) {
      const Index entry = entries_[slot];
      if (entry == vacant) {
        entries_[slot] = probe.tag | point;
        return point;
      }
      const Index other = entry & ~tag_mask_;
      if ((entry & tag_mask_) == probe.tag && magnitude(ids_[other]) == id) return other;
      slot += run;
      if (slot >= entries_.size()) slot -= entries_.size();
    }
  }

 private:
  static constexpr std::size_t run = 16;

  std::span<const std::int64_t> ids_;
  std::size_t homes_;
  Index tag_mask_;
  std::vector<Index> entries_;
};

void search_hashed(std::span<const std::int64_t> ids, std::span<Index> first) {
  IdTable table(ids);
  std::array<IdTable::Probe, lookahead> probes{};
  for (std::size_t point = 0; point < std::min(lookahead, ids.size()); ++point) {
    probes[point] = table.begin_probe(point);
  }
  for (Index point = 0; point < ids.size(); ++point) {
    IdTable::Probe& probe = probes[point % lookahead];
    first[point] = ids[point] == 0 ? point : table.find_or_add(point, probe);
    if (point + lookahead < ids.size()) probe = table.begin_probe(point + lookahead);
  }
}

}  // namespace

std::vector<Index> first_points(std::span<const std::int64_t> ids) {
  std::uint64_t below_lowest = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t highest = 0;
  for (const std::int64_t id : ids) {
    below_lowest = std::min(below_lowest, magnitude(id) - 1);  // Id 0 wraps, and so is left out.
    highest = std::max(highest, magnitude(id));
  }
  const std::uint64_t range = highest == 0 ? 0 : highest - below_lowest;

  std::vector<Index> first = filled<Index>(ids.size(), 0);
  // Id 0 gets a spare place, after the range.
  const auto place_of = [=](std::int64_t id) {
    return std::min(magnitude(id) - below_lowest - 1, range);
  };
  if (range <= table_entries_per_point * ids.size()) {
    search_direct(ids, range + 1, place_of, first);
  } else if (!search_paged(ids, range, place_of, first)) {
    search_hashed(ids, first);
  }
  return first;
}

}  // namespace seam::detail
