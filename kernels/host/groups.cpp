// Groups on the host.
#include "kernels/addressing.hpp"
#include "kernels/dispatch.hpp"
#include "kernels/host/plans.hpp"

namespace seam::detail::host {
namespace {

struct HostMask final : GroupMask {
  Lists<Index> points;
};

class HostGroups final : public GroupKernel {
 public:
  explicit HostGroups(Lists<Index> groups) : groups_(std::move(groups)) {}

  [[nodiscard]] std::unique_ptr<GroupMask> plan_mask(
      const Lists<Index>& masked, const std::vector<bool>& /*members*/) const override {
    auto mask = std::make_unique<HostMask>();
    mask->points = masked;
    return mask;
  }

  void run(const GroupCall& call, Stream /*stream*/) const override {
    dispatch<Combine::common_prefix>(call.reducer, [&]<class T>(T, auto tag) {
      constexpr Combine how = decltype(tag)::value;
      for (int k = 0; k < lane_count(call.field); ++k) {
        const Lane lane = lane_of(call.field, k);
        const auto at = [&](Index point) { return point_address<T>(call.field, lane, point); };
        for (std::size_t g = 0; g < groups_.size(); ++g) {
          const auto group = groups_[g];
          const auto value = [&](std::size_t m) { return *at(group[m]); };
          T room[max_members];
          T result = call.reducer.sorted ? fold_sorted<how, T>(group.size(), value, room)
                                         : fold_left<how, T>(group.size(), value);
          if (call.reducer.average) result = divided(result, group.size());
          for (const Index point : group) *at(point) = result;
        }
        if (call.mask == nullptr) continue;
        const auto& masked = static_cast<const HostMask*>(call.mask)->points;
        const auto set = static_cast<std::size_t>(lane.component >> call.mask_bits.component_shift);
        for (const Index point : masked[masked.size() == 1 ? 0 : set]) *at(point) = T{0};
      }
    });
  }

 private:
  Lists<Index> groups_;
};

}  // namespace

std::unique_ptr<GroupKernel> plan_groups(const Lists<Index>& groups, std::size_t /*points*/,
                                         int /*threads*/) {
  return std::make_unique<HostGroups>(groups);
}

}  // namespace seam::detail::host
