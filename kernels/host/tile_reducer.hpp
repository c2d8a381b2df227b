// The inner loops of the pass over the field.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "backend/kernels.hpp"
#include "kernels/host/pack.hpp"
#include "kernels/host/prefetch.hpp"
#include "kernels/host/tiles.hpp"

namespace seam::detail::host {

template <std::size_t count>
using Fixed = std::integral_constant<std::size_t, count>;

/// Reduces `width` adjacent components of one tile. `Stride`, the scalars from one point to the
/// next, is a number or a compile-time constant.
///
/// With `prefetches`, each group also asks for the next piece of the field and for the members of a
/// later group. Hardware prefetchers follow neither, and a tile's worth of requests made at once
/// overflows the processor's queue.
template <Combine how, class T, int width, class Stride, bool prefetches>
class TileReducer {
 public:
  /// `data` is the first of these components of point 0.
  [[gnu::flatten, gnu::noinline]] static void run(const Tiles& tiles, std::size_t tile, T* data,
                                                  Stride stride, const Reducer& reducer) {
    // A local object stays in registers, whatever is stored to the field.
    TileReducer self(data, stride, reducer);
    if constexpr (prefetches) self.aim_stream(tile + tiles_ahead, tiles.group_counts[tile]);
    for (const Sheet& sheet : tiles.sheets[tile]) {
      self.reduce_sheet(sheet, (&sheet)[Tiles::sheets_ahead].first);
    }
    const Index* members = tiles.members[tile].data();
    for (const Bucket bucket : tiles.buckets[tile]) {
      const Index* end = members + std::size_t{bucket.size} * bucket.groups;
      self.reduce_any_bucket(members, end, bucket.size);
      members = end;
    }
  }

 private:
  static constexpr std::size_t tiles_ahead = 1;
  static constexpr std::size_t requests_per_group = (width + 1) / 2;

  TileReducer(T* data, Stride stride, const Reducer& reducer)
      : data_(data), stride_(stride), average_(reducer.average), sorted_(reducer.sorted) {}

  [[nodiscard]] std::ptrdiff_t scalars_in(std::ptrdiff_t points) const {
    return points * static_cast<std::ptrdiff_t>(stride_);
  }
  [[nodiscard]] T* at(Index point) const { return data_ + scalars_in(point); }

  // Addresses to prefetch are numbers, because they may lie outside the field.

  [[nodiscard]] std::uintptr_t address_of(std::ptrdiff_t point) const {
    return reinterpret_cast<std::uintptr_t>(data_) + bytes_in(point);
  }
  [[nodiscard]] std::uintptr_t bytes_in(std::ptrdiff_t points) const {
    return static_cast<std::uintptr_t>(scalars_in(points)) * sizeof(T);
  }
  static void request(std::uintptr_t address) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if constexpr (prefetches) prefetch_for_load(reinterpret_cast<const void*>(address));
  }
  static void request_point(std::uintptr_t address) {
    request(address);
    if constexpr (width > 2) request(address + (width - 1) * sizeof(T));  // It may span two lines.
  }

  void aim_stream(std::size_t tile, std::size_t groups) {
    stream_ = address_of(static_cast<std::ptrdiff_t>(tile * Tiles::points));
    stream_step_ = bytes_in(Tiles::points) / (groups * requests_per_group + 1) + 1;
  }
  void advance_stream() {
    for (std::size_t k = 0; k < requests_per_group; ++k, stream_ += stream_step_) request(stream_);
  }

  template <int scalars>
  void reduce_pair(T* first, T* second) const {
    auto result = Pack<T, scalars>::load(first);
    result.template fold_in<how>(Pack<T, scalars>::load(second));
    finish(result, average_ ? 2 : 0);
    result.store(first);
    result.store(second);
  }

  /// Takes `together` pairs at a time, which must then be adjacent on both sides.
  template <int together, class Count>
  void reduce_rows(const Sheet sheet, Count columns, const Sheet::Side later) {
    const std::ptrdiff_t first_across = scalars_in(together > 1 ? 1 : sheet.first.across);
    const std::ptrdiff_t second_across = scalars_in(together > 1 ? 1 : sheet.second.across);
    const auto count = static_cast<std::ptrdiff_t>(columns);
    for (std::ptrdiff_t row = 0; row < sheet.rows; ++row) {
      T* const first = at(sheet.first.origin) + row * scalars_in(sheet.first.down);
      T* const second = at(sheet.second.origin) + row * scalars_in(sheet.second.down);
      std::uintptr_t soon = address_of(later.origin + row * later.down);
      const auto look_ahead = [&] {
        advance_stream();
        request_point(soon);
        soon += bytes_in(later.across);
      };
      std::ptrdiff_t k = 0;
      for (; k + together <= count; k += together) {
        for (int pair = 0; pair < together; ++pair) look_ahead();
        reduce_pair<width * together>(first + k * first_across, second + k * second_across);
      }
      if (together > 1 && k < count) {
        look_ahead();
        reduce_pair<width>(first + k * first_across, second + k * second_across);
      }
    }
  }

  template <class Count>
  void reduce_sheet(const Sheet& sheet, Count columns, Sheet::Side later) {
    if constexpr (is_tuned<how, T> && std::is_same_v<Stride, Fixed<1>>) {
      if (sheet.first.across == 1 && sheet.second.across == 1) {
        return reduce_rows<2>(sheet, columns, later);
      }
    }
    reduce_rows<1>(sheet, columns, later);
  }

  void reduce_sheet(const Sheet& sheet, Sheet::Side later) {
    if constexpr (is_tuned<how, T> && std::is_same_v<Stride, Fixed<1>>) {
      // Short rows are mostly loop overhead. These are the faces of order 7, the usual choice.
      if (sheet.columns == 6) return reduce_sheet(sheet, Fixed<6>{}, later);
    }
    reduce_sheet(sheet, sheet.columns, later);
  }

  template <class Size>
  void reduce_bucket(const Index* members, const Index* end, Size size) {
    for (; members != end; members += size) {
      advance_stream();
      auto result = Pack<T, width>::load(at(members[0]));
      for (std::size_t k = 1; k < size; ++k) {
        result.template fold_in<how>(Pack<T, width>::load(at(members[k])));
      }
      finish(result, average_ ? size : 0);
      for (std::size_t k = 0; k < size; ++k) {
        request_point(address_of(members[k + Tiles::members_ahead]));
        result.store(at(members[k]));
      }
    }
  }

  void reduce_sorted_bucket(const Index* members, const Index* end, std::size_t size) {
    for (; members != end; members += size) {
      advance_stream();
      for (int lane = 0; lane < width; ++lane) {
        T room[GroupKernel::max_members];
        const auto member = [&](std::size_t k) { return at(members[k])[lane]; };
        const T result = divided(fold_sorted<how, T>(size, member, room), average_ ? size : 0);
        for (std::size_t k = 0; k < size; ++k) at(members[k])[lane] = result;
      }
    }
  }

  void reduce_any_bucket(const Index* members, const Index* end, std::size_t size) {
    if constexpr (order_matters<how, T>) {
      if (sorted_ && size > 2) return reduce_sorted_bucket(members, end, size);  // Pairs commute.
    }
    if constexpr (is_tuned<how, T>) {
      if (size == 2) return reduce_bucket(members, end, Fixed<2>{});
      if (size == 4) return reduce_bucket(members, end, Fixed<4>{});
      if (size == 8) return reduce_bucket(members, end, Fixed<8>{});
    }
    reduce_bucket(members, end, size);
  }

  T* data_;
  Stride stride_;
  bool average_;
  bool sorted_;
  std::uintptr_t stream_ = 0;
  std::uintptr_t stream_step_ = 0;
};

}  // namespace seam::detail::host
