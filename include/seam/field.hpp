// Descriptions of the caller's arrays. A field owns nothing and is cheap to copy.
#pragma once

#include <array>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <span>
#include <type_traits>

// What cudaStream_t and hipStream_t point to.
struct CUstream_st;
struct ihipStream_t;

namespace seam {

enum class Type { float32, float64, int32, int64, complex64, complex128 };

/// Min and max propagate NaN and order -0 below +0. Integers wrap. Complex values take `sum`,
/// `average` and `replace`; integers do not take `average`. `replace` is for `Exchange` alone.
enum class Op { sum, product, min, max, average, replace };

namespace detail {

template <class T>
concept Value = std::same_as<T, float> || std::same_as<T, double> ||
                std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>> ||
                (std::signed_integral<T> && (sizeof(T) == 4 || sizeof(T) == 8));

}  // namespace detail

/// A `cudaStream_t` or `hipStream_t`; by default the null stream. The host back end ignores it.
class Stream {
 public:
  constexpr Stream() noexcept = default;
  constexpr Stream(void* native) noexcept : native_(native) {}
  /// Any other pointer is a slip: an array, a mask, or the address of a stream.
  template <class T>
    requires(!std::is_void_v<T> && !std::same_as<T, CUstream_st> && !std::same_as<T, ihipStream_t>)
  Stream(T*) = delete;

  [[nodiscard]] constexpr void* native() const noexcept { return native_; }
  friend constexpr bool operator==(Stream, Stream) noexcept = default;

 private:
  void* native_ = nullptr;
};

template <detail::Value T>
inline constexpr Type type_of = std::same_as<T, float>    ? Type::float32
                                : std::same_as<T, double> ? Type::float64
                                : std::integral<T> ? (sizeof(T) == 4 ? Type::int32 : Type::int64)
                                : sizeof(T) == 8   ? Type::complex64
                                                   : Type::complex128;

constexpr std::size_t size_of(Type type) noexcept {
  if (type == Type::complex128) return 16;
  return type == Type::float32 || type == Type::int32 ? 4 : 8;
}

/// The length of an array given as a bare pointer, which cannot be checked.
inline constexpr std::size_t unknown_length = std::numeric_limits<std::size_t>::max();

enum class Layout {
  interleaved,  ///< Component c of point i is `data[i * stride + c]`.
  strided,      ///< It is `data[c * stride + i]`.
  separate,     ///< It is `arrays[c][i]`.
};

namespace detail {

template <class A>
constexpr auto* data_of(A&& array) noexcept
  requires std::is_pointer_v<std::remove_cvref_t<A>> || requires { std::data(array); }
{
  if constexpr (std::is_pointer_v<std::remove_cvref_t<A>>) {
    return array;
  } else {
    return std::data(array);
  }
}

template <class A>
constexpr std::size_t length_of(const A& array) noexcept {
  if constexpr (std::is_pointer_v<A>) {
    return unknown_length;
  } else {
    return std::size(array);
  }
}

// A temporary container is read-only, since a result stored in it would be lost.
template <class A>
using Usable = std::conditional_t<std::is_lvalue_reference_v<A> ||
                                      std::ranges::enable_borrowed_range<std::remove_cvref_t<A>>,
                                  A, const std::remove_reference_t<A>&>;

template <class A>
using Element = std::remove_pointer_t<decltype(data_of(std::declval<Usable<A>>()))>;

// Kokkos's and Eigen's views have data() and size() too, but may have gaps.
template <class A>
concept HasStrides =
    requires(A array) { array.stride(0); } || requires(A array) { array.innerStride(); };

template <class A>
using VoidOf = std::conditional_t<std::is_const_v<Element<A>>, const void, void>;

/// A pointer to values, or a span or container whose `data()` holds `size()` of them in a row.
template <class A>
concept Array = Value<std::remove_const_t<Element<A>>> && !HasStrides<A>;

/// A container that is gone, with its values, before an operation started on it can finish.
template <class A>
concept Temporary = Array<A> && !std::is_pointer_v<A> && !std::same_as<Usable<A>, A>;

template <class Void>
struct BasicField {
  static constexpr int inline_arrays = 8;

  Type type = Type::float64;
  Layout layout = Layout::interleaved;
  int width = 1;                            ///< Components of a point.
  std::size_t stride = 1;                   ///< In values; see `Layout`.
  std::size_t length = unknown_length;      ///< Values in the array, or in the shortest of several.
  std::array<Void*, inline_arrays> data{};  ///< The array, or a few separate ones.
  const void* pointer_list = nullptr;       ///< If set, `width` pointers that replace `data`.

  constexpr BasicField() noexcept = default;

  template <Array A>
    requires std::convertible_to<Element<A>*, Void*>
  constexpr BasicField(A&& array) noexcept  // NOLINT(bugprone-forwarding-reference-overload)
      : type(type_of<std::remove_const_t<Element<A>>>),
        length(detail::length_of(array)),
        data{detail::data_of(array)} {}

  template <class Mutable>
    requires(std::is_const_v<Void> && std::same_as<Mutable, void>)
  constexpr BasicField(const BasicField<Mutable>& other) noexcept
      : type(other.type),
        layout(other.layout),
        width(other.width),
        stride(other.stride),
        length(other.length),
        pointer_list(other.pointer_list) {
    for (std::size_t k = 0; k < data.size(); ++k) data[k] = other.data[k];
  }
};

}  // namespace detail

/// An array converts to a field of one component, and the functions below make the others. An array
/// is a pointer, a span or a contiguous container. `type`, `layout`, `width`, `stride` and `length`
/// may be read; the other members are Seam's own.
using Field = detail::BasicField<void>;
using ConstField = detail::BasicField<const void>;

/// `width` components stored point by point: x0 y0 z0 x1 y1 z1 ...
template <detail::Array A>
constexpr auto interleaved(A&& array, int width) noexcept {
  detail::BasicField<detail::VoidOf<A>> field(array);
  field.width = width;
  field.stride = static_cast<std::size_t>(width);
  return field;
}

/// `width` components that begin `stride` values apart. The padding between them is untouched.
template <detail::Array A>
constexpr auto strided(A&& array, int width, std::size_t stride) noexcept {
  detail::BasicField<detail::VoidOf<A>> field(array);
  field.layout = Layout::strided;
  field.width = width;
  field.stride = stride;
  return field;
}

/// Up to eight components, each in its own array: `separate(u, v, w)`.
template <detail::Array A, detail::Array... More>
  requires(std::same_as<detail::Element<A>, detail::Element<More>> && ...)
constexpr auto separate(A&& first, More&&... more) noexcept {
  static_assert(sizeof...(More) < Field::inline_arrays, "pass a list of pointers instead");
  detail::BasicField<detail::VoidOf<A>> field(first);
  field.layout = Layout::separate;
  field.width = 1 + sizeof...(More);
  field.data = {detail::data_of(first), detail::data_of(more)...};
  const std::size_t lengths[] = {field.length, detail::length_of(more)...};
  for (const std::size_t length : lengths) {
    if (length < field.length) field.length = length;
  }
  return field;
}

/// Any number of components, from a list of pointers in host memory. The list is read during the
/// call that takes the field, and not kept.
template <class T>
  requires detail::Value<std::remove_const_t<T>>
constexpr auto separate(T* const* pointers, int width,
                        std::size_t length = unknown_length) noexcept {
  detail::BasicField<detail::VoidOf<T*>> field;
  field.type = type_of<std::remove_const_t<T>>;
  field.layout = Layout::separate;
  field.width = width;
  field.length = length;
  field.pointer_list = pointers;
  return field;
}

}  // namespace seam
