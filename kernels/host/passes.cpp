#include "kernels/host/passes.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace seam::detail::host {
namespace {

struct Step {
  Index near = 0;
  Index far = 0;  ///< For a whole row, its number.
};

template <class T, class Item>
void append(std::vector<T>& list, std::span<const Step> steps, Item item_of) {
  list.resize(list.size() + steps.size());
  std::ranges::transform(steps, list.end() - std::ssize(steps), item_of);
}

class PassPlanner {
 public:
  PassPlanner(const FoldRows& rows, std::span<const Index> chosen)
      : rows_(rows),
        chosen_(chosen),
        in_place_(rows.points_in_place > 0),
        last_point_(static_cast<Index>(rows.points_in_place)) {
    for (const Index row : in_place_ ? chosen.first(0) : chosen) {
      only_copies_ &= rows.sources[row].size() == 1;
      for (const Location at : rows.sources[row]) last_point_ = std::max(last_point_, at.index);
      for (const Location at : rows.targets[row]) last_point_ = std::max(last_point_, at.index);
    }
  }

  Pass plan() && {
    // Untouched pages cost nothing, and growing would copy.
    pass_.totals.reserve(chosen_.size());
    const Index stretches = last_point_ / Stretch::points + 1;
    const Lists<Step> steps =
        sort_into_lists<Step>(std::size_t{stretches} * Stretch::kinds, [&](const auto& put) {
          pass_.totals.clear();
          for (const Index row : chosen_) {
            take_apart(row, [&](Stretch::Kind kind, Index near, Index far) {
              put(std::size_t{near / Stretch::points} * Stretch::kinds + kind, {near, far});
            });
          }
        });
    pass_.near.reserve(steps.items.size());
    pass_.far.reserve(steps.items.size());
    for (Index stretch = 0; stretch < stretches; ++stretch) add_stretch(stretch, steps);
    pass_.follows_targets = only_copies_;
    return std::move(pass_);
  }

 private:
  /// Calls `add(kind, near, far)` for each of the row's steps.
  template <class Add>
  void take_apart(Index row, const Add& add) {
    const std::span<const Location> sources = rows_.sources[row];
    const std::span<const Location> targets = rows_.targets[row];
    if (targets.empty()) return;
    if (sources.size() == 1) {
      const Index source = sources[0].index;
      for (const Location at : targets) {
        if (in_place_ ? at.index > source : only_copies_) {
          add(Stretch::pull, at.index, source);
        } else if (!in_place_ || at.index != source) {
          add(Stretch::push, source, at.index);
        }
      }
      return;
    }
    if (!builds_up(sources, targets))
      return add(Stretch::whole, (sources.empty() ? targets : sources).back().index, row);

    const Index target = targets[0].index;
    if (!in_place_) add(Stretch::push, sources[0].index, target);
    for (const Location at : sources.subspan(1)) {
      if (in_place_ && at.index == target) {
        add(Stretch::fold_in, target, sources[0].index);
      } else {
        add(Stretch::fold_out, at.index, target);
      }
    }
    pass_.totals.push_back({target, static_cast<Index>(sources.size())});
  }

  /// The pass must meet the sources in the order of the fold. Only the first two commute, so a
  /// target in place must be one of them.
  [[nodiscard]] bool builds_up(std::span<const Location> sources,
                               std::span<const Location> targets) const {
    if (sources.empty() || targets.size() != 1) return false;
    if (!in_place_) return std::ranges::is_sorted(sources, {}, &Location::index);
    return targets[0].index == sources[0].index || targets[0].index == sources[1].index;
  }

  static bool have_consecutive_targets(std::span<const Step> pushes) {
    const auto is_gap = [](Step a, Step b) { return a.far + 1 != b.far; };
    return !pushes.empty() && std::ranges::adjacent_find(pushes, is_gap) == pushes.end();
  }

  /// A stable sort by near point, and so a row's steps keep their order.
  std::span<const Step> in_address_order(std::span<const Step> steps) {
    if (std::ranges::is_sorted(steps, {}, &Step::near)) return steps;
    std::array<Index, Stretch::points + 1> next{};
    for (const Step step : steps) ++next[step.near % Stretch::points + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    sorted_.resize(steps.size());
    for (const Step step : steps) sorted_[next[step.near % Stretch::points]++] = step;
    return sorted_;
  }

  void add_stretch(Index number, const Lists<Step>& all) {
    const std::size_t first = std::size_t{number} * Stretch::kinds;
    if (all.offsets[first] == all.offsets[first + Stretch::kinds]) return;
    Stretch& stretch = pass_.stretches.emplace_back();
    stretch.start = number * Stretch::points;
    for (Index k = 0; in_place_ && k < Stretch::points; k += Pass::block_points)
      meet(stretch.start + k);
    for (std::size_t kind = 0; kind < Stretch::whole; ++kind) {
      const std::span<const Step> steps = in_address_order(all[first + kind]);
      stretch.steps[kind] = static_cast<Index>(steps.size());
      for (const Step step : steps) request(step.far);
      const bool pulls_all = !in_place_ && kind == Stretch::pull && steps.size() == Stretch::points;
      const bool in_order = !in_place_ && kind == Stretch::push && have_consecutive_targets(steps);
      stretch.pulls_all |= pulls_all;
      stretch.pushes_in_order |= in_order;
      append(pass_.near, pulls_all ? steps.first(0) : steps,
             [](Step step) { return static_cast<std::uint8_t>(step.near % Stretch::points); });
      append(pass_.far, in_order ? steps.first(1) : steps, [](Step step) { return step.far; });
    }
    for (const Step step : all[first + Stretch::whole]) {
      ++stretch.steps[Stretch::whole];
      add_whole(step.far);
    }
  }

  void add_whole(Index row) {
    const std::array sides{rows_.sources[row], rows_.targets[row]};
    for (const auto side : sides) pass_.far.push_back(static_cast<Index>(side.size()));
    for (const auto side : sides) {
      for (const Location at : side) {
        pass_.far.push_back(at.index);
        if (in_place_) request(at.index);
      }
    }
  }

  /// Returns whether the point's block is new to a model of the core's own cache.
  bool meet(Index point) {
    const Index block = point / Pass::block_points;
    return std::exchange(cached_[block % cached_.size()], block + 1) != block + 1;
  }

  void request(Index far) {
    constexpr std::size_t stretches_ahead = 4;
    if (!meet(far)) return;
    const std::size_t current = pass_.stretches.size() - 1;
    ++pass_.stretches[current - std::min(current, stretches_ahead)].cold_blocks;
    pass_.cold.push_back(far - far % Pass::block_points);
  }

  const FoldRows& rows_;
  std::span<const Index> chosen_;
  bool in_place_;
  Index last_point_;
  bool only_copies_ = true;
  std::vector<Step> sorted_;
  std::array<Index, 1024> cached_{};
  Pass pass_;
};

}  // namespace

Pass plan_pass(const FoldRows& rows, std::span<const Index> chosen) {
  return PassPlanner(rows, chosen).plan();
}

}  // namespace seam::detail::host
