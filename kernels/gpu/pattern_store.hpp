// Runs of index words, of which equal ones are kept once.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "base/hash.hpp"
#include "base/lists.hpp"

namespace seam::detail::gpu {

class PatternStore {
 public:
  /// For about `expected` patterns, each starting on a multiple of `alignment` words.
  PatternStore(std::size_t expected, std::size_t alignment)
      : latest_(std::bit_ceil(std::min(expected, most_remembered))), alignment_(alignment) {}

  void reserve(std::size_t words) { words_.reserve(words); }

  /// Where the pattern starts.
  Index find_or_add(std::span<const std::uint32_t> pattern) {
    std::uint64_t hash = 0;
    for (const std::uint32_t word : pattern) hash = hash * 0x9e3779b97f4a7c15 + word;
    Index& start = latest_[mix(hash) & (latest_.size() - 1)];
    if (std::mismatch(pattern.begin(), pattern.end(), words_.begin() + start, words_.end()).first !=
        pattern.end()) {
      start = static_cast<Index>(words_.size());
      words_.insert(words_.end(), pattern.begin(), pattern.end());
      words_.resize((words_.size() + alignment_ - 1) / alignment_ * alignment_);
    }
    return start;
  }

  [[nodiscard]] std::size_t size() const { return words_.size(); }
  [[nodiscard]] std::vector<std::uint32_t> words() && { return std::move(words_); }

 private:
  /// A pattern that is forgotten would have left the GPU's cache before its next use.
  static constexpr std::size_t most_remembered = std::size_t{1} << 17;

  std::vector<Index> latest_;  // By hash.
  std::size_t alignment_;
  std::vector<std::uint32_t> words_;
};

}  // namespace seam::detail::gpu
