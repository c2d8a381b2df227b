// Reduces groups in one pass over the field, tile by tile.
#include "kernels/dispatch.hpp"
#include "kernels/host/plans.hpp"
#include "kernels/host/threads.hpp"
#include "kernels/host/tile_reducer.hpp"
#include "kernels/host/tiles.hpp"

namespace seam::detail::host {
namespace {

/// A slab of three components takes a small part of a core's own cache.
constexpr std::size_t slab_tiles = 32;

template <Combine how, class T, bool prefetches>
void reduce_tile(const Tiles& tiles, std::size_t tile, const GroupCall& call, int array) {
  T* const data = static_cast<T*>(call.field.array[array]);
  const auto reduce = [&](int first, auto width, auto stride) {
    TileReducer<how, T, width, decltype(stride), prefetches>::run(tiles, tile, data + first, stride,
                                                                  call.reducer);
  };
  const std::size_t stride = call.field.point_stride;
  if constexpr (is_tuned<how, T>) {
    const auto inner = static_cast<std::size_t>(call.field.inner);
    if (stride == inner && inner == 1) return reduce(0, Fixed<1>{}, Fixed<1>{});
    if (stride == inner && inner == 3) return reduce(0, Fixed<3>{}, Fixed<3>{});
  }
  constexpr int widest = is_tuned<how, T> ? 2 : 1;
  for_each_simd<widest>(call.field.inner,
                        [&](int first, auto width) { reduce(first, width, stride); });
}

struct TileMask final : GroupMask {
  std::vector<Lists<Index>> sets;  ///< One for all components, or one for each.
};

template <class T>
void zero_masked(std::size_t tile, const GroupCall& call, int array) {
  const auto& sets = static_cast<const TileMask*>(call.mask)->sets;
  for (int k = 0; k < call.field.inner; ++k) {
    const Lane lane = lane_of(call.field, array * call.field.inner + k);
    const auto own = static_cast<std::size_t>(lane.component >> call.mask_bits.component_shift);
    for (const Index point : sets[sets.size() == 1 ? 0 : own][tile]) {
      *point_address<T>(call.field, lane, point) = T{0};
    }
  }
}

class HostGroups final : public GroupKernel {
 public:
  HostGroups(const Lists<Index>& groups, std::size_t points, int threads)
      : tiles_(plan_tiles(groups, points)),
        threads_(useful_threads(threads, 2 * groups.items.size())),
        points_a_thread_(points / static_cast<std::size_t>(threads_)) {}

  // A slab is too short to share among threads, and a field of a few stays in cache anyway.
  [[nodiscard]] Index slab_count() const override {
    const auto count = static_cast<Index>((tiles_.size() + slab_tiles - 1) / slab_tiles);
    return threads_ == 1 && count > 4 ? count : 1;
  }
  [[nodiscard]] Index slab_of(Index point) const override {
    return static_cast<Index>(tiles_.turns[point / Tiles::points] / slab_tiles);
  }

  [[nodiscard]] std::unique_ptr<GroupMask> plan_mask(
      const Lists<Index>& masked, const std::vector<bool>& members) const override {
    auto mask = std::make_unique<TileMask>();
    for (std::size_t set = 0; set < masked.size(); ++set) {
      mask->sets.push_back(masked_by_tile(tiles_, masked[set], members));
    }
    return mask;
  }

  void run(const GroupCall& call, Stream /*stream*/) const override {
    dispatch(call.reducer, [&]<class T>(T, auto how) {
      const std::size_t last = std::min(call.slabs.end * slab_tiles, tiles_.size());
      const std::size_t first = call.slabs.begin * slab_tiles;
      share(threads_, last - first, [&](std::size_t begin, std::size_t end) {
        sweep<decltype(how)::value, T>(call, first + begin, first + end);
      });
    });
  }

 private:
  template <Combine how, class T>
  void sweep(const GroupCall& call, std::size_t begin, std::size_t end) const {
    const std::size_t bytes = points_a_thread_ * call.field.point_stride * sizeof(T) *
                              static_cast<std::size_t>(call.field.arrays);
    const auto reduce =
        bytes >= least_bytes_to_prefetch ? reduce_tile<how, T, true> : reduce_tile<how, T, false>;
    // One array at a time leaves the most cache for looking back.
    for (int array = 0; array < call.field.arrays; ++array) {
      for (std::size_t tile = begin; tile < end; ++tile) {
        reduce(tiles_, tile, call, array);
        if (call.mask != nullptr) zero_masked<T>(tile, call, array);
      }
    }
  }

  Tiles tiles_;
  int threads_;
  std::size_t points_a_thread_;
};

}  // namespace

std::unique_ptr<GroupKernel> plan_groups(const Lists<Index>& groups, std::size_t points,
                                         int threads) {
  return std::make_unique<HostGroups>(groups, points, threads);
}

}  // namespace seam::detail::host
