// Folds whose rows store to consecutive points, one each: a gather's and a scatter's.
//
// Full lists would take as many bytes as the values. But the targets need no indices, and most
// sources follow each other closely, so only the *far* ones are listed. This holds on any mesh.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/kernels.hpp"
#include "kernels/portable.hpp"

namespace seam::detail::gpu {

/// A strip is this many consecutive targets. Strip s begins at target `s * strip_length`.
inline constexpr unsigned strip_length = 32;

/// Rows of one source. Those whose bit is set in `near` read `first_near`, the point after it, and
/// so on; those in `far` take theirs from the list. Other targets have no row.
struct alignas(16) CopyStrip {
  std::uint32_t near = 0;
  std::uint32_t far = 0;
  Index first_near = 0;
  Index first_far = 0;
};

struct CopyStrips {
  std::vector<CopyStrip> strips;
  std::vector<Index> far;
};

/// A row of any length: its first source, if that is near, and then a range of the far ones.
struct RowWord {
  static constexpr unsigned end_bits = 9;
  static constexpr unsigned no_near = (1U << (16 - end_bits)) - 1;

  std::uint16_t bits = 0;

  /// From the strip's first near source.
  [[nodiscard]] SEAM_INLINE unsigned near() const { return bits >> end_bits; }
  /// Among the strip's far sources. The row begins where the one before it ends.
  [[nodiscard]] SEAM_INLINE unsigned end() const { return bits % (1U << end_bits); }
};

/// The strips of one thread block, which holds their far values in shared memory. Its pattern
/// counts all sources from `base`, and so repeats on a regular mesh.
struct alignas(16) Band {
  static constexpr unsigned strips = 16;
  static constexpr unsigned rows = strips * strip_length;
  static constexpr unsigned max_far = 5120;

  // Where the parts of a pattern begin.
  static constexpr unsigned first_nears = 0;         ///< For each strip.
  static constexpr unsigned first_fars = strips;     ///< For each strip, among the band's.
  static constexpr unsigned row_words = 2 * strips;  ///< Two to a word.
  static constexpr unsigned far_sources = row_words + rows / 2;

  Index base = 0;
  Index pattern = 0;
  Index far_count = 0;
};

struct FoldStrips {
  std::vector<Band> bands;
  std::vector<std::uint32_t> words;
  unsigned most_far = 0;  ///< Of a band.
};

// For `plain` rows. Each returns nothing unless every row has one target, those ascend with few
// gaps, and the sources suit the form.

std::optional<CopyStrips> plan_copy_strips(const FoldRows& rows);
std::optional<FoldStrips> plan_fold_strips(const FoldRows& rows);

}  // namespace seam::detail::gpu
