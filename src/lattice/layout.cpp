#include "lattice/layout.hpp"

#include <cstring>
#include <functional>

namespace seam::detail::qcd {

using lattice::Parity;

void check_precision(Precision precision) {
  if (precision < Precision::float64 || precision > Precision::fixed8) {
    fail(ErrorCode::invalid_argument, "there is no precision ", static_cast<int>(precision));
  }
}

const char* precision_name(Precision precision) {
  constexpr const char* names[] = {"float64", "float32", "fixed16", "fixed8"};
  return names[static_cast<int>(precision)];
}

Copies copies_of(const SpinorFormat& format) {
  return {format.parity == Parity::odd ? 1 : 0, format.parity == Parity::both ? 2 : 1,
          format.slices, format.five_d_parity};
}

SpinorView lay_out(std::byte* data, const Copies& copies, int stride, int reals,
                   Precision precision) {
  const int site_bytes = reals * element_bytes(precision) + (is_fixed(precision) ? 4 : 0);
  SpinorView view{{}, times(stride, site_bytes), stride, reals, precision, copies.five_d_parity};
  for (int half = 0; data != nullptr && half < copies.parities; ++half) {
    view.data[copies.first_parity + half] = data + times(half, copies.slices) * view.slice_bytes;
  }
  return view;
}

std::array<std::span<std::byte>, 2> halves(const Spinor& field) {
  const std::size_t bytes =
      field.view().slice_bytes * static_cast<std::size_t>(field.format().slices);
  const auto half = [&](std::byte* data) { return std::span(data, data != nullptr ? bytes : 0); };
  return {half(field.view().data[0]), half(field.view().data[1])};
}

bool overlap(std::span<const std::byte> one, std::span<const std::byte> other) {
  const std::less<> before;
  return before(one.data(), other.data() + other.size()) &&
         before(other.data(), one.data() + one.size());
}

bool overlap(const Spinor& a, int a_half, const Spinor& b, int b_half) {
  return overlap(halves(a)[static_cast<std::size_t>(a_half)],
                 halves(b)[static_cast<std::size_t>(b_half)]);
}

bool is_ordinary_memory(const Device& device, const void* data, const char* name) {
  if (data == nullptr) fail(ErrorCode::invalid_argument, name, " is null");
  const Residence residence = device.locate(data);
  if (residence == Residence::foreign) {
    fail(ErrorCode::invalid_argument, name, " is in memory that the lattice's device cannot reach");
  }
  // Kokkos cannot tell where a pointer leads, but copies from anywhere.
  const bool unknown = device.backend() == Backend::kokkos && !device.uses_host_memory();
  return residence == Residence::host || unknown;
}

ReachableArray::ReachableArray(Device& device, const ConstField& field, int number,
                               std::size_t reals)
    : device_(device), is_double_(field.type == Type::float64 || field.type == Type::complex128) {
  if (field.type == Type::int32 || field.type == Type::int64) {
    fail(ErrorCode::invalid_argument, "a lattice array holds floating-point numbers, not integers");
  }
  const std::size_t bytes = reals * (is_double_ ? sizeof(double) : sizeof(float));
  if (field.layout == Layout::interleaved &&
      (field.width < 1 || field.stride != static_cast<std::size_t>(field.width))) {
    fail(ErrorCode::invalid_argument, "a lattice array has no gaps, but this one has width ",
         field.width, " and stride ", field.stride);
  }
  // A longer array is in the order of some other field, whose numbers lie elsewhere.
  if (field.length != unknown_length && field.length != bytes / size_of(field.type)) {
    fail(ErrorCode::invalid_argument, "the array has ", field.length,
         " values, but this rank's sites have ", bytes / size_of(field.type));
  }
  const void* pointers = field.pointer_list != nullptr ? field.pointer_list : field.data.data();
  std::memcpy(&extent_.data, static_cast<const void* const*>(pointers) + number, sizeof(void*));
  extent_.bytes = bytes;
  on_host_ = is_ordinary_memory(device, extent_.data, "the array");
  if (on_host_ && !device.reaches_host_memory()) mirror_.reserve(device, bytes);
}

PlainArray ReachableArray::plain() const {
  return {mirror_.data() != nullptr ? mirror_.data() : extent_.data, is_double_};
}

void ReachableArray::upload(Stream stream) const {
  if (mirror_.data() != nullptr) mirror_.copy(device_, {&extent_, 1}, true, stream);
}

void ReachableArray::finish(bool written, Stream stream) const {
  if (!on_host_) return;
  if (written && mirror_.data() != nullptr)
    return mirror_.copy(device_, {&extent_, 1}, false, stream);
  device_.synchronize(stream);
}

void convert_array(const LatticeState& state, Convert kernel, const ConstField& array,
                   bool odd_first, Stream stream) {
  if (array.layout != Layout::interleaved) {
    fail(ErrorCode::invalid_argument, "a spinor's numbers must be in one plain array");
  }
  const int reals = kernel.from.reals + kernel.to.reals;
  Box padded = kernel.box;
  for (int mu = 0; mu < 4; ++mu) padded.extents[mu] += 2 * kernel.padding[mu];
  const int spare_sites = padded.half_volume() - kernel.box.half_volume();
  const std::size_t slice_reals = times(kernel.site_count + spare_sites, reals);
  const ReachableArray reachable(state.device(), array, 0,
                                 slice_reals * static_cast<std::size_t>(kernel.copies.count()));
  kernel.plain = reachable.plain();
  kernel.plain.site_stride = static_cast<std::size_t>(reals);
  kernel.plain.slice_stride = slice_reals;
  if (kernel.copies.parities == 2) {
    kernel.plain.half_offset[odd_first ? 0 : 1] =
        slice_reals * static_cast<std::size_t>(kernel.copies.slices);
  }
  const bool stores = kernel.to.reals == 0;
  if (!stores || spare_sites > 0) reachable.upload(stream);  // The padding must come back.
  state.launch(kernel, stream);
  reachable.finish(stores, stream);
}

}  // namespace seam::detail::qcd
