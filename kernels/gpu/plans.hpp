// The GPU kernels, each in its own file.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>

#include "kernels/kernels.hpp"

namespace seam::detail::gpu {

std::unique_ptr<FoldKernel> plan_fold(Allocator& allocator, const FoldRows& rows);
// For `plain` rows. Each returns null unless they suit it.
std::unique_ptr<FoldKernel> plan_long_rows(Allocator& allocator, const FoldRows& rows);
std::unique_ptr<FoldKernel> plan_strip_kernel(Allocator& allocator, const FoldRows& rows);
std::unique_ptr<UpdateKernel> plan_updates(Allocator& allocator, std::span<const Update> updates);
std::unique_ptr<MoveKernel> plan_moves(Allocator& allocator, std::span<const Move> moves);
void run_sites(const SiteKernel& kernel, Stream stream);
void run_teams(const TeamKernel& kernel, Stream stream);

/// Of the current GPU.
struct Limits {
  unsigned warp = 0;
  std::size_t shared_bytes = 0;  ///< For one thread block.
  std::size_t cache_bytes = 0;
  std::size_t resident_threads = 0;
  unsigned multiprocessors = 0;
  double bytes_per_second = 0;  ///< Of the memory, at its peak.

  [[nodiscard]] bool mostly_idle_with(std::size_t threads) const {
    return threads <= resident_threads / 4;
  }
  /// At four members a thread, six blocks then share a multiprocessor, and some load while others
  /// fold. No fewer than two elements' worth.
  [[nodiscard]] unsigned tile_members() const {
    const auto threads = static_cast<unsigned>(resident_threads / multiprocessors);
    return std::clamp(threads * 5 / 8, 640U, 1280U);
  }
  /// What each thread must load at once to keep the memory busy for the life of its block.
  [[nodiscard]] double bytes_in_flight() const {
    constexpr double block_seconds = 2.6e-6;
    return bytes_per_second * block_seconds / static_cast<double>(resident_threads);
  }
  [[nodiscard]] bool caches(std::size_t points) const {
    return points <= cache_bytes / sizeof(double);
  }
  /// For `visiting_order`. A sum of doubles finds a line again if less than about a fifth of the
  /// cache has passed since. If the whole field stays there, what counts is neighbours in one tile.
  [[nodiscard]] std::size_t reach_in(std::size_t points) const {
    return caches(points) ? tile_members() : cache_bytes / sizeof(double) / 5;
  }
};

std::unique_ptr<FusedKernel> plan_fused(Allocator& allocator, const Limits& limits,
                                        const FusedRows& rows);

/// For rows that run in place. Null unless they suit it.
std::unique_ptr<FoldKernel> plan_row_tiles(Allocator& allocator, const Limits& limits,
                                           const FoldRows& rows);

// The two forms of GroupKernel. Either takes any groups, but tiles need at least one.

std::unique_ptr<GroupKernel> plan_list_kernel(Allocator& allocator, const Limits& limits,
                                              const Lists<Index>& groups);
std::unique_ptr<GroupKernel> plan_tile_kernel(Allocator& allocator, const Limits& limits,
                                              const Lists<Index>& groups, std::size_t points);

}  // namespace seam::detail::gpu
