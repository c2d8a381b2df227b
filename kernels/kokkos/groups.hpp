// Groups in Kokkos, with no teams and no scratch memory, so that any execution space runs them.
//
// A thread per group waits three times in a row: for its offset, its indices and its values. Here
// a thread reads one record of four indices and then four independent values. Nearly all groups of
// a hexahedral mesh are pairs or fours, so nearly all threads do just that.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "backend/kernels.hpp"
#include "backend/resources.hpp"
#include "kernels/addressing.hpp"
#include "kernels/dispatch.hpp"
#include "kernels/kokkos/launch.hpp"

namespace seam::detail::portable {

/// Two pairs (a, b) and (c, d); or one group of four, with `four` set in a; or, with `listed` for
/// a, the group of d members that starts at c in a separate list.
struct alignas(16) GroupRecord {
  static constexpr Index four = 0x80000000;
  static constexpr Index listed = 0xffffffff;

  Index a, b, c, d;
};

struct GroupRecords {
  std::vector<GroupRecord> records;
  std::vector<Index> listed;
};

/// Records are sorted by kind, so that neighbouring threads take the same branch, but only within
/// a stretch of groups whose points stay in cache.
inline GroupRecords make_group_records(const Lists<Index>& groups) {
  constexpr std::size_t stretch = 2048;
  // Neighbouring threads get neighbouring pairs, in both halves of their records.
  constexpr std::size_t pair_distance = 32;

  GroupRecords plan;
  std::vector<const Index*> pairs;
  std::vector<GroupRecord> fours, others;
  for (std::size_t first = 0; first < groups.size(); first += stretch) {
    pairs.clear();
    fours.clear();
    others.clear();
    for (std::size_t g = first; g < std::min(first + stretch, groups.size()); ++g) {
      const auto group = groups[g];
      if (group.size() == 2) {
        pairs.push_back(group.data());
      } else if (group.size() == 4) {
        fours.push_back({group[0] | GroupRecord::four, group[1], group[2], group[3]});
      } else {
        others.push_back({GroupRecord::listed, 0, static_cast<Index>(plan.listed.size()),
                          static_cast<Index>(group.size())});
        plan.listed.insert(plan.listed.end(), group.begin(), group.end());
      }
    }
    plan.records.insert(plan.records.end(), others.begin(), others.end());
    plan.records.insert(plan.records.end(), fours.begin(), fours.end());
    for (std::size_t begin = 0; begin < pairs.size(); begin += 2 * pair_distance) {
      const std::size_t end = std::min(begin + 2 * pair_distance, pairs.size());
      const std::size_t half = (end - begin + 1) / 2;
      for (std::size_t k = begin; k < begin + half; ++k) {
        // An odd pair fills both halves. That is harmless: a thread loads all before it stores.
        const Index* second = pairs[k + half < end ? k + half : k];
        plan.records.push_back({pairs[k][0], pairs[k][1], second[0], second[1]});
      }
    }
  }
  return plan;
}

/// One array of a field.
template <class T>
struct Components {
  T* values;
  std::size_t point_stride;
  int count;
  int first;
  MaskBits mask;

  Components(const GroupCall& call, int array)
      : values(static_cast<T*>(call.field.array[array])),
        point_stride(call.field.point_stride),
        count(call.field.inner),
        first(call.field.first_component + array * call.field.inner),
        mask(call.mask != nullptr ? call.mask_bits : MaskBits{}) {}

  KOKKOS_FUNCTION T& operator()(Index point, int j) const {
    return values[point * point_stride + j];
  }

  KOKKOS_FUNCTION void store(Index point, int j, T value) const {
    (*this)(point, j) = is_masked(mask, first + j, point) ? T{0} : value;
  }
};

template <class T, Combine how, bool sorted>
struct ReduceGroups {
  const GroupRecord* records;
  const Index* listed;
  Components<T> u;
  bool average;

  KOKKOS_FUNCTION void operator()(std::size_t r) const {
    const GroupRecord record = records[r];
    if (record.a == GroupRecord::listed) return reduce_list(listed + record.c, record.d);
    const bool is_four = (record.a & GroupRecord::four) != 0;
    const Index a = record.a & ~GroupRecord::four;
    if constexpr (sorted) {
      const Index members[] = {a, record.b, record.c, record.d};
      if (is_four) return reduce_list(members, 4);
    }
    for (int j = 0; j < u.count; ++j) {
      const T c = u(record.c, j);
      const T d = u(record.d, j);
      T first = combine<how>(u(a, j), u(record.b, j));
      T second = combine<how>(is_four ? combine<how>(first, c) : c, d);
      if (average) {
        first = divided(first, 2);
        second = divided(second, is_four ? 4 : 2);
      }
      if (is_four) first = second;
      u.store(a, j, first);
      u.store(record.b, j, first);
      u.store(record.c, j, second);
      u.store(record.d, j, second);
    }
  }

  KOKKOS_FUNCTION void reduce_list(const Index* members, Index count) const {
    for (int j = 0; j < u.count; ++j) {
      const auto value = [&](std::size_t m) { return u(members[m], j); };
      T result;
      if constexpr (sorted) {
        T room[GroupKernel::max_members];
        result = fold_sorted<how, T>(count, value, room);
      } else {
        result = fold_left<how, T>(count, value);
      }
      if (average) result = divided(result, count);
      for (Index m = 0; m < count; ++m) u.store(members[m], j, result);
    }
  }
};

template <class T>
struct ZeroMasked {
  const Index* points;
  Components<T> u;

  KOKKOS_FUNCTION void operator()(std::size_t k) const {
    for (int j = 0; j < u.count; ++j) {
      if (is_masked(u.mask, u.first + j, points[k])) u(points[k], j) = T{0};
    }
  }
};

/// The points outside all groups that any component masks. Members are zeroed as they are stored.
struct LoneMaskedPoints final : GroupMask {
  Buffer points;
};

template <class Space>
class Groups final : public GroupKernel {
 public:
  Groups(Device& device, Launcher<Space> launch, const GroupRecords& plan)
      : device_(device),
        launch_(launch),
        records_(upload(device, plan.records)),
        listed_(upload(device, plan.listed)) {}

  [[nodiscard]] std::unique_ptr<GroupMask> plan_mask(
      const Lists<Index>& masked, const std::vector<bool>& members) const override {
    std::vector<Index> points = masked.items;
    std::erase_if(points, [&](Index point) { return point < members.size() && members[point]; });
    std::sort(points.begin(), points.end());
    points.erase(std::unique(points.begin(), points.end()), points.end());
    auto mask = std::make_unique<LoneMaskedPoints>();
    mask->points = upload(device_, points);
    return mask;
  }

  void run(const GroupCall& call, Stream stream) const override {
    dispatch(call.reducer, [&](auto zero, auto tag) {
      for (int array = 0; array < call.field.arrays; ++array) {
        this->template run_array<decltype(zero), decltype(tag)::value>(call, array, stream);
      }
    });
  }

 private:
  template <class T, Combine how>
  void run_array(const GroupCall& call, int array, Stream stream) const {
    const Components<T> u(call, array);
    const std::size_t count = records_.bytes() / sizeof(GroupRecord);
    const auto* records = records_.data<GroupRecord>();
    const auto* listed = listed_.data<Index>();
    if (call.reducer.sorted) {
      using Kernel = ReduceGroups<T, how, order_matters<how, T>>;
      launch_("seam::groups", stream, count, Kernel{records, listed, u, call.reducer.average});
    } else {
      using Kernel = ReduceGroups<T, how, false>;
      launch_("seam::groups", stream, count, Kernel{records, listed, u, call.reducer.average});
    }
    if (call.mask == nullptr) return;
    const Buffer& lone = static_cast<const LoneMaskedPoints*>(call.mask)->points;
    launch_("seam::mask", stream, lone.bytes() / sizeof(Index),
            ZeroMasked<T>{lone.data<Index>(), u});
  }

  Device& device_;
  Launcher<Space> launch_;
  Buffer records_;
  Buffer listed_;
};

}  // namespace seam::detail::portable
