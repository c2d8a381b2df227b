// One thread block for each tile. See tiles.hpp for the plan, and docs/kernels.md for the reasons.
#pragma once

#include <algorithm>
#include <utility>

#include "kernels/gpu/group_kernel.hpp"
#include "kernels/gpu/launch.hpp"
#include "kernels/gpu/nvidia.hpp"
#include "kernels/gpu/plans.hpp"
#include "kernels/gpu/tiles.hpp"

namespace seam::detail::gpu {
namespace {

/// Four-byte values need more loads in flight, and take what fits in the registers. While one warp
/// folds long rows the others idle, so those have few threads.
template <class T, Extras extras>
constexpr unsigned members_per_thread = extras == Extras::long_rows ? 16
                                        : sizeof(T) == 8            ? 4
                                        : extras == Extras::none    ? 6
                                                                    : 5;

struct TileArrays {
  const Tile* tiles;
  const std::uint32_t* words;
  const Index* bases;
  unsigned count;
  unsigned offset_bits;
  unsigned slots;  ///< Of the largest tile.
  bool yields;     ///< The plan should leave the cache before the field does.
};

/// Replaces every slot by the fold of its group. `word` describes this thread's first larger group.
template <Combine how, Extras extras, class T>
__device__ void fold_slots(Spaced<T> slots, const Tile& tile, const std::uint32_t* group_words,
                           GroupWord word, bool average) {
  constexpr unsigned at_once = extras == Extras::long_rows ? 16 : 1;
#pragma unroll 1
  for (unsigned g = threadIdx.y; g < tile.larger;) {
    const Spaced<T> group{&slots[word.first()], word.step() * slots.bytes};
    const unsigned size = word.size();
    if constexpr (extras == Extras::sorting) sort_few(group, size);
    T result = accumulate<how>(accumulate<how>(group[0], group[1]), group[2]);
#pragma unroll at_once
    for (unsigned k = 3; k < size; ++k) result = accumulate<how>(result, group[k]);
    result = average ? divided(result, size) : canonical(result);
#pragma unroll at_once
    for (unsigned k = 0; k < size; ++k) group[k] = result;
    if ((g += blockDim.y) < tile.larger) word.bits = __ldg(group_words + g);
  }
  // From the other end, where the threads have no larger group.
#pragma unroll 1
  for (unsigned p = blockDim.y - 1 - threadIdx.y; p < tile.pairs; p += blockDim.y) {
    const T result = combine<how>(slots[p], slots[tile.pairs + p]);
    slots[p] = slots[tile.pairs + p] = average ? divided(result, 2) : result;
  }
}

/// `threadIdx.x` and `blockIdx.x` give the lane, so all lanes of a tile run close together and
/// find its pattern in the cache.
template <Combine how, class T, Extras extras, unsigned rounds, class AnyHalo>
__global__ void SEAM_FEW_REGISTERS(extras != Extras::long_rows)
    reduce_tiles(const TileArrays plan, const Zeros zeros, const SEAM_IN_PLACE GroupCall call,
                 const SEAM_IN_PLACE AnyHalo halo) {
  unsigned number = blockIdx.z * gridDim.y + blockIdx.y;
  if (halo.template takes < how, T, extras == Extras::none > (number, blockIdx.x, gridDim.x))
    return;

  constexpr bool has_roles = extras >= Extras::roles;
  constexpr bool masks = extras != Extras::none && !has_roles;
  extern __shared__ std::uint64_t block_memory[];
  T* const all_slots = reinterpret_cast<T*>(block_memory);
  const Spaced<T> slots{all_slots + threadIdx.x, blockDim.x * unsigned{sizeof(T)}};
  Index* const bases = reinterpret_cast<Index*>(all_slots + plan.slots * blockDim.x);

  const auto lane_number = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const bool has_lane = lane_number < lane_count(call.field);
  const Lane lane = lane_of(call.field, has_lane ? lane_number : 0);
  const Points<T> field = points_of<T>(call.field, lane);

  // A block past the last tile reads that one's plan, and does no more than store zeros.
  const Tile tile = plan.tiles[number < plan.count ? number : plan.count - 1];
  const unsigned members = has_lane && number < plan.count ? tile.members : 0;
  const auto member = [](unsigned r) { return threadIdx.y + r * blockDim.y; };

  // Spare threads repeat the last member, so that only their loads and stores of the field need a
  // guard. The kernel is short of issue slots as well as registers.
  const std::uint64_t policy = cache_policy(plan.yields ? Reuse::none : Reuse::usual);
  MemberWord mine[rounds];
#pragma unroll
  for (unsigned r = 0; r < rounds; ++r) {
    mine[r].bits = read(plan.words + (tile.pattern + min(member(r), tile.members - 1U)), policy);
  }
  const std::uint32_t* group_words = plan.words + (tile.pattern + tile.members);
  const GroupWord first_group{threadIdx.y < tile.larger ? read(group_words + threadIdx.y, policy)
                                                        : 0};
#pragma unroll 1
  for (unsigned k = threadIdx.y; k < tile.pages && threadIdx.x == 0; k += blockDim.y) {
    bases[k] = read(plan.bases + (tile.bases + k), policy);
  }
  __syncthreads();

  const auto point = [&](unsigned r) {
    return bases[mine[r].page(plan.offset_bits)] + mine[r].displacement();
  };
  Index points[rounds];
#pragma unroll
  for (unsigned r = 0; r < rounds; ++r) points[r] = point(r);
  wait_for_earlier_work();
#pragma unroll
  for (unsigned r = 0; r < rounds; ++r) {
    if (member(r) < members && (!has_roles || mine[r].role() <= Role::gives))
      fetch(slots[mine[r].slot()], &field[points[r]]);
  }

  unsigned masked = 0;
  if (masks && call.mask_bits.bits != nullptr) {
    const int set = lane.component >> call.mask_bits.component_shift;
    const std::uint32_t* bits = call.mask_bits.bits + set * call.mask_bits.stride;
#pragma unroll
    for (unsigned r = 0; r < rounds; ++r) {
      masked |= (__ldg(bits + points[r] / 32) >> points[r] % 32 & 1) << r;
    }
    if (has_lane) zeros.store(number, set, field);
  }
  finish_fetches();
  __syncthreads();
  fold_slots<how, extras>(slots, tile, group_words, first_group,
                          extras != Extras::none && call.reducer.average);
  __syncthreads();

#pragma unroll
  for (unsigned r = 0; r < rounds; ++r) {
    forget_derived_values(mine[r].bits);
    const Role role = has_roles ? mine[r].role() : Role::both;
    const T result = role == Role::takes_identity ? identity<how, T>() : slots[mine[r].slot()];
    T& target = field[point(r)];
    if (member(r) < members && role != Role::gives) target = (masked >> r & 1) != 0 ? T{0} : result;
  }
}

/// Tiles on the device.
class TileLaunch {
 public:
  TileLaunch(Allocator& allocator, const Limits& limits, const Tiles& tiles, bool field_is_cached)
      : limits_(limits),
        tiles_(upload(allocator, tiles.tiles)),
        words_(upload(allocator, tiles.words)),
        bases_(upload(allocator, tiles.bases)),
        plan_{tiles_.data<Tile>(),
              words_.data<std::uint32_t>(),
              bases_.data<Index>(),
              static_cast<unsigned>(tiles.tiles.size()),
              tiles.offset_bits,
              0,
              field_is_cached && !tiles.repeat} {
    for (const Tile& tile : tiles.tiles) {
      plan_.slots = std::max<unsigned>(plan_.slots, tile.members);
      most_pages_ = std::max<unsigned>(most_pages_, tile.pages);
    }
  }

  [[nodiscard]] unsigned tiles() const { return plan_.count; }

  /// `halo` is a HaloPlan's address, or nullptr.
  template <Combine how, class T, Extras extras, unsigned rounds = members_per_thread<T, extras>,
            class HaloPointer>
  void run(const GroupCall& call, HaloPointer halo, Stream stream) const {
    constexpr bool has_halo = !std::is_null_pointer_v<HaloPointer>;
    const unsigned team = std::max(blocks_for(plan_.slots, rounds * limits_.warp) * limits_.warp,
                                   has_halo ? Halo::min_threads : 0);
    const std::size_t lane_bytes =
        std::max(plan_.slots * sizeof(T), has_halo ? Halo::shared_bytes<T>(team) : 0);
    const std::size_t base_bytes = most_pages_ * sizeof(Index);
    // Interleaved components share their sectors, so a block takes as many of them as fit.
    const std::size_t room = std::min<std::size_t>(
        max_block_threads / team,
        (limits_.shared_bytes - base_bytes - (has_halo ? Halo::static_shared_bytes : 0)) /
            lane_bytes);
    const unsigned lanes = blocks_for(call.field.inner, blocks_for(call.field.inner, room));

    constexpr unsigned max_grid_rows = 65535;
    const Zeros zeros = ZeroLists::of(call);
    const unsigned columns = blocks_for(lane_count(call.field), lanes);
    const auto fused = fit(halo, lanes * team, std::max(plan_.count, zeros.blocks), columns);
    const unsigned layers = blocks_for(fused.rows(), max_grid_rows);
    launch_(reduce_tiles<how, T, extras, rounds, std::remove_const_t<decltype(fused)>>,
            dim3(columns, blocks_for(fused.rows(), layers), layers), dim3(lanes, team),
            lanes * lane_bytes + base_bytes, stream, plan_, zeros, call, fused);
  }

 private:
  Limits limits_;
  Buffer tiles_;
  Buffer words_;
  Buffer bases_;
  TileArrays plan_;
  unsigned most_pages_ = 0;
  EarlyLauncher launch_;
};

}  // namespace
}  // namespace seam::detail::gpu
