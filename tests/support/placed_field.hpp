// Test values of any type, laid out in any way between guard bytes.
#pragma once

#include <cstdint>
#include <cstring>
#include <seam/field.hpp>
#include <vector>

#include "support/rig.hpp"

namespace seam::test {

/// The bits of each real number of a field, point by point. A complex value is two of them.
using Bits = std::vector<std::uint64_t>;

enum class Arrangement { interleaved, padded, strided, separate };

struct Shape {
  Type type = Type::float64;
  int width = 1;

  [[nodiscard]] std::size_t parts() const { return type >= Type::complex64 ? 2 : 1; }
  [[nodiscard]] std::size_t scalar_bytes() const { return size_of(type) / parts(); }
  [[nodiscard]] std::size_t scalars() const { return parts() * static_cast<std::size_t>(width); }
};

class PlacedField {
 public:
  PlacedField(const Rig& rig, Shape shape, Arrangement arrangement, const Bits& values,
              bool on_host = false)
      : shape_(shape),
        arrangement_(arrangement),
        width_(static_cast<std::size_t>(shape.width)),
        points_(values.size() / shape.scalars()),
        on_host_(on_host),
        host_(image_of(values)),
        device_(rig, host_) {}

  [[nodiscard]] Field field() {
    unsigned char* const data = on_host_ ? host_.data() : device_.data();
    Field field;
    field.type = shape_.type;
    field.width = shape_.width;
    field.data[0] = data + offset(0, 0);
    if (arrangement_ == Arrangement::separate) {
      arrays_.clear();
      for (std::size_t c = 0; c < width_; ++c) arrays_.push_back(data + offset(0, c));
      field.layout = Layout::separate;
      field.pointer_list = arrays_.data();
    } else {
      const bool strided = arrangement_ == Arrangement::strided;
      field.layout = strided ? Layout::strided : Layout::interleaved;
      field.stride =
          (offset(strided ? 0 : 1, strided ? 1 : 0) - offset(0, 0)) / size_of(shape_.type);
    }
    return field;
  }

  /// Compares the values, and every byte around them.
  [[nodiscard]] testing::AssertionResult holds(const Bits& expected) const {
    const std::vector<unsigned char> image = on_host_ ? host_ : device_.read();
    if (image == image_of(expected)) return testing::AssertionSuccess();
    for (std::size_t k = 0; k < expected.size(); ++k) {
      std::uint64_t found = 0;
      std::memcpy(&found, &image[scalar_offset(k)], shape_.scalar_bytes());
      if (found == expected[k]) continue;
      return testing::AssertionFailure()
             << "point " << k / shape_.scalars() << ", scalar " << k % shape_.scalars()
             << " has the bits " << found << ", not " << expected[k];
    }
    return testing::AssertionFailure() << "the padding was overwritten";
  }

 private:
  static constexpr std::size_t gap = 3;

  [[nodiscard]] std::size_t offset(std::size_t point, std::size_t component) const {
    std::size_t value = point * width_ + component;
    if (arrangement_ == Arrangement::padded) value = point * (width_ + gap) + component;
    if (arrangement_ == Arrangement::strided) value = component * (points_ + gap) + point;
    if (arrangement_ == Arrangement::separate) {
      value = (width_ - 1 - component) * (points_ + gap) + point;
    }
    return (gap + value) * size_of(shape_.type);
  }

  [[nodiscard]] std::size_t scalar_offset(std::size_t k) const {
    const std::size_t scalar = k % shape_.scalars();
    return offset(k / shape_.scalars(), scalar / shape_.parts()) +
           scalar % shape_.parts() * shape_.scalar_bytes();
  }

  [[nodiscard]] std::vector<unsigned char> image_of(const Bits& values) const {
    std::vector<unsigned char> image((points_ + 2 * gap) * (width_ + gap) * size_of(shape_.type),
                                     0x5a);
    for (std::size_t k = 0; k < values.size(); ++k) {
      std::memcpy(&image[scalar_offset(k)], &values[k], shape_.scalar_bytes());
    }
    return image;
  }

  Shape shape_;
  Arrangement arrangement_;
  std::size_t width_;
  std::size_t points_;
  bool on_host_;
  std::vector<unsigned char> host_;
  DeviceVector<unsigned char> device_;
  std::vector<void*> arrays_;
};

}  // namespace seam::test
