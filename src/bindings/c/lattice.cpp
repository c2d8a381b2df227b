#include "bindings/c/lattice.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "bindings/c/boundary.hpp"
#include "bindings/c/convert.hpp"

using namespace seam::c;

namespace seam::c {
namespace {

static_assert(SEAM_BOTH_PARITIES == static_cast<int>(lattice::Parity::both));
static_assert(SEAM_UKQCD == static_cast<int>(lattice::Basis::ukqcd));
static_assert(SEAM_CHIRAL == static_cast<int>(lattice::Basis::chiral));
static_assert(lattice::HostOrder{}.basis == lattice::Basis{},
              "a seam_host_order of zeros is the default");
static_assert(SEAM_MAPPED_MEMORY == static_cast<int>(lattice::Placement::mapped));
static_assert(SEAM_ALL_DIMENSIONS == lattice::all_dimensions);

/// In the order of lattice::Precision. C reuses the names of its types, so the numbers differ.
constexpr std::array<seam_precision, 4> c_precisions{SEAM_FLOAT64, SEAM_FLOAT32, SEAM_FIXED16,
                                                     SEAM_FIXED8};

lattice::Basis to_basis(seam_basis basis) {
  return to_enum(basis, lattice::Basis::chiral, "seam_basis");
}

lattice::Parity to_parity(seam_parity parity) {
  return to_enum(parity, lattice::Parity::both, "seam_parity");
}

lattice::SpinorFormat to_format(const seam_spinor_format* format) {
  if (format == nullptr) return {};
  require_from_default(*format, "seam_default_spinor_format");
  return {.spins = format->spins,
          .colours = format->colours,
          .precision = to_precision(format->precision),
          .parity = to_parity(format->parity),
          .slices = format->slices,
          .five_d_parity = format->five_d_parity != 0,
          .basis = to_basis(format->basis),
          .pad = format->pad};
}

// In `reserved[2]`, behind the padding. Any other bits there are those of a structure that was not
// zeroed.
constexpr std::uint64_t has_padding = 0x9add'1196'0000'0001;

lattice::HostOrder to_order(const seam_host_order* order) {
  if (order == nullptr) return {};
  seam_host_order rest = *order;
  std::array<int, 4> padding{};
  if (rest.reserved[2] == has_padding) {
    std::memcpy(padding.data(), rest.reserved, sizeof padding);
    std::fill_n(rest.reserved, 3, 0);
  }
  require_zero_reserved(rest, "seam_host_order");
  return {to_basis(order->basis), order->colour_major != 0, order->odd_first != 0, padding};
}

}  // namespace

lattice::Precision to_precision(seam_precision precision) {
  const auto* const found = std::ranges::find(c_precisions, precision);
  if (found == c_precisions.end()) {
    fail(ErrorCode::invalid_argument, precision, " is not a seam_precision");
  }
  return static_cast<lattice::Precision>(found - c_precisions.begin());
}

std::optional<lattice::Twist> to_twist(const seam_twist_factors& twist, const char* whose) {
  if (to_enum(twist.kind, SEAM_TWIST_DOUBLET, "seam_twist") != SEAM_NO_TWIST) {
    return lattice::Twist{twist.a, twist.b, twist.c, twist.kind == SEAM_TWIST_DOUBLET};
  }
  if (twist.a != 1 || twist.b != 0 || twist.c != 0) {
    fail(ErrorCode::invalid_argument, whose, " a, b or c is set, but its `twist` is not");
  }
  return {};
}

seam_spinor_view to_c(const lattice::SpinorView& view) {
  return {.data = {view.data[0], view.data[1]},
          .slice_bytes = view.slice_bytes,
          .stride = view.stride,
          .reals = view.reals,
          .chunk = lattice::chunk_reals(view.precision, view.reals),
          .precision = c_precisions[static_cast<std::size_t>(view.precision)],
          .five_d_parity = view.five_d_parity};
}

}  // namespace seam::c

seam_status seam_host_order_set_padding(seam_host_order* order, const int padding[4]) {
  return status_of([&] {
    std::memcpy(required(order, "order").reserved, &required(padding, "padding"), sizeof(int[4]));
    order->reserved[2] = has_padding;
  });
}

seam_status seam_lattice_create(MPI_Comm comm, const seam_geometry* geometry, const char* options,
                                seam_lattice** lattice) {
  if (lattice != nullptr) *lattice = nullptr;
  return status_of([&] {
    const seam::Options parsed = read_together(comm, options, [&] {
      require_zero_reserved(required(geometry, "geometry"), "seam_geometry");
      required(lattice, "lattice");
      if (geometry->has_position == 0 &&
          std::to_array(geometry->position) != std::array<int, 4>{}) {
        fail(seam::ErrorCode::invalid_argument, "`position` is set, but `has_position` is not");
      }
    });
    seam::lattice::Geometry shape{.extents = std::to_array(geometry->extents),
                                  .grid = std::to_array(geometry->grid),
                                  .forced = geometry->forced};
    if (geometry->has_position != 0) shape.position = std::to_array(geometry->position);
    *lattice = new seam_lattice{{comm, shape, parsed}};
  });
}

seam_status seam_lattice_free(seam_lattice** lattice) { return free_handle(lattice); }

seam_status seam_lattice_box(const seam_lattice* lattice, seam_box* box) {
  return status_of([&] {
    const seam::lattice::Lattice& handle = live(lattice).handle;
    required(box, "box").partitioned = handle.box().partitioned;
    std::ranges::copy(handle.box().extents, box->extents);
    std::ranges::copy(handle.origin(), box->origin);
    std::ranges::copy(handle.geometry().grid, box->grid);
    std::ranges::copy(*handle.geometry().position, box->position);
  });
}

seam_status seam_lattice_describe(const seam_lattice* lattice, seam_description* description) {
  return status_of(
      [&] { required(description, "description") = to_c(live(lattice).handle.describe()); });
}

seam_status seam_lattice_counters(const seam_lattice* lattice, seam_counters* counters) {
  return status_of([&] { required(counters, "counters") = to_c(live(lattice).handle.counters()); });
}

seam_spinor_format seam_default_spinor_format() {
  return {4, 3, SEAM_FLOAT64, SEAM_BOTH_PARITIES, 1, 0, SEAM_UKQCD, 0, {made_from_default}};
}

seam_status seam_spinor_create(const seam_lattice* lattice, const seam_spinor_format* format,
                               seam_placement placement, seam_spinor** spinor) {
  return give_handle(spinor, "spinor", [&] {
    return seam::lattice::Spinor(
        live(lattice).handle, to_format(format),
        to_enum(placement, seam::lattice::Placement::mapped, "seam_placement"));
  });
}

seam_status seam_spinor_create_uninitialised(const seam_lattice* lattice,
                                             const seam_spinor_format* format, void* stream,
                                             seam_spinor** spinor) {
  return give_handle(spinor, "spinor", [&] {
    return seam::lattice::Spinor::uninitialised(live(lattice).handle, to_format(format), stream);
  });
}

seam_status seam_lattice_trim_pool(seam_lattice* lattice) {
  return status_of([&] { trim_pool(live(lattice).handle); });
}

seam_status seam_spinor_wrap(const seam_lattice* lattice, const seam_spinor_format* format,
                             void* data, size_t bytes, seam_spinor** spinor) {
  return give_handle(spinor, "spinor", [&] {
    return seam::lattice::Spinor(live(lattice).handle, to_format(format), data, bytes);
  });
}

seam_status seam_spinor_bytes(const seam_lattice* lattice, const seam_spinor_format* format,
                              size_t* bytes) {
  return status_of([&] {
    required(bytes, "bytes") =
        seam::lattice::Spinor::bytes(live(lattice).handle, to_format(format));
  });
}

seam_status seam_spinor_parity(const seam_spinor* whole, seam_parity parity, seam_spinor** part) {
  return give_handle(part, "spinor", [&] {
    const seam::lattice::Spinor& field = live(whole).handle;
    if (to_parity(parity) == seam::lattice::Parity::both) {
      fail(seam::ErrorCode::invalid_argument, "`parity` must be SEAM_EVEN or SEAM_ODD");
    }
    return parity == SEAM_EVEN ? field.even() : field.odd();
  });
}

seam_status seam_spinor_component(const seam_spinor* whole, int first, int count,
                                  seam_spinor** part) {
  return give_handle(part, "spinor", [&] { return live(whole).handle.component(first, count); });
}

seam_status seam_spinor_free(seam_spinor** spinor) {
  return free_handle(spinor, &seam::lattice::PendingHalo::release);
}

seam_status seam_spinor_get_view(const seam_spinor* spinor, seam_spinor_view* view) {
  return status_of([&] { required(view, "view") = to_c(live(spinor).handle.view()); });
}

seam_status seam_spinor_assign(seam_spinor* to, const seam_spinor* from, void* stream) {
  return status_of([&] { live(to).handle.assign(live(from).handle, stream); });
}

seam_status seam_spinor_load(seam_spinor* spinor, seam_field from, const seam_host_order* order,
                             void* stream) {
  return status_of([&] { live(spinor).handle.load(to_field(from), to_order(order), stream); });
}

seam_status seam_spinor_store(const seam_spinor* spinor, seam_field to,
                              const seam_host_order* order, void* stream) {
  return status_of([&] { live(spinor).handle.store(to_field(to), to_order(order), stream); });
}
