// A stable counting sort whose result keeps its buckets.
#pragma once

#include <cstddef>
#include <numeric>

#include "base/lists.hpp"

namespace seam::detail::gpu {

/// Calls `produce(add)` twice. It must call `add(list, item)` for the same items both times.
template <class T, class Produce>
Lists<T> sort_into_lists(std::size_t count, Produce produce) {
  // Counts go two places up, so that filling leaves each offset where it belongs.
  Lists<T> lists;
  lists.offsets.assign(count + 2, 0);
  produce([&](std::size_t list, const T&) { ++lists.offsets[list + 2]; });
  std::partial_sum(lists.offsets.begin(), lists.offsets.end(), lists.offsets.begin());
  lists.items.resize(lists.offsets.back());
  produce([&](std::size_t list, const T& item) { lists.items[lists.offsets[list + 1]++] = item; });
  lists.offsets.pop_back();
  return lists;
}

}  // namespace seam::detail::gpu
