// A few adjacent scalars in registers, each the running result of its own fold. They give the bits
// of arithmetic.hpp, but make a NaN canonical once, at the end: a sum or product never loses one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "kernels/addressing.hpp"

namespace seam::detail::host {

/// Only floating-point sums are run often enough to be worth code for each width and shape.
template <Combine how, class T>
inline constexpr bool is_tuned = how == Combine::sum && std::is_floating_point_v<T>;

template <class T, int width>
struct Pack;

template <class T>
struct Pack<T, 1> {
  T value;

  static Pack load(const T* from) { return {*from}; }
  void store(T* to) const { *to = value; }

  template <Combine how>
  void fold_in(Pack next) {
    if constexpr (order_matters<how, T>) {
      value = how == Combine::sum ? value + next.value : value * next.value;
    } else {
      value = combine<how>(value, next.value);
    }
  }
  void multiply(T factor) { value *= factor; }
  void divide(T divisor) { value /= divisor; }
  void settle_nans() {
    if (__builtin_expect(is_nan(value), 0)) value = rare_nan();
  }

 private:
  /// A call keeps the test a branch, which costs less than selecting.
  [[gnu::cold, gnu::noinline]] static T rare_nan() { return quiet_nan<T>; }
};

/// The compiler's own vector type: SSE2 on x86-64 and NEON on Arm, which every such machine has.
template <class T>
struct Pack<T, 2> {
  typedef T Vector __attribute__((vector_size(2 * sizeof(T))));
  Vector value;

  static Pack load(const T* from) {
    Pack pack;
    std::memcpy(&pack.value, from, sizeof(Vector));
    return pack;
  }
  void store(T* to) const { std::memcpy(to, &value, sizeof(Vector)); }

  template <Combine how>
    requires is_tuned<how, T>
  void fold_in(Pack next) {
    value += next.value;
  }
  void multiply(T factor) { value *= factor; }
  void divide(T divisor) { value /= divisor; }
  void settle_nans() {
    // NOLINTNEXTLINE(misc-redundant-expression)
    value = value == value ? value : Vector{quiet_nan<T>, quiet_nan<T>};
  }
};

template <class T>
struct Pack<T, 3> {
  Pack<T, 2> head;
  Pack<T, 1> tail;

  static Pack load(const T* from) { return {Pack<T, 2>::load(from), Pack<T, 1>::load(from + 2)}; }
  void store(T* to) const {
    head.store(to);
    tail.store(to + 2);
  }

  template <Combine how>
  void fold_in(Pack next) {
    head.template fold_in<how>(next.head);
    tail.template fold_in<how>(next.tail);
  }
  void multiply(T factor) {
    head.multiply(factor);
    tail.multiply(factor);
  }
  void divide(T divisor) {
    head.divide(divisor);
    tail.divide(divisor);
  }
  void settle_nans() {
    head.settle_nans();
    tail.settle_nans();
  }
};

/// Ends a fold of two or more values. A divisor of 0 or 1 means none.
template <class T, int width>
inline void finish(Pack<T, width>& pack, std::uint64_t divisor) {
  if constexpr (std::is_floating_point_v<T>) {
    if (divisor == 2) {
      pack.multiply(T{0.5});
    } else if (divisor > 2) {
      pack.divide(static_cast<T>(divisor));
    }
    pack.settle_nans();
  }
}

/// Cuts `count` adjacent scalars into packs, and calls `visit(first, width)` with each width as a
/// compile-time constant.
template <int widest, class Visit>
inline void for_each_pack(int count, const Visit& visit, int first = 0) {
  for (; first + widest <= count; first += widest) {
    visit(first, std::integral_constant<int, widest>{});
  }
  if constexpr (widest > 1) for_each_pack<widest - 1>(count, visit, first);
}

}  // namespace seam::detail::host
