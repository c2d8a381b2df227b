#include "gather_scatter/ownership.hpp"

#include <algorithm>

namespace seam::detail {

Ownership find_ownership(const Topology& topology, int rank) {
  // First each point names the point that owns its group here, if one does.
  Ownership ownership;
  std::vector<Index>& entry = ownership.entry;
  entry.resize(topology.points);
  for (Index point = 0; point < entry.size(); ++point) {
    entry[point] = topology.takes_part[point] ? point : Ownership::none;
  }
  const auto assign = [&](std::span<const Index> members, bool owned_here) {
    const auto first = std::find_if(members.begin(), members.end(),
                                    [&](Index point) { return !topology.flagged[point]; });
    const Index owner = owned_here && first != members.end() ? *first : Ownership::none;
    for (const Index point : members) entry[point] = owner;
  };
  for (const Lists<Index>* const groups : {&topology.plain, &topology.irregular}) {
    for (std::size_t group = 0; group < groups->size(); ++group) assign((*groups)[group], true);
  }
  for (std::size_t group = 0; group < topology.shared.size(); ++group) {
    assign(topology.shared[group], topology.shared_groups[group].owner == rank);
  }

  std::vector<Index> entry_of_owner(entry.size());
  for (Index point = 0; point < entry.size(); ++point) {
    if (entry[point] != point) continue;
    entry_of_owner[point] = static_cast<Index>(ownership.owned_points.size());
    ownership.owned_points.push_back(point);
  }
  for (Index& owner : entry) {
    if (owner != Ownership::none) owner = entry_of_owner[owner];
  }

  for (std::size_t group = 0; group < topology.shared.size(); ++group) {
    const int owner = topology.shared_groups[group].owner;
    if (owner == rank || owner == SharedGroup::nobody) continue;
    const auto ghost = static_cast<Index>(ownership.owned_points.size() + ownership.ghosts++);
    for (const Index point : topology.shared[group]) entry[point] = ghost;
  }
  return ownership;
}

std::vector<std::int64_t> find_multiplicity(const Topology& topology) {
  std::vector<std::int64_t> copies(topology.takes_part.begin(), topology.takes_part.end());
  const auto assign = [&](std::span<const Index> members, std::uint64_t count) {
    for (const Index point : members) copies[point] = static_cast<std::int64_t>(count);
  };
  for (const Lists<Index>* const groups : {&topology.plain, &topology.irregular}) {
    for (std::size_t group = 0; group < groups->size(); ++group) {
      assign((*groups)[group], (*groups)[group].size());
    }
  }
  for (std::size_t group = 0; group < topology.shared.size(); ++group) {
    assign(topology.shared[group], topology.shared_groups[group].copies);
  }
  return copies;
}

}  // namespace seam::detail
