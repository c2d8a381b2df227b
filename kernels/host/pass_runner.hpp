// The inner loops of plain fold rows.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/host/passes.hpp"
#include "kernels/host/prefetch.hpp"
#include "kernels/host/simd.hpp"

namespace seam::detail::host {

/// What a pass does about a field that is larger than the caches.
enum class Caching {
  plain,
  prefetch,  ///< Asks for the near field a page later, and for the cold points of later stretches.
  bypass     ///< The same, but stretches that are stored whole go past the cache.
};

/// Runs a pass on one array of the fields. `width` is the scalars of a point if they lie end to end
/// in both fields, or 0 if only the call knows the layout.
template <Combine how, class T, int width>
class PassRunner {
 public:
  [[gnu::flatten, gnu::noinline]] static void run(const Pass& pass, const FoldCall& call, int array,
                                                  Caching caching) {
    // A local object stays in registers, whatever is stored to the field.
    PassRunner self(pass, call, array);
    const bool bypasses = caching == Caching::bypass && width > 0 &&
                          self.targets_.address_of(0) % sizeof(Bypassed) == 0;
    for (const Stretch& stretch : pass.stretches) {
      if (caching != Caching::plain) self.prefetch(stretch, !(bypasses && stretch.pulls_all));
      if (!stretch.pulls_all) {
        self.take_steps<Stretch::pull>(stretch);
      } else if (bypasses) {
        self.pull_all_past_cache(stretch);
      } else {
        self.pull_all(stretch);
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
    if (bypasses) finish_stores_past_cache();
    if (call.reducer.average) self.divide(pass.totals);
  }

 private:
  using Vector = Simd<T, (width > 0 ? width : 1)>;

  using Bypassed = std::array<T, 16 / sizeof(T)>;

  struct Side {
    T* data;
    std::size_t stride;

    [[nodiscard]] std::size_t scalars_in(std::size_t points) const {
      return points * (width > 0 ? width : stride);
    }
    [[nodiscard]] std::size_t bytes_in(std::size_t points) const {
      return scalars_in(points) * sizeof(T);
    }
    [[nodiscard]] T* at(std::size_t point) const { return data + scalars_in(point); }
    [[nodiscard]] Side from(Index point) const { return {at(point), stride}; }

    /// A number, because what is prefetched may lie outside the field.
    [[nodiscard]] std::uintptr_t address_of(std::size_t point) const {
      return reinterpret_cast<std::uintptr_t>(data) + bytes_in(point);
    }
  };

  PassRunner(const Pass& pass, const FoldCall& call, int array)
      : sources_{static_cast<T*>(call.from.array[array]), call.from.point_stride},
        targets_{static_cast<T*>(call.to.array[array]), call.to.point_stride},
        vectors_(static_cast<std::size_t>(call.to.inner)),
        average_(call.reducer.average),
        follows_targets_(pass.follows_targets),
        near_(pass.near.data()),
        far_(pass.far.data()),
        cold_(pass.cold.data()) {}

  static void request(std::uintptr_t address, std::size_t bytes) {
    // NOLINTBEGIN(performance-no-int-to-ptr)
    for (std::size_t at = 0; at < bytes; at += cache_line_bytes)
      prefetch_for_load(reinterpret_cast<const void*>(address + at));
    // NOLINTEND(performance-no-int-to-ptr)
    __asm__ volatile("");  // GCC drops a loop that only prefetches.
  }

  /// Hardware prefetchers stop at each page, and cannot foresee the far points.
  void prefetch(const Stretch& stretch, bool near_too) {
    constexpr std::uintptr_t page_bytes = 4096;
    const Side near = follows_targets_ ? targets_ : sources_;
    const Side far = follows_targets_ ? sources_ : targets_;
    if (near_too)
      request(near.address_of(stretch.start) + page_bytes, near.bytes_in(Stretch::points));
    // A block need not start at a line, and may then reach into one more.
    for (const Index* const end = cold_ + stretch.cold_blocks; cold_ != end; ++cold_)
      request(far.address_of(*cold_), far.bytes_in(Pass::block_points) + cache_line_bytes);
  }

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

  template <class Step>
  static void unrolled(std::size_t count, const Step& step) {
    constexpr std::size_t together = 4;
    const std::size_t left = width > 0 ? count % together : count;
    for (std::size_t k = 0; k < count - left; k += together) {
#pragma GCC unroll 4
      for (std::size_t j = 0; j < together; ++j) step(k + j);
    }
    for (std::size_t j = 0; j < left; ++j) step(count - left + j);
  }

  template <Stretch::Kind kind>
  void take_steps(const Stretch& stretch) {
    const std::size_t count = stretch.steps[kind];
    constexpr bool inward = kind == Stretch::pull || kind == Stretch::fold_in;
    const Side here = (inward ? targets_ : sources_).from(stretch.start);
    const Side there = inward ? sources_ : targets_;
    unrolled(count, [&](std::size_t k) {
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

  void pull_all(const Stretch& stretch) {
    const Side here = targets_.from(stretch.start);
    unrolled(Stretch::points, [&](std::size_t k) { copy(sources_.at(far_[k]), here.at(k)); });
    far_ += Stretch::points;
  }

  void pull_all_past_cache(const Stretch& stretch) {
    if constexpr (width > 0) {
      // As many points as a store has scalars fill `width` stores.
      constexpr std::size_t scalars = Bypassed().size();
      T* to = targets_.at(stretch.start);
      unrolled(Stretch::points / scalars, [&](std::size_t) {
#pragma GCC unroll 3
        for (std::size_t first = 0; first < scalars * width; first += scalars, to += scalars) {
          Bypassed values;
#pragma GCC unroll 4
          for (std::size_t k = first; k < first + scalars; ++k)
            values[k - first] = sources_.at(far_[k / width])[k % width];
          store_past_cache(to, values);
        }
        far_ += scalars;
      });
    }
  }

  void push_in_order(const Stretch& stretch) {
    const Side here = sources_.from(stretch.start);
    const Side there = targets_.from(*far_++);
    unrolled(stretch.steps[Stretch::push],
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
  bool follows_targets_;
  const std::uint8_t* near_;
  const Index* far_;
  const Index* cold_;
};

}  // namespace seam::detail::host
