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

// Numbers the ids from the lowest to the highest. Id 0 gets a spare place, after them.
class IdRange {
 public:
  explicit IdRange(std::span<const std::int64_t> ids) {
    std::uint64_t below_lowest = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t highest = 0;
    for (const std::int64_t id : ids) {
      below_lowest = std::min(below_lowest, magnitude(id) - 1);  // Id 0 wraps, and so is left out.
      highest = std::max(highest, magnitude(id));
    }
    if (highest == 0) return;
    lowest_ = below_lowest + 1;
    spare_ = highest - below_lowest;
  }

  [[nodiscard]] std::uint64_t size() const { return spare_; }
  [[nodiscard]] std::uint64_t place_of(std::uint64_t id) const {
    return std::min(id - lowest_, spare_);
  }

 private:
  std::uint64_t lowest_ = 0;
  std::uint64_t spare_ = 0;
};

// Points come in ascending order, so the least is the first.
Index note_point(Index& entry, std::uint64_t id, Index point) {
  entry = std::min(entry, point);
  return id == 0 ? point : entry;
}

void search_direct(std::span<const std::int64_t> ids, const IdRange range, FirstPoints& first) {
  std::vector<Index> table = filled(range.size() + 1, vacant);
  for (Index point = 0; point < ids.size(); ++point) {
    const std::int64_t later = ids[std::min(point + lookahead, ids.size() - 1)];
    __builtin_prefetch(&table[range.place_of(magnitude(later))]);
    const std::uint64_t id = magnitude(ids[point]);
    first.of_point[point] = note_point(table[range.place_of(id)], id, point);
  }
  first.of_id = [range, table = std::move(table)](std::uint64_t id) {
    return table[range.place_of(id)];
  };
}

// A rank's part of a mesh has ids in clusters. If they lie in few pages of a modest range, the
// table needs only those pages. They are laid out as they are met, so those in use stay in cache.
// Returns false if there are too many.
bool search_paged(std::span<const std::int64_t> ids, const IdRange range, FirstPoints& first) {
  constexpr std::size_t page_ids = 32;
  if (range.size() / page_ids > ids.size()) return false;
  const std::size_t most_entries = table_entries_per_point * ids.size();
  std::vector<Index> pages = filled(range.size() / page_ids + 1, vacant);
  std::vector<Index> table = room_for<Index>(most_entries);
  for (Index point = 0; point < ids.size(); ++point) {
    const std::uint64_t id = magnitude(ids[point]);
    const std::uint64_t place = range.place_of(id);
    Index& page = pages[place / page_ids];
    if (page == vacant) [[unlikely]] {
      if (table.size() + page_ids > most_entries) return false;
      page = static_cast<Index>(table.size());
      table.resize(table.size() + page_ids, vacant);
    }
    first.of_point[point] = note_point(table[page + place % page_ids], id, point);
  }
  first.of_id = [range, pages = std::move(pages), table = std::move(table)](std::uint64_t id) {
    const std::uint64_t place = range.place_of(id);
    return table[pages[place / page_ids] + place % page_ids];
  };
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

  [[nodiscard]] Probe begin_probe(std::uint64_t id) const {
    const std::uint64_t hash = mix(id / run);
    const std::size_t home = (hash >> 33) * homes_ >> 31;  // 31 bits, as there may be 2^32 homes.
    const Probe probe{home + id % run, static_cast<Index>(hash) & tag_mask_};
    __builtin_prefetch(&entries_[probe.slot]);
    return probe;
  }

  /// The first point with this one's id, which it becomes if there is none.
  Index find_or_add(Index point, Probe probe) {
    Index& entry = entries_[slot_of(magnitude(ids_[point]), probe)];
    if (entry == vacant) entry = probe.tag | point;
    return entry & ~tag_mask_;
  }

  [[nodiscard]] Index find(std::uint64_t id) const {
    return entries_[slot_of(id, begin_probe(id))] & ~tag_mask_;
  }

 private:
  // Where the id is, or would go.
  [[nodiscard]] std::size_t slot_of(std::uint64_t id, Probe probe) const {
    for (std::size_t slot = probe.slot;;) {
      const Index entry = entries_[slot];
      if (entry == vacant) return slot;
      if ((entry & tag_mask_) == probe.tag && magnitude(ids_[entry & ~tag_mask_]) == id)
        return slot;
      slot += run;
      if (slot >= entries_.size()) slot -= entries_.size();
    }
  }

  static constexpr std::size_t run = 16;

  std::span<const std::int64_t> ids_;
  std::size_t homes_;
  Index tag_mask_;
  std::vector<Index> entries_;
};

void search_hashed(std::span<const std::int64_t> ids, FirstPoints& first) {
  IdTable table(ids);
  std::array<IdTable::Probe, lookahead> probes{};
  for (std::size_t point = 0; point < std::min(lookahead, ids.size()); ++point) {
    probes[point] = table.begin_probe(magnitude(ids[point]));
  }
  for (Index point = 0; point < ids.size(); ++point) {
    IdTable::Probe& probe = probes[point % lookahead];
    first.of_point[point] = ids[point] == 0 ? point : table.find_or_add(point, probe);
    if (point + lookahead < ids.size())
      probe = table.begin_probe(magnitude(ids[point + lookahead]));
  }
  first.of_id = [table = std::move(table)](std::uint64_t id) { return table.find(id); };
}

}  // namespace

FirstPoints first_points(std::span<const std::int64_t> ids) {
  const IdRange range(ids);
  FirstPoints first{filled<Index>(ids.size(), 0), {}};
  if (range.size() <= table_entries_per_point * ids.size()) {
    search_direct(ids, range, first);
  } else if (!search_paged(ids, range, first)) {
    search_hashed(ids, first);
  }
  return first;
}

}  // namespace seam::detail
