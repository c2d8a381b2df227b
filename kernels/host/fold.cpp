// Runs fold rows: the packing and unpacking of shared points.
#include <algorithm>

#include "kernels/dispatch.hpp"
#include "kernels/host/batches.hpp"
#include "kernels/host/pack.hpp"
#include "kernels/host/plans.hpp"
#include "kernels/host/threads.hpp"

namespace seam::detail::host {
namespace {

/// The field or a segment, from one lane on.
template <class T>
struct Column {
  T* data;
  std::size_t stride;

  [[nodiscard]] T* at(Index index) const { return data + index * stride; }
};

template <class T>
Column<T> column_of(std::uint32_t segment, const FieldPart& part, const Place* places, Lane lane) {
  return {
      address<T>({segment, 0}, part, places, lane),
      segment == Location::field ? part.point_stride : static_cast<std::size_t>(part.components)};
}

/// One batch, on the components that begin at one lane.
struct BatchRun {
  const FoldCall& call;
  const Batch& batch;
  const std::uint32_t* segments;
  const Index* indices;
  Lane lane;

  template <class T>
  void find_columns(Column<T>* columns, std::size_t sources, std::size_t targets) const {
    for (std::size_t k = 0; k < sources; ++k) {
      columns[k] = column_of<T>(segments[k], call.from, call.source_places, lane);
    }
    for (std::size_t k = sources; k < sources + targets; ++k) {
      columns[k] = column_of<T>(segments[k], call.to, call.target_places, lane);
    }
  }
  [[nodiscard]] std::uint64_t divisor() const { return call.reducer.average ? batch.divisor : 0; }
};

/// Fixed counts keep the columns in registers. A count of 0 stands for the batch's own.
template <Combine how, class T, int width, std::size_t fixed_sources, std::size_t fixed_targets>
void fold_batch(const BatchRun& run) {
  const std::size_t sources = fixed_sources > 0 ? fixed_sources : run.batch.sources;
  const std::size_t targets = fixed_targets > 0 ? fixed_targets : run.batch.targets;
  const std::uint64_t divisor = run.divisor();
  const bool is_copy = divisor <= 1 && (sources == 1 || how == Combine::replace);
  Column<T> columns[fixed_sources > 0 ? fixed_sources + fixed_targets : Batch::max_columns];
  run.find_columns(columns, sources, targets);

  const Index* row = run.indices;
  for (std::size_t left = run.batch.rows; left > 0; --left, row += sources + targets) {
    auto result = Pack<T, width>::load(columns[0].at(row[0]));
    for (std::size_t k = 1; k < sources; ++k) {
      result.template fold_in<how>(Pack<T, width>::load(columns[k].at(row[k])));
    }
    if (!is_copy) finish(result, divisor);
    for (std::size_t k = sources; k < sources + targets; ++k) result.store(columns[k].at(row[k]));
  }
}

template <Combine how, class T>
void fold_sorted_batch(const BatchRun& run) {
  const std::size_t sources = run.batch.sources;
  const std::size_t targets = run.batch.targets;
  Column<T> columns[Batch::max_columns];
  run.find_columns(columns, sources, targets);

  const Index* row = run.indices;
  for (std::size_t left = run.batch.rows; left > 0; --left, row += sources + targets) {
    T room[Batch::max_columns];
    const auto source = [&](std::size_t k) { return *columns[k].at(row[k]); };
    const T result = divided(fold_sorted<how, T>(sources, source, room), run.divisor());
    for (std::size_t k = sources; k < sources + targets; ++k) *columns[k].at(row[k]) = result;
  }
}

template <Combine how, class T, int width>
void fold_any_batch(const BatchRun& run) {
  if constexpr (is_tuned<how, T>) {
    // The inside of a face has one copy on each rank, and its edges have two.
    const auto has = [&](int sources, int targets) {
      return run.batch.sources == sources && run.batch.targets == targets;
    };
    if (has(1, 1)) return fold_batch<how, T, width, 1, 1>(run);
    if (has(1, 2)) return fold_batch<how, T, width, 1, 2>(run);
    if (has(2, 1)) return fold_batch<how, T, width, 2, 1>(run);
    if (has(2, 2)) return fold_batch<how, T, width, 2, 2>(run);
  }
  fold_batch<how, T, width, 0, 0>(run);
}

template <class T>
void zero_masked_targets(const BatchRun& run) {
  const std::size_t columns = std::size_t{run.batch.sources} + run.batch.targets;
  for (std::size_t k = run.batch.sources; k < columns; ++k) {
    if (run.segments[k] != Location::field) continue;
    for (std::size_t row = 0; row < run.batch.rows; ++row) {
      const Index point = run.indices[row * columns + k];
      if (!is_masked(run.call.mask, run.lane.component, point)) continue;
      *point_address<T>(run.call.to, run.lane, point) = T{0};
    }
  }
}

class HostFold final : public FoldKernel {
 public:
  HostFold(const FoldRows& rows, int threads)
      : plan_(plan_batches(rows)), threads_(useful_threads(threads, plan_.indices.size())) {
    for (std::size_t row = 0; row < plan_.others.sources.size(); ++row) {
      longest_other_ = std::max(longest_other_, plan_.others.sources[row].size());
    }
  }

  [[nodiscard]] std::size_t scratch_words() const override { return longest_other_; }

  void run(const FoldCall& call, Stream /*stream*/) const override {
    dispatch<Combine::replace, Combine::common_prefix>(call.reducer, [&]<class T>(T, auto tag) {
      constexpr Combine how = decltype(tag)::value;
      share(threads_, plan_.batches.size(), [&](std::size_t begin, std::size_t end) {
        for (std::size_t k = begin; k < end; ++k) run_batch<how, T>(call, plan_.batches[k]);
      });
      run_others<how, T>(call);
    });
  }

 private:
  template <Combine how, class T>
  void run_batch(const FoldCall& call, const Batch& batch) const {
    const FieldPart& part = call.to;
    const auto from_lane = [&](int array, int inner) {
      return BatchRun{call,
                      batch,
                      &plan_.segments[batch.first_segment],
                      &plan_.indices[batch.first_index],
                      {array, inner, part.first_component + array * part.inner + inner}};
    };
    const bool sorts = order_matters<how, T> && call.reducer.sorted && batch.sources > 2;
    for (int array = 0; array < part.arrays; ++array) {
      if (!sorts) {
        for_each_pack<is_tuned<how, T> ? 3 : 1>(part.inner, [&](int first, auto width) {
          fold_any_batch<how, T, width>(from_lane(array, first));
        });
      } else if constexpr (order_matters<how, T>) {
        for (int k = 0; k < part.inner; ++k) fold_sorted_batch<how, T>(from_lane(array, k));
      }
      if (call.mask.bits == nullptr) continue;
      for (int k = 0; k < part.inner; ++k) zero_masked_targets<T>(from_lane(array, k));
    }
  }

  template <Combine how, class T>
  void run_others(const FoldCall& call) const {
    const FoldRows& rows = plan_.others;
    for (std::size_t r = 0; r < rows.sources.size(); ++r) {
      const FoldRow row{rows.sources[r].data(), rows.sources[r].size(), rows.targets[r].data(),
                        rows.targets[r].size(), rows.divisors[r]};
      for (int k = 0; k < lane_count(call.to); ++k) {
        fold_row<how>(call, row, lane_of(call.to, k), static_cast<T*>(call.scratch));
      }
    }
  }

  Batches plan_;
  int threads_;
  std::size_t longest_other_ = 0;
};

}  // namespace

std::unique_ptr<FoldKernel> plan_fold(const FoldRows& rows, int threads) {
  return std::make_unique<HostFold>(rows, threads);
}

}  // namespace seam::detail::host
