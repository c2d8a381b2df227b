// Filling, converting and reading spinor fields.
#include <algorithm>

#include "lattice/basis.hpp"
#include "lattice/grid.hpp"
#include "lattice/layout.hpp"
#include "lattice/state.hpp"

namespace seam::lattice {

using namespace detail;
using namespace detail::qcd;

namespace {

Convert conversion(const Spinor& field, Basis from, Basis to) {
  const SpinorFormat& format = field.format();
  Convert kernel;
  kernel.copies = copies_of(format);
  kernel.site_count = field.lattice().box().half_volume();
  kernel.spins = format.spins;
  kernel.colours = format.colours;
  if (format.spins == 4) kernel.rotation = spin_rotation(from, to);
  return kernel;
}

void set_order(Convert& kernel, const Box& box, const HostOrder& order) {
  kernel.colour_major = order.colour_major;
  kernel.box = box;
  double sites = 1;
  for (std::size_t mu = 0; mu < 4; ++mu) {
    if (order.padding[mu] < 0) {
      fail(ErrorCode::invalid_argument, "the padding in ", dimension_names[mu], " is ",
           order.padding[mu], ", but cannot be negative");
    }
    kernel.padding[mu] = order.padding[mu];
    sites *= box.extents[mu] + 2.0 * order.padding[mu];
  }
  if (sites > 1 << 30) fail(ErrorCode::limit_exceeded, "a padded box has at most 2^30 sites");
}

void check_below(int value, int end, const char* what) {
  if (value < 0 || value >= end) {
    fail(ErrorCode::invalid_argument, what, " is ", value, ", but must be from 0 to ", end - 1);
  }
}

int component_number(const SpinorFormat& format, int spin, int colour) {
  check_below(spin, format.spins, "the spin");
  check_below(colour, format.colours, "the colour");
  return format.colours * spin + colour;
}

FillSource uniform_source(const Spinor& field, double value) {
  return {field.view(), copies_of(field.format()), state_of(field).place, value};
}

SiteArray array_holding(const Spinor& field, int parity, int slice) {
  check_below(slice, field.format().slices, "the slice");
  const int half = (parity + (field.format().five_d_parity ? slice : 0)) & 1;
  if (field.view().data[half] == nullptr) {
    fail(ErrorCode::invalid_argument, "the site is ", half == 0 ? "even" : "odd",
         ", but the field has only the other parity");
  }
  return field.view().sites(parity, slice);
}

}  // namespace

void Spinor::assign(const Spinor& from, Stream stream) const {
  const LatticeState& state = state_of(*this);
  state.local_call("seam::lattice::assign", [&] {
    SpinorFormat converted = from.format_;
    converted.precision = format_.precision;
    converted.basis = format_.basis;
    converted.pad = format_.pad;
    if (&state_of(from) != &state || converted != format_) {
      fail(ErrorCode::invalid_argument,
           "assign needs fields of one lattice with the same spins, colours, slices and parities");
    }
    const bool same_format = from.format_ == format_;
    if (same_format && std::equal(view_.data, view_.data + 2, from.view_.data)) return;
    for (int pair = 0; pair < 4; ++pair) {
      if (overlap(*this, pair / 2, from, pair % 2)) {
        fail(ErrorCode::invalid_argument, "assign needs fields that do not share memory");
      }
    }
    if (same_format) {
      for (int half = 0; const std::span<std::byte> to : halves(*this)) {
        state.device().copy(to.data(), from.view_.data[half++], to.size(), stream);
      }
      return;
    }
    Convert kernel = conversion(*this, from.format_.basis, format_.basis);
    kernel.from = from.view_;
    kernel.to = view_;
    state.launch(kernel, stream);
  });
}

void Spinor::load(const ConstField& from, const HostOrder& order, Stream stream) const {
  const LatticeState& state = state_of(*this);
  state.local_call("seam::lattice::load", [&] {
    Convert kernel = conversion(*this, order.basis, format_.basis);
    kernel.to = view_;
    set_order(kernel, state.place.box, order);
    convert_array(state, kernel, from, order.odd_first, stream);
  });
}

void Spinor::store(const Field& to, const HostOrder& order, Stream stream) const {
  const LatticeState& state = state_of(*this);
  state.local_call("seam::lattice::store", [&] {
    Convert kernel = conversion(*this, format_.basis, order.basis);
    kernel.from = view_;
    set_order(kernel, state.place.box, order);
    convert_array(state, kernel, to, order.odd_first, stream);
  });
}

void Spinor::set_zero(Stream stream) const {
  const LatticeState& state = state_of(*this);
  state.local_call("seam::lattice::set_zero", [&] {
    for (const std::span<std::byte> bytes : halves(*this)) {
      state.device().fill(bytes.data(), 0, bytes.size(), stream);
    }
  });
}

void Spinor::set_point(const Coordinates& site, int spin, int colour, int slice,
                       Stream stream) const {
  const LatticeState& state = state_of(*this);
  state.local_call("seam::lattice::set_point", [&] {
    const Placed& place = state.place;
    Site local;
    bool here = true;
    for (std::size_t mu = 0; mu < 4; ++mu) {
      check_below(site[mu], place.extents[mu], dimension_names[mu]);
      local.x[mu] = site[mu] - place.origin[mu];
      here = here && local.x[mu] >= 0 && local.x[mu] < place.box.extents[mu];
    }
    const int real = 2 * component_number(format_, spin, colour);
    const SiteArray array = array_holding(*this, local.parity(), slice);
    set_zero(stream);
    if (!here) return;
    state.launch(SetPoint{array, {}, place.box.index(local), real}, stream);
  });
}

void Spinor::set_constant(int spin, int colour, double value, Stream stream) const {
  const LatticeState& state = state_of(*this);
  state.local_call("seam::lattice::set_constant", [&] {
    FillSource kernel = uniform_source(*this, value);
    kernel.component = component_number(format_, spin, colour);
    state.launch(kernel, stream);
  });
}

void Spinor::set_corner(Dimensions corner, int spin, int colour, double value,
                        Stream stream) const {
  const LatticeState& state = state_of(*this);
  state.local_call("seam::lattice::set_corner", [&] {
    if (corner > all_dimensions) {
      fail(ErrorCode::invalid_argument, "a corner is a mask below 16, not ", corner);
    }
    FillSource kernel = uniform_source(*this, value);
    kernel.component = component_number(format_, spin, colour);
    kernel.corner = static_cast<int>(corner);
    state.launch(kernel, stream);
  });
}

void Spinor::set_sinusoid(int mu, int half_waves, double offset, Stream stream) const {
  const LatticeState& state = state_of(*this);
  state.local_call("seam::lattice::set_sinusoid", [&] {
    check_below(mu, 4, "the dimension");
    FillSource kernel = uniform_source(*this, offset);
    kernel.mu = mu;
    kernel.half_waves = half_waves;
    state.launch(kernel, stream);
  });
}

void Spinor::set_random(std::uint64_t seed, Stream stream) const {
  const LatticeState& state = state_of(*this);
  state.local_call("seam::lattice::set_random", [&] {
    state.launch(FillRandom{view_, copies_of(format_), state.place, seed}, stream);
  });
}

std::string Spinor::print(const Site& site, int slice, Stream stream) const {
  const LatticeState& state = state_of(*this);
  return state.local_call("seam::lattice::print", [&] {
    const Box& box = state.place.box;
    for (int mu = 0; mu < 4; ++mu) check_below(site.x[mu], box.extents[mu], dimension_names[mu]);
    Convert kernel = conversion(*this, format_.basis, format_.basis);
    kernel.from = view_;
    kernel.from.data[0] = array_holding(*this, site.parity(), slice).data;
    kernel.copies = {};
    kernel.first_site = box.index(site);
    kernel.site_count = 1;
    std::vector<double> values(static_cast<std::size_t>(view_.reals));
    convert_array(state, kernel, values, false, stream);
    state.device().synchronize(stream);

    std::string text;
    const std::size_t spin_reals = times(2, format_.colours);
    for (std::size_t k = 0; k < values.size(); k += 2) {
      text += concat("(", values[k], ", ", values[k + 1], (k + 2) % spin_reals == 0 ? ")\n" : ") ");
    }
    return text;
  });
}

}  // namespace seam::lattice
