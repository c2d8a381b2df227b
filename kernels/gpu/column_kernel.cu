// One thread for each group. The loads of up to eight members are all in flight at once.
#include <algorithm>

#include "kernels/gpu/columns.hpp"
#include "kernels/gpu/group_kernel.hpp"
#include "kernels/gpu/launch.hpp"
#include "kernels/gpu/nvidia.hpp"
#include "kernels/gpu/plans.hpp"

namespace seam::detail::gpu {
namespace {

/// Tail members that a thread loads at once, and whose points it keeps for storing.
constexpr unsigned tail_batch = 6;

struct ColumnArrays {
  std::size_t groups;
  const Head* heads;
  const Index* slice_rows;
  const Index* tails;
};

template <Combine how, class T, Extras extras>
__global__ void reduce_columns(const ColumnArrays plan, const Zeros zeros,
                               const SEAM_IN_PLACE GroupCall call) {
  constexpr bool fused = extras != Extras::none;
  constexpr bool sorted = extras == Extras::sorting;
  if (my_lane() >= lane_count(call.field)) return;
  const Lane lane = lane_of(call.field, my_lane());
  const Points<T> field = points_of<T>(call.field, lane);

  const std::size_t g = my_item();
  Head head;
  std::size_t first_row = 0;
  unsigned rows = 0;
  if (g < plan.groups) {
    head = plan.heads[g];
    first_row = plan.slice_rows[g / Columns::slice];
    rows = static_cast<unsigned>(plan.slice_rows[g / Columns::slice + 1] - first_row);
  }
  const Index* tail = plan.tails + first_row * Columns::slice + g % Columns::slice;
  const auto tail_member = [&](unsigned k) {
    return k < rows ? tail[k * Columns::slice] : Columns::none;
  };
  Index kept[tail_batch];
#pragma unroll
  for (unsigned k = 0; k < tail_batch; ++k) kept[k] = tail_member(k);

  wait_for_earlier_work();
  if (fused) zeros.store(blockIdx.x, lane.component >> call.mask_bits.component_shift, field);
  if (g >= plan.groups) return;

  const T first = field[head.first];
  const T second = field[head.second];
  T result;
  T room[sorted ? GroupKernel::max_members : 1];
  unsigned size = 2;
  const auto add = [&](T value) {
    if constexpr (sorted) {
      room[size] = value;
    } else {
      result = combine<how>(result, value);
    }
    ++size;
  };
  {
    T values[tail_batch];
#pragma unroll
    for (unsigned k = 0; k < tail_batch; ++k) {
      if (kept[k] != Columns::none) values[k] = field[kept[k]];
    }
    result = combine<how>(first, second);
#pragma unroll
    for (unsigned k = 0; k < tail_batch; ++k) {
      if (kept[k] != Columns::none) add(values[k]);
    }
  }
  for (unsigned k = tail_batch; tail_member(k) != Columns::none; ++k) {
    add(field[tail_member(k)]);
  }
  if constexpr (sorted) {
    if (size > 2) {
      room[0] = first;
      room[1] = second;
      sort_in_total_order(room, size);
      result = fold_left<how, T>(size, [&](std::size_t k) { return room[k]; });
    }
  }
  if (fused && call.reducer.average) result = divided(result, size);

  const auto store = [&](Index point) {
    field[point] = fused && is_masked(call.mask_bits, lane.component, point) ? T{0} : result;
  };
  store(head.first);
  store(head.second);
#pragma unroll
  for (const Index point : kept) {
    if (point != Columns::none) store(point);
  }
  for (unsigned k = tail_batch; k + 2 < size; ++k) store(tail_member(k));
}

class ColumnKernel final : public GroupKernel {
 public:
  ColumnKernel(Device& device, const Columns& columns)
      : device_(device),
        groups_(columns.heads.size()),
        heads_(upload(device, columns.heads)),
        slice_rows_(upload(device, columns.slice_rows)),
        tails_(upload(device, columns.tails)) {}

  [[nodiscard]] std::unique_ptr<GroupMask> plan_mask(
      const Lists<Index>& masked, const std::vector<bool>& members) const override {
    return std::make_unique<ZeroLists>(device_, masked, members, 0, [](Index) { return Index{0}; });
  }

  void run(const GroupCall& call, Stream stream) const override {
    const Zeros zeros = ZeroLists::of(call);
    LaneGrid shape(groups_, lane_count(call.field));
    shape.grid.x = std::max(shape.grid.x, zeros.blocks);
    if (shape.grid.x == 0) return;
    const ColumnArrays plan{groups_, heads_.data<Head>(), slice_rows_.data<Index>(),
                            tails_.data<Index>()};
    dispatch_groups(
        call, [&]<class T, Combine how, Extras extras>(T, CombineTag<how>, ExtrasTag<extras>) {
          launch_(reduce_columns<how, T, extras>, shape.grid, shape.block, 0, stream, plan, zeros,
                  call);
        });
  }

 private:
  Device& device_;
  std::size_t groups_;
  Buffer heads_;
  Buffer slice_rows_;
  Buffer tails_;
  EarlyLauncher launch_;
};

}  // namespace

std::unique_ptr<GroupKernel> plan_column_kernel(Device& device, const Lists<Index>& groups) {
  return std::make_unique<ColumnKernel>(device, plan_columns(groups));
}

}  // namespace seam::detail::gpu
