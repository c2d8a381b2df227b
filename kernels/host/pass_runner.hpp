// The inner loops of plain fold rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "kernels/host/passes.hpp"
#include "kernels/host/prefetch.hpp"
#include "kernels/host/simd.hpp"

namespace seam::detail::host {

/// Runs a pass on one array of the fields. `width` is the scalars of a point if they lie end to end
/// in both fields, or 0 if only the call knows the layout.
///
/// With `prefetches`, the steps also ask for the near field a page later, piece by piece, and for
/// the far points of later steps. Hardware prefetchers stop at each page.
template <Combine how, class T, int width, bool prefetches>
class PassRunner {
 public:
  /// With `streams`, stretches that are stored whole go past the cache.
  [[gnu::flatten, gnu::noinline]] static void run(const Pass& pass, const FoldCall& call, int array,
                                                  bool streams) {
    // A local object stays in registers, whatever is stored to the field.
    PassRunner self(pass, call, array);
    for (const Stretch& stretch : pass.stretches) {
      if constexpr (prefetches) self.aim_stream(stretch);
      if (!stretch.pulls_all) {
        self.take_steps<Stretch::pull>(stretch);
      } else if (prefetches && width > 0 && streams) {
        self.pull_all<true>(stretch);
      } else {
        self.pull_all<false>(stretch);
      }
      if (stretch.pushes_in_order) {
        self.push_in_order(stretch);
      } else {
        self.take_steps<Stretch::push>(stretch);
      }
      self.take_steps<Stretch::fold_in>(stretch);
      self.take_steps<Stretch::fold_out>(stretch);
      for (Index k = 0; k < stretch.steps[Stretch::whole]; ++k) self.fold_whole();
    }
    if (streams) finish_stores_past_cache();
    if (call.reducer.average) self.divide(pass.totals);
  }

 private:
  using Vector = Simd<T, (width > 0 ? width : 1)>;

  struct Side {
    T* data;
    std::size_t stride;

    [[nodiscard]] std::size_t scalars_in(std::size_t points) const {
      return points * (width > 0 ? width : stride);
    }
    [[nodiscard]] T* at(std::size_t point) const { return data + scalars_in(point); }
    [[nodiscard]] Side from(Index point) const { return {at(point), stride}; }

    /// A number, because what is prefetched may lie outside the field.
    [[nodiscard]] std::uintptr_t address_of(std::size_t point) const {
      return reinterpret_cast<std::uintptr_t>(data) + scalars_in(point) * sizeof(T);
    }
  };

  static constexpr std::uintptr_t page_bytes = 4096;

  /// Asks for `lines` for each scalar of a point, or with 0 for the point alone.
  template <int lines>
  static void request(std::uintptr_t address) {
    // NOLINTBEGIN(performance-no-int-to-ptr)
    if constexpr (lines == 0) prefetch_for_load(reinterpret_cast<const void*>(address));
    for (int k = 0; k < lines * (width > 0 ? width : 2); ++k, address += cache_line_bytes)
      prefetch_for_later(reinterpret_cast<const void*>(address));
    // NOLINTEND(performance-no-int-to-ptr)
    __asm__ volatile("");  // GCC drops the call of a function that only prefetches.
  }

  void aim_stream(const Stretch& stretch) {
    const Side& near = stretch.steps[Stretch::pull] > 0 ? targets_ : sources_;
    const auto steps = std::accumulate(stretch.steps.begin(), stretch.steps.end(), Index{0});
    stream_ = near.address_of(stretch.start) + page_bytes;
    stream_step_ = near.scalars_in(Stretch::points) * sizeof(T) / steps;
  }

  template <int lines>
  void advance_stream(std::size_t steps) {
    request<lines>(stream_);
    stream_ += steps * stream_step_;
  }

  PassRunner(const Pass& pass, const FoldCall& call, int array)
      : sources_{static_cast<T*>(call.from.array[array]), call.from.point_stride},
        targets_{static_cast<T*>(call.to.array[array]), call.to.point_stride},
        vectors_(static_cast<std::size_t>(call.to.inner)),
        average_(call.reducer.average),
        near_(pass.near.data()),
        far_(pass.far.data()) {}

  [[nodiscard]] std::size_t vectors() const { return width > 0 ? 1 : vectors_; }

  void copy(const T* source, T* target) const {
    for (std::size_t k = 0; k < vectors(); ++k) Vector::load(source + k).store(target + k);
  }

  void fold(const T* source, T* target) const {
    for (std::size_t k = 0; k < vectors(); ++k) {
      Vector result[] = {Vector::load(target + k)};
      result[0].template fold_in<how>(Vector::load(source + k));
      finish(result, 0);
      result[0].store(target + k);
    }
  }

  /// Calls `step(k)` up to `count`, and `prefetch(k)` before every `together` of them.
  template <int together, class Prefetch, class Step>
  static void unrolled(std::size_t count, const Prefetch& prefetch, const Step& step) {
    std::size_t k = 0;
    for (; (width > 0 || prefetches) && k + together <= count; k += together) {
      if constexpr (prefetches) prefetch(k);
#pragma GCC unroll 8
      for (std::size_t j = 0; j < together; ++j) step(k + j);
    }
    for (std::size_t left = count - k; left > 0; --left) step(count - left);
  }

  template <Stretch::Kind kind>
  void take_steps(const Stretch& stretch) {
    const std::size_t count = stretch.steps[kind];
    if (count == 0) return;
    constexpr bool inward = kind == Stretch::pull || kind == Stretch::fold_in;
    const Side here = (inward ? targets_ : sources_).from(stretch.start);
    const Side there = inward ? sources_ : targets_;
    const auto prefetch = [&](std::size_t k) {
      advance_stream<3>(4);
      for (std::size_t j = 0; j < 4; ++j)
        request<0>(there.address_of(far_[k + j + Pass::steps_ahead]));
    };
    unrolled<4>(count, prefetch, [&](std::size_t k) {
      T* const near = here.at(near_[k]);
      T* const far = there.at(far_[k]);
      if constexpr (kind == Stretch::pull || kind == Stretch::push) {
        copy(inward ? far : near, inward ? near : far);
      } else {
        fold(inward ? far : near, inward ? near : far);
      }
    });
    near_ += count;
    far_ += count;
  }

  template <bool streams>
  void pull_all(const Stretch& stretch) {
    const Side here = targets_.from(stretch.start);
    // Most far points of a scatter advance with the near ones.
    const auto prefetch = [&](std::size_t k) {
      if (!streams) advance_stream<1>(8);
      request<1>(sources_.address_of(far_[k + 4]) + page_bytes);
      request<0>(sources_.address_of(far_[k + Pass::steps_ahead]));
    };
    unrolled<8>(Stretch::points, prefetch, [&](std::size_t k) {
      const T* const source = sources_.at(far_[k]);
      if constexpr (streams) {
        for (int j = 0; j < width; ++j) store_past_cache(here.at(k) + j, source[j]);
      } else {
        copy(source, here.at(k));
      }
    });
    far_ += Stretch::points;
  }

  void push_in_order(const Stretch& stretch) {
    const Side here = sources_.from(stretch.start);
    const Side there = targets_.from(*far_++);
    const auto prefetch = [&](std::size_t k) {
      advance_stream<1>(8);
      request<1>(there.address_of(k) + page_bytes);
    };
    unrolled<8>(stretch.steps[Stretch::push], prefetch,
                [&](std::size_t k) { copy(here.at(near_[k]), there.at(k)); });
    near_ += stretch.steps[Stretch::push];
  }

  void fold_whole() {
    const std::size_t count = far_[0];
    const Index* const sources = far_ + 2;
    const Index* const targets = sources + count;
    far_ = targets + far_[1];
    for (std::size_t k = 0; k < vectors(); ++k) {
      T none[width > 0 ? width : 1];
      for (T& scalar : none) scalar = identity<how, T>();
      Vector result[] = {Vector::load(count > 0 ? sources_.at(sources[0]) + k : none)};
      for (std::size_t j = 1; j < count; ++j)
        result[0].template fold_in<how>(Vector::load(sources_.at(sources[j]) + k));
      finish(result, average_ ? count : 0);
      for (const Index* at = targets; at != far_; ++at) result[0].store(targets_.at(*at) + k);
    }
  }

  void divide(const std::vector<Total>& totals) const {
    for (const Total total : totals) {
      for (std::size_t k = 0; k < vectors(); ++k) {
        Vector result[] = {Vector::load(targets_.at(total.target) + k)};
        finish(result, total.sources);
        result[0].store(targets_.at(total.target) + k);
      }
    }
  }

  Side sources_;
  Side targets_;
  std::size_t vectors_;
  bool average_;
  const std::uint8_t* near_;
  const Index* far_;
  std::uintptr_t stream_ = 0;
  std::uintptr_t stream_step_ = 0;
};

}  // namespace seam::detail::host
