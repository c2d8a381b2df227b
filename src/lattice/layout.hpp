// Where the numbers of fields, ghost zones and applications' arrays lie.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "lattice/state.hpp"
#include "runtime/mirror.hpp"

namespace seam::detail::qcd {

void check_precision(Precision precision);
const char* precision_name(Precision precision);

Copies copies_of(const SpinorFormat& format);

/// Blocks of `stride` sites, end to end from `data`: [parity][slice].
SpinorView lay_out(std::byte* data, const Copies& copies, int stride, int reals,
                   Precision precision);

/// The memory of a field's even and odd halves. Empty for one that it lacks.
std::array<std::span<std::byte>, 2> halves(const Spinor& field);

bool overlap(std::span<const std::byte> one, std::span<const std::byte> other);

/// Whether two halves share memory.
bool overlap(const Spinor& a, int a_half, const Spinor& b, int b_half);

/// Whether the caller's memory is, or may be, pageable host memory, with which a call is done on
/// return. Refuses null, and memory out of the device's reach.
bool is_ordinary_memory(const Device& device, const void* data, const char* name);

/// One of an application's arrays, where a kernel can reach it. Host memory may need a buffer.
class ReachableArray {
 public:
  /// Checks that array `number` of `field` holds `reals` floating-point numbers.
  ReachableArray(Device& device, const ConstField& field, int number, std::size_t reals);

  /// With no strides set.
  [[nodiscard]] PlainArray plain() const;

  /// Before a kernel that reads the array.
  void upload(Stream stream) const;
  /// After a kernel that has read it, or written it.
  void finish(bool written, Stream stream) const;

 private:
  Device& device_;
  Extent extent_{};
  bool is_double_ = false;
  bool on_host_ = false;
  Mirror mirror_;  // Empty if kernels reach the array itself.
};

/// Runs `kernel` between a whole array and the one field that it names, as `from` or as `to`.
void convert_array(const LatticeState& state, Convert kernel, const ConstField& array,
                   bool odd_first, Stream stream);

}  // namespace seam::detail::qcd
