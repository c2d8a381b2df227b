// Views as fields. Include <seam/kokkos.hpp> rather than this file.
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <complex>
#include <seam/error.hpp>
#include <seam/field.hpp>
#include <seam/options.hpp>
#include <string>
#include <type_traits>

namespace seam::detail {

template <class T>
struct StandardValue {
  using type = T;
};
template <class T>
struct StandardValue<Kokkos::complex<T>> {
  using type = std::complex<T>;
};

template <class View>
using ValueOfView = typename StandardValue<typename View::non_const_value_type>::type;

/// `u(point)` or `u(point, component)`, of one of Seam's types or Kokkos::complex.
template <class View>
concept FieldView = Kokkos::is_view<View>::value && Value<ValueOfView<View>> &&
                    (View::traits::rank == 1 || View::traits::rank == 2);

/// A View in memory that kernels of `Space` can reach.
template <class View, class Space>
concept ReadableIn =
    FieldView<View> &&
    (Kokkos::SpaceAccessibility<Space, typename View::memory_space>::accessible != 0);

template <class View, class Space>
concept WritableIn = ReadableIn<View, Space> && !std::is_const_v<typename View::value_type>;

}  // namespace seam::detail

namespace seam::kokkos {

/// Describes a View, padded or a subview, without copying it. In a View of rank 2, either the
/// points or the components must be adjacent.
template <detail::FieldView View>
auto field(const View& view) {
  std::conditional_t<std::is_const_v<typename View::value_type>, ConstField, Field> result;
  result.type = type_of<detail::ValueOfView<View>>;
  result.data[0] = view.data();

  const std::size_t points = view.extent(0);
  const std::size_t point_stride = view.stride(0);
  std::size_t width = 1;
  std::size_t component_stride = 1;
  if constexpr (View::traits::rank == 2) {
    width = view.extent(1);
    component_stride = view.stride(1);
  }
  if (width < 1 || width > limits::components) {
    throw Error(width < 1 ? ErrorCode::invalid_argument : ErrorCode::limit_exceeded,
                "the View '" + view.label() + "' has " + std::to_string(width) +
                    " components; its first index is the point and its second the component");
  }
  result.width = static_cast<int>(width);

  if (points == 0) {
    result.stride = width;
  } else if (width == 1 || component_stride == 1) {
    result.stride = std::max(point_stride, width);
  } else if (points == 1 || point_stride == 1) {
    result.layout = Layout::strided;
    result.stride = component_stride;
  } else {
    throw Error(ErrorCode::invalid_argument,
                "in the View '" + view.label() + "' neither points nor components are adjacent");
  }
  // Up to the last entry and no further, so that padding cannot pass for points.
  result.length =
      points == 0 ? 0 : (points - 1) * point_stride + (width - 1) * component_stride + 1;
  return result;
}

}  // namespace seam::kokkos
