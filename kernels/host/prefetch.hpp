// Asking for cache lines early, and storing without them. An address to prefetch is only a hint,
// and need not be valid.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstring>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

namespace seam::detail::host {

inline constexpr std::size_t cache_line_bytes = 64;

/// A smaller field is probably in the core's own cache, where prefetching only costs time.
inline constexpr std::size_t least_bytes_to_prefetch = std::size_t{4} << 20;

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

/// For whole lines that would leave the cache before their next use: they are then not read first.
/// `to` is aligned to the 16 bytes of `values`.
template <class T, std::size_t count>
void store_past_cache(T* to, const std::array<T, count>& values) {
#ifdef __x86_64__
  _mm_stream_si128(reinterpret_cast<__m128i*>(to), std::bit_cast<__m128i>(values));
#else
  std::memcpy(to, values.data(), sizeof values);
#endif
}

/// Other cores may see those stores late, unless this follows them.
inline void finish_stores_past_cache() {
#ifdef __x86_64__
  _mm_sfence();
#endif
}

}  // namespace seam::detail::host
