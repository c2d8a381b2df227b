#include "kernels/gpu/row_groups.hpp"

#include <algorithm>
#include <span>

namespace seam::detail::gpu {

std::optional<RowGroups> as_groups(const FoldRows& rows) {
  RowGroups result;
  std::vector<Index>& members = result.groups.items;
  members.reserve(std::max(rows.sources.items.size(), rows.targets.items.size()));
  result.roles.reserve(members.capacity());
  result.groups.offsets.reserve(rows.sources.offsets.size());
  for (std::size_t row = 0; row < rows.sources.size(); ++row) {
    const std::span<const Location> sources = rows.sources[row];
    const std::span<const Location> targets = rows.targets[row];
    for (std::size_t s = 0, t = 0; s < sources.size() || t < targets.size();) {
      const Index source = s < sources.size() ? sources[s].index : ~Index{0};
      const Index target = t < targets.size() ? targets[t].index : ~Index{0};
      members.push_back(std::min(source, target));
      if (target < source) {
        result.roles.push_back(sources.empty() ? Role::takes_identity : Role::takes);
      } else {
        // A lone source already holds the result.
        result.roles.push_back(source == target && sources.size() > 1 ? Role::both : Role::gives);
      }
      s += source <= target ? 1 : 0;
      t += target <= source ? 1 : 0;
    }
    const std::size_t size = members.size() - result.groups.offsets.back();
    if (size > GroupWord::max_size) return std::nullopt;
    if (size > 0) result.groups.end_list();
    result.largest = std::max(result.largest, static_cast<unsigned>(size));
  }
  if (std::ranges::all_of(result.roles, [](Role role) { return role == Role::both; }))
    result.roles = {};
  return result;
}

std::optional<std::array<FoldRows, 2>> split_off_long_rows(const FoldRows& rows) {
  if (rows.points_in_place == 0) return std::nullopt;
  const auto length = [&](std::size_t row) {
    return std::max(rows.sources[row].size(), rows.targets[row].size());
  };
  const auto part_of = [&](std::size_t row) { return length(row) > GroupKernel::max_members; };
  std::array<std::size_t, 2> points{};
  for (std::size_t row = 0; row < rows.sources.size(); ++row) points[part_of(row)] += length(row);
  if (points[1] == 0 || points[1] > points[0]) return std::nullopt;

  std::array<FoldRows, 2> parts;
  parts.fill({.plain = true, .points_in_place = rows.points_in_place});
  const auto append = [](Lists<Location>& lists, std::span<const Location> list) {
    lists.items.insert(lists.items.end(), list.begin(), list.end());
    lists.end_list();
  };
  for (std::size_t row = 0; row < rows.sources.size(); ++row) {
    FoldRows& part = parts[part_of(row)];
    append(part.sources, rows.sources[row]);
    append(part.targets, rows.targets[row]);
    if (!rows.divisors.empty()) part.divisors.push_back(rows.divisors[row]);
  }
  return parts;
}

}  // namespace seam::detail::gpu
