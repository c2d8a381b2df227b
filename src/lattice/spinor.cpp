// Making spinor fields and views of them.
#include <cstdint>
#include <limits>

#include "lattice/basis.hpp"
#include "lattice/grid.hpp"
#include "lattice/layout.hpp"
#include "lattice/pool.hpp"
#include "lattice/state.hpp"

namespace seam::lattice {

using namespace detail;
using namespace detail::qcd;

namespace {

struct OwnedMemory {
  std::shared_ptr<Device> device;
  Buffer buffer;
};

void check_format(const SpinorFormat& format) {
  if (format.spins < 1 || format.colours < 1 || format.slices < 1 || format.pad < 0) {
    fail(ErrorCode::invalid_argument, "a spinor cannot have ", format.spins, " spins, ",
         format.colours, " colours, ", format.slices, " slices and a pad of ", format.pad);
  }
  if (times(format.spins, format.colours) > limits::components ||
      format.slices > limits::components || format.pad > 1 << 24) {
    fail(ErrorCode::limit_exceeded, "a spinor can have at most ", limits::components,
         " complex numbers a site, as many slices, and a pad of 2^24");
  }
  check_precision(format.precision);
  if (format.parity < Parity::even || format.parity > Parity::both) {
    fail(ErrorCode::invalid_argument, "there is no parity ", static_cast<int>(format.parity));
  }
  check_basis(format.basis);
}

SpinorView lay_out_field(std::byte* data, const Lattice& lattice, const SpinorFormat& format) {
  // A whole number of warps, so that every row of chunks starts on a cache line.
  const int stride = (lattice.box().half_volume() + format.pad + 31) / 32 * 32;
  return lay_out(data, copies_of(format), stride, 2 * format.spins * format.colours,
                 format.precision);
}

FieldPool& pool_of(LatticeState& state) {
  if (!state.pool) state.pool = std::make_shared<FieldPool>(state.context.device);
  return *state.pool;
}

}  // namespace

std::size_t Spinor::bytes(const Lattice& lattice, const SpinorFormat& format) {
  check_format(format);
  const std::size_t slice_bytes = lay_out_field(nullptr, lattice, format).slice_bytes;
  const auto copies = static_cast<std::size_t>(copies_of(format).count());
  if (slice_bytes > std::numeric_limits<std::size_t>::max() / 2 / copies) {
    fail(ErrorCode::limit_exceeded, "the spinor field is larger than any memory");
  }
  return slice_bytes * copies;
}

Spinor::Spinor(Storage memory, Lattice lattice, const SpinorFormat& format)
    : lattice_(std::move(lattice)), format_(format), memory_(memory) {}

Spinor::Spinor(const Lattice& lattice, const SpinorFormat& format, Placement placement)
    : Spinor(placement == Placement::mapped ? Storage::mapped : Storage::device, lattice, format) {
  LatticeState& state = state_of(lattice);
  state.local_call("seam::lattice::Spinor", [&] {
    auto memory = std::make_shared<OwnedMemory>();
    memory->device = state.context.device;
    memory->buffer = pool_of(state).allocate(
        bytes(lattice, format), placement == Placement::mapped ? Memory::pinned : Memory::device);
    const OwnedStream stream(state.device());
    state.device().fill(memory->buffer.data(), 0, memory->buffer.bytes(), stream);
    state.device().synchronize(stream);
    view_ = lay_out_field(memory->buffer.data(), lattice, format);
    storage_ = std::move(memory);
  });
}

Spinor::Spinor(const Lattice& lattice, const SpinorFormat& format, void* data, std::size_t bytes)
    : Spinor(Storage::borrowed, lattice, format) {
  const LatticeState& state = state_of(lattice);
  state.local_call("seam::lattice::Spinor", [&] {
    const std::size_t needed = Spinor::bytes(lattice, format);
    if (bytes < needed) {
      fail(ErrorCode::invalid_argument, "the spinor needs ", needed, " bytes, but was given ",
           bytes);
    }
    if (data == nullptr || reinterpret_cast<std::uintptr_t>(data) % 16 != 0) {
      fail(ErrorCode::invalid_argument,
           "a spinor's memory must be aligned to 16 bytes, and not null");
    }
    if (state.device().locate(data) != Residence::device) {
      fail(ErrorCode::invalid_argument, "a spinor's memory must belong to the lattice's device");
    }
    view_ = lay_out_field(static_cast<std::byte*>(data), lattice, format);
  });
}

Spinor Spinor::uninitialised(const Lattice& lattice, const SpinorFormat& format, Stream stream) {
  LatticeState& state = state_of(lattice);
  return state.local_call("seam::lattice::uninitialised", [&] {
    state.refuse_while_capturing(stream, "the making of a field; make it before the capture");
    Spinor field(Storage::pooled, lattice, format);
    std::shared_ptr<std::byte> memory = pool_of(state).lend(bytes(lattice, format), stream);
    field.view_ = lay_out_field(memory.get(), lattice, format);
    field.storage_ = std::move(memory);
    return field;
  });
}

void trim_pool(const Lattice& lattice) {
  LatticeState& state = state_of(lattice);
  state.local_call("seam::lattice::trim_pool", [&] { pool_of(state).trim(); });
}

Spinor Spinor::even() const {
  if (format_.parity == Parity::odd)
    fail(ErrorCode::invalid_argument, "the field has no even half");
  Spinor half = *this;
  half.format_.parity = Parity::even;
  half.view_.data[1] = nullptr;
  return half;
}

Spinor Spinor::odd() const {
  if (format_.parity == Parity::even)
    fail(ErrorCode::invalid_argument, "the field has no odd half");
  Spinor half = *this;
  half.format_.parity = Parity::odd;
  half.view_.data[0] = nullptr;
  return half;
}

Spinor Spinor::component(int first, int count) const {
  if (first < 0 || count < 1 || count > format_.slices - first) {
    fail(ErrorCode::invalid_argument, "cannot view ", count, " slices from slice ", first,
         " of a field that has ", format_.slices);
  }
  Spinor part = *this;
  part.format_.slices = count;
  for (std::byte*& data : part.view_.data) {
    if (data != nullptr) data += static_cast<std::size_t>(first) * view_.slice_bytes;
  }
  // The view counts its slices from 0, which changes what it calls even.
  if (format_.five_d_parity && first % 2 != 0) {
    std::swap(part.view_.data[0], part.view_.data[1]);
    if (format_.parity != Parity::both) {
      part.format_.parity = format_.parity == Parity::even ? Parity::odd : Parity::even;
    }
  }
  if (count == 1) part.format_.five_d_parity = part.view_.five_d_parity = false;
  return part;
}

std::string to_string(const Spinor& field) {
  constexpr const char* parities[] = {"even", "odd", "both"};
  constexpr const char* memories[] = {"device", "mapped", "pooled", "borrowed"};
  const SpinorFormat& format = field.format();
  const Lattice& lattice = field.lattice();
  return concat("spins=", format.spins, " colours=", format.colours,
                " precision=", precision_name(format.precision),
                " parity=", parities[static_cast<int>(format.parity)], " slices=", format.slices,
                " five_d_parity=", format.five_d_parity ? "on" : "off",
                " basis=", basis_name(format.basis), " pad=", format.pad,
                " box=", shape_text(std::to_array(lattice.box().extents)),
                " stride=", field.view().stride, " bytes=", Spinor::bytes(lattice, format),
                " memory=", memories[static_cast<int>(field.memory_)]);
}

}  // namespace seam::lattice
