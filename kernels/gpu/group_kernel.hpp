// What the two forms of GroupKernel share: their dispatch, and the zeroing of masked points.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <vector>

#include "kernels/addressing.hpp"
#include "kernels/buffer.hpp"
#include "kernels/dispatch.hpp"
#include "kernels/gpu/halo.hpp"
#include "kernels/gpu/launch.hpp"
#include "kernels/gpu/runtime.hpp"
#include "kernels/kernels.hpp"

namespace seam::detail::gpu {

/// What a kernel is compiled to do besides the plain fold, which should not pay for their
/// registers.
enum class Extras {
  none,
  fused,      ///< An average and a mask.
  sorting,    ///< Those and `Reducer::sorted`.
  roles,      ///< An average, and members that only give or only take.
  long_rows,  ///< Those, and several loads from a group at once.
};

template <Extras extras>
using ExtrasTag = std::integral_constant<Extras, extras>;

/// Calls `launch(T{}, CombineTag<how>{}, ExtrasTag<extras>{})`.
template <class Launch>
void dispatch_groups(const GroupCall& call, Launch&& launch) {
  dispatch(call.reducer, [&]<class T, Combine how>(T zero, CombineTag<how> tag) {
    require_near_points(call.field, sizeof(T));
    if constexpr (order_matters<how, T>) {
      if (call.reducer.sorted) return launch(zero, tag, ExtrasTag<Extras::sorting>{});
    }
    if constexpr (how == Combine::sum) {
      if (!call.reducer.average && call.mask == nullptr) {
        return launch(zero, tag, ExtrasTag<Extras::none>{});
      }
    }
    launch(zero, tag, ExtrasTag<Extras::fused>{});
  });
}

class GpuGroupKernel : public GroupKernel {
 public:
  /// Each kernel that takes a halo is compiled twice, so only the solvers' sums do.
  static bool takes_halo(const Reducer& reducer) {
    return reducer.combine == Combine::sum &&
           (reducer.scalar == Scalar::float32 || reducer.scalar == Scalar::float64);
  }

  /// One launch, with the halo's blocks before and after the groups'.
  virtual void run_with_halo(const GroupCall& call, const HaloPlan& halo, Stream stream) const = 0;

 protected:
  /// `dispatch_groups`, for the calls that `takes_halo`.
  template <class Launch>
  static void dispatch_with_halo(const GroupCall& call, Launch&& launch) {
    dispatch_groups(call, [&]<class T, Combine how, Extras extras>(T zero, CombineTag<how>,
                                                                   ExtrasTag<extras> tag) {
      if constexpr (how == Combine::sum && std::is_floating_point_v<T> &&
                    extras != Extras::sorting) {
        launch(zero, tag);
      }
    });
  }
};

/// Into IEEE total order, by insertion: for a group's few members, the fastest way and the one with
/// the fewest registers.
template <class Values>
__device__ void sort_few(Values values, unsigned count) {
#pragma unroll 1
  for (unsigned k = 1; k < count; ++k) {
    const auto value = values[k];
    unsigned hole = k;
#pragma unroll 1
    for (; hole > 0 && order_key(value) < order_key(values[hole - 1]); --hole) {
      values[hole] = values[hole - 1];
    }
    values[hole] = value;
  }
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
  __device__ void store(unsigned block, int mask_set, Points<T> field) const {
    if (points == nullptr || block >= blocks) return;
    const Index* range = offsets + (per_component ? std::size_t{blocks} * mask_set : 0) + block;
    const Index end = range[1];
#pragma unroll 1
    for (Index k = range[0] + threadIdx.y; k < end; k += blockDim.y) {
      field[points[k]] = T{0};
    }
  }
};

class ZeroLists final : public GroupMask {
 public:
  /// `home(point)` is the block that should zero a point, from the `blocks` that run anyway. What a
  /// home has no room for goes to further blocks.
  template <class Home>
  ZeroLists(Allocator& allocator, const Lists<Index>& masked, const std::vector<bool>& members,
            Index blocks, Home home)
      : blocks_(blocks), per_component_(masked.size() > 1) {
    const auto deal = [&](auto take) {
      constexpr Index room = 2048;
      for (std::size_t list = 0; list < masked.size(); ++list) {
        std::vector<Index> taken(blocks);
        Index homeless = 0;
        for (const Index point : masked[list]) {
          if (members[point]) continue;
          const bool at_home = blocks > 0 && taken[home(point)]++ < room;
          take(list, at_home ? home(point) : blocks + homeless++ / block_threads, point);
        }
      }
    };
    deal([&](std::size_t, Index block, Index) { blocks_ = std::max(blocks_, block + 1); });
    const auto lists = sort_into_lists<Index>(masked.size() * blocks_, [&](auto add) {
      deal([&](std::size_t list, Index block, Index point) { add(list * blocks_ + block, point); });
    });
    points_ = upload(allocator, lists.items);
    offsets_ = upload(allocator, lists.offsets);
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
  Index blocks_;
  bool per_component_;
};

}  // namespace seam::detail::gpu
