#include "kernels/host/batches.hpp"

#include <algorithm>
#include <string>
#include <unordered_map>

namespace seam::detail::host {
namespace {

/// Rows are regrouped only this far, since neighbours in the list share cache lines.
constexpr std::size_t batch_window = 1024;

/// What the rows of a batch have in common, as text for a hash table's key.
using Signature = std::u32string;

std::uint64_t divisor_of(const FoldRows& rows, std::size_t row) {
  return rows.divisors.empty() ? 0 : rows.divisors[row];
}

void sign(const FoldRows& rows, std::size_t row, Signature& signature) {
  const std::uint64_t divisor = divisor_of(rows, row);
  signature = {static_cast<char32_t>(divisor), static_cast<char32_t>(divisor >> 32),
               static_cast<char32_t>(rows.sources[row].size())};
  for (const Location at : rows.sources[row]) signature.push_back(at.segment);
  for (const Location at : rows.targets[row]) signature.push_back(at.segment);
}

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

}  // namespace

Batches plan_batches(const FoldRows& rows) {
  Batches plan;
  plan.indices.reserve(rows.sources.items.size() + rows.targets.items.size());
  std::unordered_map<Signature, std::size_t> class_of;
  std::vector<std::vector<std::size_t>> classes;
  Signature signature;
  for (std::size_t begin = 0; begin < rows.sources.size(); begin += batch_window) {
    const std::size_t end = std::min(begin + batch_window, rows.sources.size());
    for (std::size_t row = begin; row < end; ++row) {
      const std::size_t sources = rows.sources[row].size();
      if (sources == 0 || sources + rows.targets[row].size() > Batch::max_columns) {
        append_other(plan.others, rows, row);
        continue;
      }
      sign(rows, row, signature);
      const auto [entry, is_new] = class_of.try_emplace(signature, classes.size());
      if (is_new) classes.emplace_back();
      classes[entry->second].push_back(row);
    }
    for (const auto& alike : classes) append_batch(plan, rows, alike);
    class_of.clear();
    classes.clear();
  }
  return plan;
}

}  // namespace seam::detail::host
