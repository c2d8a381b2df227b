#include "kernels/gpu/pages.hpp"

#include <algorithm>
#include <bitset>

#include "base/hash.hpp"

namespace seam::detail::gpu {
namespace {

/// The share of the offsets modulo `period` at which the sample has a point.
double share_hit(const std::vector<Index>& sample, Index period) {
  std::bitset<Pages::max_length> hit;
  Index distinct = 0;
  for (const Index point : sample) {
    const Index offset = point % period;
    if (hit[offset]) continue;
    hit[offset] = true;
    if (++distinct == period) break;
  }
  return static_cast<double>(distinct) / period;
}

}  // namespace

bool is_scattered(const Lists<Index>& groups) {
  constexpr std::size_t windows = 64;
  constexpr std::size_t window_groups = 256;
  std::size_t members = 0;
  std::size_t pages = 0;
  std::vector<Index> touched;
  for (std::size_t window = 0; window < windows; ++window) {
    const std::size_t begin = groups.size() * window / windows;
    const std::size_t end = std::min(begin + window_groups, groups.size() * (window + 1) / windows);
    touched.clear();
    for (Index k = groups.offsets[begin]; k < groups.offsets[end]; ++k) {
      touched.push_back(groups.items[k] / Pages::min_length);
    }
    std::sort(touched.begin(), touched.end());
    members += touched.size();
    pages +=
        static_cast<std::size_t>(std::unique(touched.begin(), touched.end()) - touched.begin());
  }
  // Random pairs come to a half; meshes of any order to less than a quarter.
  return 3 * pages > members;
}

Pages find_pages(const Lists<Index>& groups, std::size_t points) {
  // Enough to hit nearly every offset of the longest period that can be hit.
  constexpr std::size_t sample_size = std::size_t{8} * Pages::max_length;
  const std::size_t members = groups.items.size();
  std::vector<Index> sample(std::min(members, sample_size));
  for (std::size_t k = 0; k < sample.size(); ++k) {
    sample[k] = groups.items[members > sample_size ? mix(k) % members : k];
  }

  Index length = Pages::min_length;
  double best = 1;
  for (Index period = 2; period <= Pages::max_length; ++period) {
    if (points % period != 0) continue;
    // A multiple of the true period gains a little from the edges of the domain.
    const double margin = best < 1 ? 0.85 : 0.98;
    const double share = share_hit(sample, period);
    if (share < margin * best) {
      best = share;
      length = period * ((Pages::min_length + period - 1) / period);
    }
  }
  return {points, length};
}

}  // namespace seam::detail::gpu
