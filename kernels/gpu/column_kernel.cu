// One thread for each group. A pair waits for two loads in a row, and up to eight members for
// three.
#include <algorithm>

#include "kernels/gpu/columns.hpp"
#include "kernels/gpu/group_kernel.hpp"
#include "kernels/gpu/launch.hpp"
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

template <Combine how, class T, bool sorted>
__global__ void reduce_columns(const ColumnArrays plan, const Zeros zeros, const GroupCall call) {
  if (my_lane() >= lane_count(call.field)) return;
  const Lane lane = lane_of(call.field, my_lane());
  T* data = point_address<T>(call.field, lane, 0);
  const std::size_t stride = call.field.point_stride;
  zeros.store(blockIdx.x, data, stride, lane.component >> call.mask_bits.component_shift);

  const std::size_t g = my_item();
  if (g >= plan.groups) return;
  const Head head = plan.heads[g];
  const std::size_t first_row = plan.slice_rows[g / Columns::slice];
  const auto rows = static_cast<unsigned>(plan.slice_rows[g / Columns::slice + 1] - first_row);
  const Index* tail = plan.tails + first_row * Columns::slice + g % Columns::slice;
  const auto tail_member = [&](unsigned k) {
    return k < rows ? tail[k * Columns::slice] : Columns::none;
  };

  const T first = data[head.first * stride];
  const T second = data[head.second * stride];
  T result;
  T room[sorted ? GroupKernel::max_members : 1];
  unsigned size = 2;
  Index kept[tail_batch];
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
    for (unsigned k = 0; k < tail_batch; ++k) kept[k] = tail_member(k);
#pragma unroll
    for (unsigned k = 0; k < tail_batch; ++k) {
      if (kept[k] != Columns::none) values[k] = data[kept[k] * stride];
    }
    result = combine<how>(first, second);
#pragma unroll
    for (unsigned k = 0; k < tail_batch; ++k) {
      if (kept[k] != Columns::none) add(values[k]);
    }
  }
  for (unsigned k = tail_batch; tail_member(k) != Columns::none; ++k) {
    add(data[tail_member(k) * stride]);
  }
  if constexpr (sorted) {
    if (size > 2) {
      room[0] = first;
      room[1] = second;
      sort_in_total_order(room, size);
      result = fold_left<how, T>(size, [&](std::size_t k) { return room[k]; });
    }
  }
  if (call.reducer.average) result = divided(result, size);

  const auto store = [&](Index point) {
    data[point * stride] = is_masked(call.mask_bits, lane.component, point) ? T{0} : result;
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
    return std::make_unique<ZeroLists>(device_, masked, members,
                                       [](Index, Index k) { return k / block_threads; });
  }

  void run(const GroupCall& call, Stream stream) const override {
    const Zeros zeros = ZeroLists::of(call);
    LaneGrid shape(groups_, lane_count(call.field));
    shape.grid.x = std::max(shape.grid.x, zeros.blocks);
    if (shape.grid.x == 0) return;
    const ColumnArrays plan{groups_, heads_.data<Head>(), slice_rows_.data<Index>(),
                            tails_.data<Index>()};
    dispatch_groups(call.reducer, [&]<class T, Combine how, bool sorted>(
                                      T, CombineTag<how>, std::bool_constant<sorted>) {
      reduce_columns<how, T, sorted>
          <<<shape.grid, shape.block, 0, native(stream)>>>(plan, zeros, call);
    });
    check_launch("launch the local reduction");
  }

 private:
  Device& device_;
  std::size_t groups_;
  Buffer heads_;
  Buffer slice_rows_;
  Buffer tails_;
};

}  // namespace

std::unique_ptr<GroupKernel> plan_column_kernel(Device& device, const Lists<Index>& groups) {
  return std::make_unique<ColumnKernel>(device, plan_columns(groups));
}

}  // namespace seam::detail::gpu
