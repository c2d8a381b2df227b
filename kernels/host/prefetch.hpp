// Asking for cache lines early. An address is only a hint here, and need not be valid.
#pragma once

#include <cstddef>

namespace seam::detail::host {

inline constexpr std::size_t cache_line_bytes = 64;

inline void prefetch_for_load(const void* address) { __builtin_prefetch(address); }

/// Only as far as the second-level cache, which can wait for more lines at once than the first.
inline void prefetch_for_later(const void* address) { __builtin_prefetch(address, 0, 2); }

/// Takes the line away from other cores. Stores retire in order, so without this a run of them
/// waits for one line after another.
inline void prefetch_for_store(const void* address) {
#ifdef __x86_64__
  // Compilers emit this only when told the processor, but those without it ignore it.
  __asm__("prefetchw (%0)" : : "r"(address));
#else
  __builtin_prefetch(address, 1);
#endif
}

}  // namespace seam::detail::host
