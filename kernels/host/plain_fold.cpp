// Runs plain fold rows: gather, scatter, sums with flagged points, and very large groups.
#include <algorithm>

#include "kernels/dispatch.hpp"
#include "kernels/host/pass_runner.hpp"
#include "kernels/host/plans.hpp"
#include "kernels/host/threads.hpp"

namespace seam::detail::host {
namespace {

/// More output than this would have left a core's share of the last cache before it is read.
constexpr std::size_t least_bytes_to_bypass = std::size_t{16} << 20;

/// Whether all of a row's points give and take, as when a sum ignores flags, and it may follow
/// these groups.
bool is_next_group(const FoldRows& rows, Index row, const Lists<Index>& groups) {
  const std::span<const Location> points = rows.sources[row];
  return rows.points_in_place > 0 && points.size() >= 2 &&
         points.size() <= GroupKernel::max_members &&
         std::ranges::equal(points, rows.targets[row], {}, &Location::index, &Location::index) &&
         (groups.empty() || groups[groups.size() - 1].front() < points.front().index);
}

template <Combine how, class T>
void run_pass(const Pass& pass, const FoldCall& call) {
  auto run = PassRunner<how, T, 0>::run;
  if constexpr (is_tuned<how, T>) {
    const auto is_dense = [&](std::size_t width) {
      return static_cast<std::size_t>(call.to.inner) == width && call.to.point_stride == width &&
             call.from.point_stride == width;
    };
    if (is_dense(1)) run = PassRunner<how, T, 1>::run;
    if (is_dense(3)) run = PassRunner<how, T, 3>::run;
  }
  const std::size_t bytes = pass.stretches.size() * Stretch::points * call.to.point_stride *
                            sizeof(T) * static_cast<std::size_t>(call.to.arrays);
  Caching caching = bytes >= least_bytes_to_prefetch ? Caching::prefetch : Caching::plain;
  if (bytes >= least_bytes_to_bypass) caching = Caching::bypass;
  // One component of a wide field uses few of the lines that a prefetch would bring.
  const auto gap = std::max(call.from.point_stride, call.to.point_stride) -
                   static_cast<std::size_t>(call.to.inner);
  if (gap * sizeof(T) >= cache_line_bytes) caching = Caching::plain;
  for (int array = 0; array < call.to.arrays; ++array) run(pass, call, array, caching);
}

class PlainFold final : public FoldKernel {
 public:
  PlainFold(const FoldRows& rows, int threads) {
    Lists<Index> groups;
    std::vector<Index> others;
    others.reserve(rows.sources.size());
    for (Index row = 0; row < rows.sources.size(); ++row) {
      if (is_next_group(rows, row, groups)) {
        for (const Location at : rows.sources[row]) groups.items.push_back(at.index);
        groups.end_list();
      } else {
        others.push_back(row);
      }
    }
    if (!groups.empty()) groups_ = plan_groups(groups, rows.points_in_place, threads);
    if (others.empty()) return;

    // A row's steps lie far apart in a pass, so each thread needs one with rows of its own.
    const std::size_t accesses =
        rows.sources.items.size() + rows.targets.items.size() - 2 * groups.items.size();
    const auto parts = static_cast<std::size_t>(useful_threads(threads, accesses));
    for (std::size_t part = 0; part < parts; ++part) {
      const std::size_t begin = others.size() * part / parts;
      const std::size_t end = others.size() * (part + 1) / parts;
      passes_.push_back(plan_pass(rows, std::span(others).subspan(begin, end - begin)));
    }
  }

  [[nodiscard]] std::size_t scratch_words() const override { return 0; }

  void run(const FoldCall& call, Stream stream) const override {
    if (groups_) groups_->run({call.reducer, call.to}, stream);
    // Plain rows replace only with one source, which any op copies.
    Reducer reducer = call.reducer;
    if (reducer.combine == Combine::replace) reducer.combine = Combine::sum;
    dispatch(reducer, [&]<class T>(T, auto how) {
      share(static_cast<int>(passes_.size()), passes_.size(),
            [&](std::size_t begin, std::size_t end) {
              for (std::size_t k = begin; k < end; ++k)
                run_pass<decltype(how)::value, T>(passes_[k], call);
            });
    });
  }

 private:
  std::unique_ptr<GroupKernel> groups_;
  std::vector<Pass> passes_;  // One for each thread.
};

}  // namespace

std::unique_ptr<FoldKernel> plan_plain_fold(const FoldRows& rows, int threads) {
  return std::make_unique<PlainFold>(rows, threads);
}

}  // namespace seam::detail::host
