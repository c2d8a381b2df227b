// What the two forms of GroupKernel share: their dispatch, and the zeroing of masked points.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <type_traits>
#include <vector>

#include "backend/gpu_runtime.hpp"
#include "backend/kernels.hpp"
#include "backend/resources.hpp"
#include "kernels/addressing.hpp"
#include "kernels/dispatch.hpp"

namespace seam::detail::gpu {

/// Calls `launch(T{}, CombineTag<how>{}, std::bool_constant<sorted>{})`. Sorting gets kernels of
/// its own, so that the others do not pay for its registers.
template <class Launch>
void dispatch_groups(const Reducer& reducer, Launch&& launch) {
  dispatch(reducer, [&]<class T, Combine how>(T zero, CombineTag<how> tag) {
    if constexpr (order_matters<how, T>) {
      if (reducer.sorted) return launch(zero, tag, std::true_type{});
    }
    launch(zero, tag, std::false_type{});
  });
}

/// The masked points that are in no group, dealt out to the thread blocks of a launch. Masked
/// members need no list: they are tested against MaskBits as they are stored.
struct Zeros {
  const Index* points = nullptr;  ///< Null: there are none.
  const Index* offsets = nullptr;
  unsigned blocks = 0;
  bool per_component = false;

  /// The threads of a block that differ in `threadIdx.y` share the work of one lane.
  template <class T>
  __device__ void store(unsigned block, T* lane_data, std::size_t stride, int mask_set) const {
    if (points == nullptr || block >= blocks) return;
    const Index* range = offsets + (per_component ? std::size_t{blocks} * mask_set : 0) + block;
    const Index end = range[1];
    for (Index k = range[0] + threadIdx.y; k < end; k += blockDim.y) {
      lane_data[points[k] * stride] = T{0};
    }
  }
};

class ZeroLists final : public GroupMask {
 public:
  /// `block_of(point, k)` names the thread block that zeroes the k-th unshared point of a list.
  template <class BlockOf>
  ZeroLists(Device& device, const Lists<Index>& masked, const std::vector<bool>& members,
            BlockOf block_of)
      : per_component_(masked.size() > 1) {
    const auto for_each_zero = [&](auto visit) {
      for (std::size_t list = 0; list < masked.size(); ++list) {
        Index k = 0;
        for (const Index point : masked[list]) {
          if (!members[point]) visit(list, block_of(point, k++), point);
        }
      }
    };
    for_each_zero([&](std::size_t, Index block, Index) { blocks_ = std::max(blocks_, block + 1); });

    // A counting sort. Filling moves each start into the place where the next one belongs.
    std::vector<Index> offsets(masked.size() * blocks_ + 2);
    for_each_zero(
        [&](std::size_t list, Index block, Index) { ++offsets[list * blocks_ + block + 2]; });
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    std::vector<Index> points(offsets.back());
    for_each_zero([&](std::size_t list, Index block, Index point) {
      points[offsets[list * blocks_ + block + 1]++] = point;
    });
    points_ = upload(device, points);
    offsets_ = upload(device, offsets);
  }

  static Zeros of(const GroupCall& call) {
    if (call.mask == nullptr) return {};
    const auto& self = static_cast<const ZeroLists&>(*call.mask);
    return {self.points_.data<Index>(), self.offsets_.data<Index>(), self.blocks_,
            self.per_component_};
  }

 private:
  Buffer points_;
  Buffer offsets_;
  Index blocks_ = 0;
  bool per_component_;
};

}  // namespace seam::detail::gpu
