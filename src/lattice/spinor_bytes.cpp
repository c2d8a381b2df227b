// Moving a spinor field's bytes as they are.
#include "lattice/layout.hpp"
#include "lattice/state.hpp"

namespace seam::lattice {

using namespace detail;
using namespace detail::qcd;

namespace {

/// Returns whether the host must wait for the copy, as it also does for ordinary host memory.
bool check_flat(const Spinor& field, std::span<const std::byte> flat, const char* name, bool wait,
                Stream stream) {
  const std::size_t bytes = Spinor::bytes(field.lattice(), field.format());
  if (flat.size() != bytes) {
    fail(ErrorCode::invalid_argument, name, " has ", flat.size(), " bytes, but the field has ",
         bytes);
  }
  for (const std::span<std::byte> half : halves(field)) {
    if (overlap(half, flat)) fail(ErrorCode::invalid_argument, name, " overlaps the field");
  }
  const LatticeState& state = state_of(field);
  if (!is_ordinary_memory(state.device(), flat.data(), name) && !wait) return false;
  state.refuse_while_capturing(stream, wait ? "a snapshot or a restore; use copy_to or copy_from"
                                            : "a copy to or from pageable memory");
  return true;
}

void copy_out(const Spinor& field, std::span<std::byte> flat, bool wait, Stream stream) {
  Device& device = state_of(field).device();
  const bool waits = check_flat(field, flat, "the buffer", wait, stream);
  for (const std::span<std::byte> half : halves(field)) {
    device.copy(flat.data(), half.data(), half.size(), stream);
    flat = flat.subspan(half.size());
  }
  if (waits) device.synchronize(stream);
}

void copy_in(const Spinor& field, std::span<const std::byte> flat, const char* name, bool wait,
             Stream stream) {
  Device& device = state_of(field).device();
  const bool waits = check_flat(field, flat, name, wait, stream);
  for (const std::span<std::byte> half : halves(field)) {
    device.copy(half.data(), flat.data(), half.size(), stream);
    flat = flat.subspan(half.size());
  }
  if (waits) device.synchronize(stream);
}

}  // namespace

void Spinor::copy_to(std::span<std::byte> buffer, Stream stream) const {
  state_of(*this).local_call("seam::lattice::copy_to",
                             [&] { copy_out(*this, buffer, false, stream); });
}

void Spinor::copy_from(std::span<const std::byte> buffer, Stream stream) const {
  state_of(*this).local_call("seam::lattice::copy_from",
                             [&] { copy_in(*this, buffer, "the buffer", false, stream); });
}

std::vector<std::byte> Spinor::snapshot(Stream stream) const {
  return state_of(*this).local_call("seam::lattice::snapshot", [&] {
    std::vector<std::byte> flat(bytes(lattice_, format_));
    copy_out(*this, flat, true, stream);
    return flat;
  });
}

void Spinor::restore(std::span<const std::byte> snapshot, Stream stream) const {
  state_of(*this).local_call("seam::lattice::restore",
                             [&] { copy_in(*this, snapshot, "the snapshot", true, stream); });
}

void Spinor::prefetch(Location to, Stream stream) const {
  const LatticeState& state = state_of(*this);
  state.local_call("seam::lattice::prefetch", [&] {
    if (to != Location::device && to != Location::host) {
      fail(ErrorCode::invalid_argument, "there is no location ", static_cast<int>(to));
    }
    if (memory_ != Storage::borrowed) return;  // Seam allocates no managed memory.
    for (const std::span<std::byte> half : halves(*this)) {
      if (!half.empty()) state.device().prefetch(half, to == Location::host, stream);
    }
  });
}

}  // namespace seam::lattice
