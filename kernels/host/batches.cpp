#include "kernels/host/batches.hpp"

#include <algorithm>
#include <array>

#include "base/hash.hpp"

namespace seam::detail::host {
namespace {

/// Rows are regrouped only this far, since neighbours in the list share cache lines.
constexpr std::size_t batch_window = 1024;

std::uint64_t divisor_of(const FoldRows& rows, std::size_t row) {
  return rows.divisors.empty() ? 0 : rows.divisors[row];
}

bool same_segments(std::span<const Location> a, std::span<const Location> b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](Location x, Location y) { return x.segment == y.segment; });
}

/// Sorts a window of rows into classes that can each be a batch.
class RowClasses {
 public:
  explicit RowClasses(const FoldRows& rows)
      : rows_(rows), classes_(std::min(rows.sources.size(), batch_window)) {}

  void add(std::size_t row) {
    if (used_ == 0 || !are_alike(row, latest_->back())) latest_ = &class_of(row);
    latest_->push_back(row);
  }

  /// Hands over each class, and starts a new window.
  template <class Take>
  void drain(const Take& take) {
    for (std::size_t k = 0; k < used_; ++k) {
      take(classes_[k]);
      classes_[k].clear();
    }
    used_ = 0;
    slots_.fill(0);
  }

 private:
  [[nodiscard]] std::vector<std::size_t>& class_of(std::size_t row) {
    std::size_t slot = hash(row) % slots_.size();
    while (slots_[slot] != 0 && !are_alike(row, classes_[slots_[slot] - 1].front())) {
      slot = (slot + 1) % slots_.size();
    }
    if (slots_[slot] == 0) slots_[slot] = ++used_;
    return classes_[slots_[slot] - 1];
  }

  [[nodiscard]] std::uint64_t hash(std::size_t row) const {
    std::uint64_t sum = divisor_of(rows_, row);
    for (const Location at : rows_.sources[row]) sum = sum * 257 + at.segment;
    for (const Location at : rows_.targets[row]) sum = sum * 263 + at.segment;
    return mix(sum);
  }

  [[nodiscard]] bool are_alike(std::size_t a, std::size_t b) const {
    return divisor_of(rows_, a) == divisor_of(rows_, b) &&
           same_segments(rows_.sources[a], rows_.sources[b]) &&
           same_segments(rows_.targets[a], rows_.targets[b]);
  }

  const FoldRows& rows_;
  std::array<std::uint16_t, 2 * batch_window> slots_{};  ///< A class plus one, or 0 if free.
  std::vector<std::vector<std::size_t>> classes_;
  std::vector<std::size_t>* latest_ = nullptr;
  std::uint16_t used_ = 0;
};

void append_batch(Batches& plan, const FoldRows& rows, const std::vector<std::size_t>& alike) {
  const auto sources = rows.sources[alike.front()];
  const auto targets = rows.targets[alike.front()];
  plan.batches.push_back({plan.segments.size(), plan.indices.size(),
                          divisor_of(rows, alike.front()), static_cast<std::uint32_t>(alike.size()),
                          static_cast<std::uint16_t>(sources.size()),
                          static_cast<std::uint16_t>(targets.size())});
  for (const Location at : sources) plan.segments.push_back(at.segment);
  for (const Location at : targets) plan.segments.push_back(at.segment);
  for (const std::size_t row : alike) {
    for (const Location at : rows.sources[row]) plan.indices.push_back(at.index);
    for (const Location at : rows.targets[row]) plan.indices.push_back(at.index);
  }
}

void append_other(FoldRows& others, const FoldRows& rows, std::size_t row) {
  for (const Location at : rows.sources[row]) others.sources.items.push_back(at);
  for (const Location at : rows.targets[row]) others.targets.items.push_back(at);
  others.sources.end_list();
  others.targets.end_list();
  others.divisors.push_back(divisor_of(rows, row));
}

std::vector<Extent> extents_of(const std::vector<Location>& locations) {
  std::vector<Extent> by_segment;
  for (const Location at : locations) {
    if (at.segment == Location::field) continue;
    if (at.segment >= by_segment.size()) by_segment.resize(at.segment + 1, {0, ~Index{0}, 0});
    Extent& extent = by_segment[at.segment];
    extent.segment = at.segment;
    extent.begin = std::min(extent.begin, at.index);
    extent.end = std::max(extent.end, at.index + 1);
  }
  std::erase_if(by_segment, [](const Extent& extent) { return extent.end == 0; });
  return by_segment;
}

}  // namespace

Batches plan_batches(const FoldRows& rows) {
  Batches plan;
  plan.indices.reserve(rows.sources.items.size() + rows.targets.items.size());
  RowClasses classes(rows);
  const auto add_window = [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      const std::size_t sources = rows.sources[row].size();
      if (sources == 0 || sources + rows.targets[row].size() > Batch::max_columns) {
        append_other(plan.others, rows, row);
      } else {
        classes.add(row);
      }
    }
    classes.drain([&](const auto& alike) { append_batch(plan, rows, alike); });
  };
  std::size_t row = 0;
  const auto add_slab = [&](std::size_t end) {
    for (; row < end; row = std::min(row + batch_window, end))
      add_window(row, std::min(row + batch_window, end));
    plan.slab_starts.push_back(plan.batches.size());
  };
  for (const Index next : rows.slab_starts) add_slab(next);
  add_slab(rows.sources.size());
  plan.read = extents_of(rows.sources.items);
  plan.written = extents_of(rows.targets.items);
  return plan;
}

}  // namespace seam::detail::host
