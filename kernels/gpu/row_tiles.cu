// Rows that run in place, in tiles: flagged ids, and groups of up to 1,024 points.
#include <optional>

#include "kernels/gpu/row_groups.hpp"
#include "kernels/gpu/tile_launch.hpp"

namespace seam::detail::gpu {
namespace {

class RowTileKernel final : public FoldKernel {
 public:
  RowTileKernel(Allocator& allocator, const Limits& limits, const Tiles& tiles,
                bool field_is_cached, bool is_long)
      : launch_(allocator, limits, tiles, field_is_cached), is_long_(is_long) {}

  [[nodiscard]] std::size_t scratch_words() const override { return 0; }

  void run(const FoldCall& call, Stream stream) const override {
    dispatch(call.reducer, [&]<class T, Combine how>(T, CombineTag<how>) {
      require_near_points(call.to, sizeof(T));
      const GroupCall in_place{call.reducer, call.to};
      if constexpr (how == Combine::sum && std::is_floating_point_v<T>) {
        if (is_long_) return launch_.run<how, T, Extras::long_rows>(in_place, nullptr, stream);
      }
      launch_.run<how, T, Extras::roles>(in_place, nullptr, stream);
    });
  }

 private:
  TileLaunch launch_;
  bool is_long_;
};

}  // namespace

std::unique_ptr<FoldKernel> plan_row_tiles(Allocator& allocator, const Limits& limits,
                                           const FoldRows& rows) {
  const std::size_t points = rows.points_in_place;
  const std::optional<RowGroups> found = points > 0 ? as_groups(rows) : std::nullopt;
  if (!found || found->groups.empty()) return nullptr;
  const Lists<Index>& groups = found->groups;
  const bool is_long = found->largest > GroupKernel::max_members;
  if (!is_long && is_scattered(groups)) return nullptr;

  Pages pages = find_pages(groups, points);
  if (2 * found->largest > max_tile_pages(pages)) pages = {points, Pages::min_length};
  // A tile needs many long rows to fill its sectors.
  const unsigned size = is_long ? 2560 : limits.tile_members();
  const std::vector<Index> order = visiting_order(groups, pages, limits.reach_in(points));
  return std::make_unique<RowTileKernel>(
      allocator, limits, plan_tiles(groups, found->roles, pages, order, {size, size}),
      limits.caches(points), is_long);
}

}  // namespace seam::detail::gpu
