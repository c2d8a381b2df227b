#include "gather_scatter/local_rows.hpp"

#include <utility>

namespace seam::detail {
namespace {

// Growing by doubling would touch twice the pages.
void reserve(FoldRows& rows, std::size_t count, std::size_t locations) {
  for (Lists<Location>* const side : {&rows.sources, &rows.targets}) {
    side->offsets.reserve(count + 1);
    side->items.reserve(locations);
  }
}

FoldRows irregular_rows(const Topology& topology, const Roles& roles) {
  FoldRows rows;
  reserve(rows, topology.irregular.size(), topology.irregular.items.size());
  rows.divisors.reserve(topology.irregular.size());
  for (std::size_t group = 0; group < topology.irregular.size(); ++group) {
    roles.add_targets(topology.irregular[group], rows.targets.items);
    if (rows.targets.items.size() == rows.targets.offsets.back()) continue;
    roles.add_sources(topology.irregular[group], rows.sources.items);
    rows.divisors.push_back(rows.sources.items.size() - rows.sources.offsets.back());
    rows.sources.end_list();
    rows.targets.end_list();
  }
  return rows;
}

// By point: its compact entry if its group is this rank's alone.
std::vector<Index> unshared_entries(const Topology& topology, const Ownership& ownership) {
  std::vector<Index> entries = ownership.entry;
  for (const Index point : topology.shared.items) entries[point] = Ownership::none;
  return entries;
}

// A row for each target that has a source, so that the stores are consecutive.
FoldRows copy_rows(std::span<const Index> source_of) {
  FoldRows rows;
  reserve(rows, source_of.size(), source_of.size());
  for (Index target = 0; target < source_of.size(); ++target) {
    if (source_of[target] == Ownership::none) continue;
    rows.sources.items.push_back({Location::field, source_of[target]});
    rows.targets.items.push_back({Location::field, target});
    rows.sources.end_list();
    rows.targets.end_list();
  }
  return rows;
}

// A row for each entry that has points here alone.
FoldRows gather_rows(std::span<const Index> entries, std::size_t owned) {
  Lists<Location> points = sort_into_lists<Location>(owned, [&](auto add) {
    for (Index point = 0; point < entries.size(); ++point) {
      if (entries[point] != Ownership::none) add(entries[point], Location{Location::field, point});
    }
  });
  FoldRows rows;
  for (Index entry = 0; entry < owned; ++entry) {
    if (points[entry].empty()) continue;
    rows.sources.offsets.push_back(points.offsets[entry + 1]);
    rows.targets.items.push_back({Location::field, entry});
    rows.targets.end_list();
    rows.divisors.push_back(points[entry].size());
  }
  rows.sources.items = std::move(points.items);
  return rows;
}

}  // namespace

FoldRows plan_local_rows(Action action, const Topology& topology, const Ownership* ownership) {
  if (is_apply(action)) return irregular_rows(topology, Roles(action, topology, ownership));
  if (action == Action::scatter) return copy_rows(unshared_entries(topology, *ownership));
  if (action == Action::gather_owned) return copy_rows(ownership->owned_points);
  if (action == Action::gather) {
    return gather_rows(unshared_entries(topology, *ownership), ownership->owned_points.size());
  }
  return {};
}

}  // namespace seam::detail
