#include "kernels/gpu/columns.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <span>

#include "backend/kernels.hpp"

namespace seam::detail::gpu {
namespace {

/// Groups are sorted by size within windows this long: enough to fill most slices with one size,
/// and too few to spoil the locality of their order.
constexpr std::size_t sorting_window = 128 * Columns::slice;

void append_slice(Columns& columns, const Lists<Index>& groups, std::span<const Index> slice) {
  const std::size_t rows = groups[slice.front()].size() - 2;
  const std::size_t start = columns.tails.size();
  columns.tails.resize(start + rows * Columns::slice, Columns::none);
  columns.slice_rows.push_back(columns.slice_rows.back() + static_cast<Index>(rows));
  for (std::size_t g = 0; g < slice.size(); ++g) {
    const auto members = groups[slice[g]];
    columns.heads.push_back({members[0], members[1]});
    for (std::size_t k = 2; k < members.size(); ++k) {
      columns.tails[start + (k - 2) * Columns::slice + g] = members[k];
    }
  }
}

}  // namespace

Columns plan_columns(const Lists<Index>& groups) {
  Columns columns;
  columns.heads.reserve(groups.size());
  std::vector<Index> largest_first;
  for (std::size_t begin = 0; begin < groups.size(); begin += sorting_window) {
    const std::size_t end = std::min(begin + sorting_window, groups.size());
    const auto key = [&](std::size_t g) { return GroupKernel::max_members - groups[g].size(); };
    std::array<Index, GroupKernel::max_members> next{};
    for (std::size_t g = begin; g < end; ++g) ++next[key(g)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), Index{0});
    largest_first.resize(end - begin);
    for (std::size_t g = begin; g < end; ++g) largest_first[next[key(g)]++] = static_cast<Index>(g);

    for (std::span<const Index> rest = largest_first; !rest.empty();) {
      const std::size_t count = std::min<std::size_t>(Columns::slice, rest.size());
      append_slice(columns, groups, rest.first(count));
      rest = rest.subspan(count);
    }
  }
  return columns;
}

}  // namespace seam::detail::gpu
