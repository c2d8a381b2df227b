// Set-up's temporaries that have an entry for every point.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <vector>

namespace seam::detail {

/// Asks for huge pages where whole ones fit. Page faults and TLB misses would otherwise take longer
/// than set-up's own work. It is only advice, so a refusal does not matter.
inline void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{1} << 21;
  if (std::align(huge_page, huge_page, data, bytes) != nullptr) {
    madvise(data, bytes - bytes % huge_page, MADV_HUGEPAGE);
  }
#endif
}

/// Empty, with room for `count` entries. Room that is never used takes no memory.
template <class T>
std::vector<T> room_for(std::size_t count) {
  std::vector<T> array;
  array.reserve(count);
  prefer_huge_pages(array.data(), count * sizeof(T));
  return array;
}

template <class T>
std::vector<T> filled(std::size_t count, T value) {
  std::vector<T> array = room_for<T>(count);
  array.resize(count, value);
  return array;
}

}  // namespace seam::detail
