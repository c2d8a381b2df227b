// Random fields, segments and masks on the device, each with a host copy for the oracle.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <vector>

#include "backend/resources.hpp"
#include "base/lists.hpp"
#include "kernels/oracle.hpp"

namespace seam::test::kernels {

/// A test updates `expected` as the kernel should update the device.
class Mirror {
 public:
  Mirror(detail::Device& device, detail::Scalar scalar, std::size_t count, Values kind,
         Random& random);

  [[nodiscard]] std::byte* on_device(std::size_t index) const;
  /// Compares every value, so a stray store to padding fails too.
  [[nodiscard]] testing::AssertionResult is_as_expected() const;

  std::vector<Bits> expected;

 private:
  detail::Device& device_;
  std::size_t scalar_bytes_;
  detail::Buffer buffer_;
};

struct Shape {
  const char* name;
  int arrays = 1;
  int inner = 1;
  std::size_t gap = 0;  ///< Scalars between one point's and the next one's.
  int component_shift = 0;

  [[nodiscard]] int components() const { return arrays * inner; }
};

inline constexpr std::array<Shape, 9> shapes{{
    {"scalar"},
    {"3 interleaved", 1, 3},
    {"3 separate", 3},
    {"complex", 1, 2, 0, 1},
    {"7 interleaved", 1, 7},
    {"scalar with gaps", 1, 1, 2},
    {"10 separate", 10},
    {"3 interleaved with gaps", 1, 3, 1},
    {"2 separate complex", 2, 2, 0, 1},
}};

/// Its arrays have padding on both sides, and no more than a scalar's alignment.
class SampleField : public Mirror {
 public:
  SampleField(detail::Device& device, detail::Scalar scalar, const Shape& shape, std::size_t points,
              Values kind, Random& random);

  Bits& at(std::size_t point, int component);
  /// One for each launch.
  [[nodiscard]] std::vector<detail::FieldPart> parts() const;

 private:
  [[nodiscard]] std::size_t index_of(std::size_t point, int component) const;

  Shape shape_;
  std::size_t points_;
};

/// Segments of equal length, at different bases and offsets.
class SampleSegments : public Mirror {
 public:
  static constexpr std::uint32_t count = 5;

  SampleSegments(detail::Device& device, detail::Scalar scalar, int components, std::size_t words,
                 Values kind, Random& random);

  Bits& at(detail::Location word, int component);
  [[nodiscard]] detail::Place place(std::uint32_t segment) const;
  [[nodiscard]] const detail::Place* places() const { return places_.data<detail::Place>(); }

 private:
  [[nodiscard]] std::size_t base_of(std::uint32_t segment) const;

  std::size_t components_;
  std::size_t words_;
  detail::Buffer places_;
};

enum class Masking { none, shared, per_component };

struct SampleMask {
  SampleMask(detail::Device& device, Masking masking, const Shape& shape, std::size_t points,
             Random& random);

  [[nodiscard]] bool holds(std::size_t point, int component) const;

  detail::Lists<detail::Index> lists;
  detail::Buffer buffer;
  detail::MaskBits bits;
};

/// 0 to `count - 1` in random order.
std::vector<detail::Index> shuffled(std::size_t count, Random& random);

}  // namespace seam::test::kernels
