// The arithmetic of a reduction, written once so that every back end gives the same bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "kernels/arguments.hpp"
#include "kernels/portable.hpp"

#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__
#error "Seam needs IEEE arithmetic, but a compiler wrapper adds fast maths after Seam's own flags."
#endif

namespace seam::detail {

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

template <class To, class From>
SEAM_INLINE To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(&to, &from, sizeof(To));
  return to;
}

// Variables rather than calls, which device code could not make.
template <class T>
inline constexpr T quiet_nan = std::numeric_limits<T>::quiet_NaN();
template <class T>
inline constexpr T largest_finite = std::numeric_limits<T>::max();
template <class T>
inline constexpr T lowest_finite = std::numeric_limits<T>::lowest();
template <class T>
inline constexpr T infinite = std::numeric_limits<T>::infinity();

template <class T>
SEAM_INLINE bool is_nan(T x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

/// Processors disagree on the sign and payload of a computed NaN, so every one becomes the same.
template <class T>
SEAM_INLINE T canonical(T x) {
  return is_nan(x) ? quiet_nan<T> : x;
}

/// A product that no compiler fuses with a later sum, which would change the last bit on some
/// processors and not on others.
SEAM_INLINE double rounded_product(double a, double b) {
#if defined(__CUDA_ARCH__)
  return __dmul_rn(a, b);
#elif defined(__clang__)
#pragma clang fp contract(off)
  return a * b;
#elif defined(__FP_FAST_FMA)
  return __builtin_fma(a, b, -0.0);
#else
  return a * b;
#endif
}

/// An integer that orders floating-point values as IEEE 754's totalOrder does.
template <class T>
SEAM_INLINE std::make_signed_t<BitsOf<T>> order_key(T x) {
  using Signed = std::make_signed_t<BitsOf<T>>;
  const auto bits = same_bits<Signed>(x);
  return bits < 0 ? bits ^ largest_finite<Signed> : bits;
}

template <Combine how, class T>
SEAM_INLINE T combine(T a, T b) {
  if constexpr (how == Combine::replace) {
    return b;
  } else if constexpr (std::is_integral_v<T>) {
    // Unsigned arithmetic wraps; signed overflow would be undefined.
    if constexpr (how == Combine::sum) return static_cast<T>(BitsOf<T>(a) + BitsOf<T>(b));
    if constexpr (how == Combine::product) return static_cast<T>(BitsOf<T>(a) * BitsOf<T>(b));
    return (b < a) == (how == Combine::min) ? b : a;
  } else if constexpr (how == Combine::sum) {
    return canonical(a + b);
  } else if constexpr (how == Combine::product) {
    return canonical(a * b);
  } else {
    if (is_nan(a) || is_nan(b)) return quiet_nan<T>;
    return (order_key(b) < order_key(a)) == (how == Combine::min) ? b : a;
  }
}

/// `combine`, but a NaN may be any. One that a fold meets stays to its end, so a long fold can make
/// its result `canonical` once, which shortens the chain from each step to the next.
template <Combine how, class T>
SEAM_INLINE T accumulate(T a, T b) {
  if constexpr (how == Combine::sum && std::is_floating_point_v<T>) return a + b;
  return combine<how>(a, b);
}

template <Combine how, class T>
SEAM_INLINE T identity() {
  constexpr bool unbounded = std::is_floating_point_v<T>;
  if constexpr (how == Combine::min) return unbounded ? infinite<T> : largest_finite<T>;
  if constexpr (how == Combine::max) return unbounded ? -infinite<T> : lowest_finite<T>;
  return how == Combine::product ? T{1} : T{0};
}

template <class T, class Count>
SEAM_INLINE T divided(T sum, Count count) {
  if constexpr (std::is_floating_point_v<T>) {
    // Halving is exact either way, and most groups are pairs.
    if (count == 2) return canonical(sum * T{0.5});
    if (count > 2) return canonical(sum / static_cast<T>(count));
  }
  return sum;
}

/// Heapsort into IEEE total order: O(m log m), with no recursion and no extra memory. `values` is
/// anything that can be indexed.
template <class Values>
SEAM_INLINE void sort_in_total_order(Values values, std::size_t count) {
  for (std::size_t unheaped = count / 2, end = count; end > 1;) {
    std::size_t hole = unheaped > 0 ? --unheaped : --end;
    const auto sinking = values[hole];
    if (hole == end) {
      values[end] = values[0];
      hole = 0;
    }
    for (std::size_t child = 2 * hole + 1; child < end; child = 2 * hole + 1) {
      if (child + 1 < end && order_key(values[child]) < order_key(values[child + 1])) ++child;
      if (order_key(values[child]) <= order_key(sinking)) break;
      values[hole] = values[child];
      hole = child;
    }
    values[hole] = sinking;
  }
}

}  // namespace seam::detail
