#include "support/reference_fold.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <compare>
#include <limits>
#include <random>
#include <type_traits>

namespace seam::test {
namespace {

template <class T>
using Unsigned = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

template <class T>
T from_bits(std::uint64_t bits) {
  return std::bit_cast<T>(static_cast<Unsigned<T>>(bits));
}

template <class Visit>
auto with_scalar(Type type, Visit&& visit) {
  if (type == Type::int32) return visit(std::int32_t{});
  if (type == Type::int64) return visit(std::int64_t{});
  return type == Type::float32 || type == Type::complex64 ? visit(float{}) : visit(double{});
}

template <class T>
T plain_nan(T x) {
  return std::isnan(x) ? std::numeric_limits<T>::quiet_NaN() : x;
}

template <class T>
T apply_op(Op op, T a, T b) {
  if (op == Op::replace) return b;
  if constexpr (std::is_integral_v<T>) {
    T wrapped = 0;
    if (op == Op::sum) return __builtin_add_overflow(a, b, &wrapped), wrapped;
    if (op == Op::product) return __builtin_mul_overflow(a, b, &wrapped), wrapped;
  } else {
    if (op == Op::sum || op == Op::average) return plain_nan(a + b);
    if (op == Op::product) return plain_nan(a * b);
    if (std::isnan(a) || std::isnan(b)) return std::numeric_limits<T>::quiet_NaN();
    if (a == b) return std::signbit(a) == (op == Op::min) ? a : b;
  }
  return op == Op::min ? std::min(a, b) : std::max(a, b);
}

template <class T>
T fold_left(Op op, const std::vector<T>& values) {
  using Limits = std::numeric_limits<T>;
  if (values.empty()) {
    if (op == Op::min) return Limits::has_infinity ? Limits::infinity() : Limits::max();
    if (op == Op::max) return Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
    return op == Op::product ? T{1} : T{0};
  }
  T result = values.front();
  for (std::size_t k = 1; k < values.size(); ++k) result = apply_op(op, result, values[k]);
  return result;
}

}  // namespace

std::uint64_t reference_fold(Type type, Op op, Reduction reduction,
                             const std::vector<Bits>& by_rank) {
  return with_scalar(type, [&]<class T>(T) -> std::uint64_t {
    std::vector<T> all;
    std::vector<T> partial_results;
    for (const Bits& given : by_rank) {
      std::vector<T> values(given.size());
      std::transform(given.begin(), given.end(), values.begin(), from_bits<T>);
      if (!values.empty()) partial_results.push_back(fold_left(op, values));
      all.insert(all.end(), values.begin(), values.end());
    }
    const bool sorted = reduction == Reduction::reproducible && op != Op::replace;
    if (sorted)
      std::sort(all.begin(), all.end(), [](T a, T b) { return std::strong_order(a, b) < 0; });
    T result = fold_left(op, sorted ? all : partial_results);
    if constexpr (std::is_floating_point_v<T>) {
      if (op == Op::average && all.size() > 1)
        result = plain_nan(result / static_cast<T>(all.size()));
    }
    return std::bit_cast<Unsigned<T>>(result);
  });
}

Bits random_values(Type type, std::size_t count, std::uint64_t seed, bool exact) {
  std::mt19937_64 random(seed);
  return with_scalar(type, [&]<class T>(T) {
    Bits values(count);
    for (std::uint64_t& bits : values) {
      T value = from_bits<T>(random());
      if constexpr (std::is_floating_point_v<T>) {
        using Limits = std::numeric_limits<T>;
        const T special[] = {Limits::quiet_NaN(), Limits::infinity(), 0, 0, 0,
                             Limits::denorm_min()};
        const T sign = random() % 2 == 0 ? 1 : -1;
        const T fraction = static_cast<T>(random() >> 11) / static_cast<T>(1ULL << 53);
        value = std::ldexp(1 + fraction, static_cast<int>(random() % 41) - 20);
        if (random() % 40 == 0) value = special[random() % std::size(special)];
        if (exact) value = std::ldexp(T{1}, static_cast<int>(random() % 3) - 1);
        value = std::copysign(value, sign);
      }
      bits = std::bit_cast<Unsigned<T>>(value);
    }
    return values;
  });
}

}  // namespace seam::test
