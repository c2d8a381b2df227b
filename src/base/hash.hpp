// Hashes that are the same on every machine and in every release: the tuning cache stores them.
#pragma once

#include <cstdint>
#include <string_view>

namespace seam::detail {

/// A bijection in which every input bit affects every output bit (the SplitMix64 finaliser).
constexpr std::uint64_t mix(std::uint64_t x) noexcept {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31);
}

constexpr std::uint64_t hash_combine(std::uint64_t seed, std::uint64_t value) noexcept {
  return mix(seed + 0x9e3779b97f4a7c15U + mix(value));
}

constexpr std::uint64_t hash_text(std::string_view text) noexcept {
  std::uint64_t hash = text.size();
  for (const char c : text) hash = hash_combine(hash, static_cast<unsigned char>(c));
  return hash;
}

}  // namespace seam::detail
