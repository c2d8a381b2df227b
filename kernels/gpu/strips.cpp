#include "kernels/gpu/strips.hpp"

#include <algorithm>

#include "kernels/gpu/pattern_store.hpp"

namespace seam::detail::gpu {
namespace {

// The number of strips, or 0.
std::size_t count_strips(const FoldRows& rows) {
  const std::vector<Location>& targets = rows.targets.items;
  if (targets.empty() || targets.size() != rows.targets.size() ||
      targets.back().index / 2 > targets.size())
    return 0;
  for (std::size_t row = 0; row < targets.size(); ++row) {
    if (rows.targets.offsets[row] != row || rows.sources[row].empty() ||
        (row > 0 && targets[row].index <= targets[row - 1].index)) {
      return 0;
    }
  }
  return targets.back().index / strip_length + 1;
}

// The least of the sources that the most others follow within reach.
Index densest_start(std::vector<Index>& sources) {
  if (!std::ranges::is_sorted(sources)) std::ranges::sort(sources);
  Index start = 0;
  for (std::size_t first = 0, end = 0, most = 0; end < sources.size(); ++first) {
    while (end < sources.size() && sources[end] - sources[first] < RowWord::no_near) ++end;
    if (end - first <= most) continue;
    most = end - first;
    start = sources[first];
  }
  return start;
}

}  // namespace

std::optional<CopyStrips> plan_copy_strips(const FoldRows& rows) {
  const std::vector<Location>& sources = rows.sources.items;
  const std::size_t strips = sources.size() == rows.sources.size() ? count_strips(rows) : 0;
  // Sources that only ever advance need no bit masks: a Band reads them in order.
  if (strips == 0 || std::ranges::is_sorted(sources, {}, &Location::index)) return std::nullopt;
  std::vector<bool> is_read(std::ranges::max(sources, {}, &Location::index).index + std::size_t{1});
  for (const Location source : sources) is_read[source.index] = true;

  // Owners read the entries in order. An entry that nothing reads ends the run for its strip.
  CopyStrips plan{std::vector<CopyStrip>(strips), {}};
  Index expected = 0;
  Index next_near = 0;
  for (std::size_t row = 0; row < sources.size(); ++row) {
    while (expected < is_read.size() && !is_read[expected]) ++expected;
    const Index target = rows.targets.items[row].index;
    CopyStrip& strip = plan.strips[target / strip_length];
    if ((strip.near | strip.far) == 0) strip.first_far = static_cast<Index>(plan.far.size());
    if (strip.near == 0) next_near = strip.first_near = expected;
    const Index source = sources[row].index;
    if (source == expected) ++expected;
    if (source == next_near) {
      strip.near |= 1U << target % strip_length;
      ++next_near;
    } else {
      strip.far |= 1U << target % strip_length;
      plan.far.push_back(source);
    }
  }
  return plan;
}

std::optional<FoldStrips> plan_fold_strips(const FoldRows& rows) {
  FoldStrips plan;
  plan.bands.resize((count_strips(rows) + Band::strips - 1) / Band::strips);
  if (plan.bands.empty()) return std::nullopt;

  const std::vector<Location>& targets = rows.targets.items;
  PatternStore patterns(4 * plan.bands.size(), 8);
  std::vector<std::uint32_t> pattern;
  std::vector<Index> firsts;
  std::size_t row = 0;
  std::size_t target = 0;
  for (Band& band : plan.bands) {
    pattern.assign(Band::far_sources, 0);
    for (unsigned strip = 0; strip < Band::strips; ++strip) {
      firsts.clear();
      for (std::size_t k = row; k < targets.size() && targets[k].index < target + strip_length; ++k)
        firsts.push_back(rows.sources[k].front().index);
      const Index first_near = densest_start(firsts);
      if (strip == 0) band.base = first_near;
      const std::size_t first_far = pattern.size();
      pattern[Band::first_nears + strip] = first_near - band.base;
      pattern[Band::first_fars + strip] = static_cast<Index>(first_far - Band::far_sources);

      for (unsigned k = strip * strip_length; k < (strip + 1) * strip_length; ++k, ++target) {
        Index near = RowWord::no_near;
        if (row < targets.size() && targets[row].index == target) {
          const std::span<const Location> sources = rows.sources[row++];
          near = std::min(near, sources.front().index - first_near);
          for (const Location far : sources.subspan(near == RowWord::no_near ? 0 : 1))
            pattern.push_back(far.index - band.base);
        }
        const std::size_t end = pattern.size() - first_far;
        if (end >> RowWord::end_bits != 0) return std::nullopt;
        pattern[Band::row_words + k / 2] |= (near << RowWord::end_bits | static_cast<Index>(end))
                                            << k % 2 * 16;
      }
    }
    band.far_count = static_cast<Index>(pattern.size() - Band::far_sources);
    if (band.far_count > Band::max_far) return std::nullopt;
    band.pattern = patterns.find_or_add(pattern);
    plan.most_far = std::max(plan.most_far, band.far_count);
  }
  plan.words = std::move(patterns).words();
  return plan;
}

}  // namespace seam::detail::gpu
