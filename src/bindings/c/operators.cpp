// Gauge fields and the hopping terms.
#include "bindings/c/boundary.hpp"
#include "bindings/c/convert.hpp"
#include "bindings/c/lattice.hpp"
#include "lattice/state.hpp"

using namespace seam::c;

struct seam_gauge {
  seam::lattice::Gauge handle;
};

namespace seam::c {
namespace {

lattice::GaugeFormat to_gauge_format(const seam_gauge_format* format) {
  if (format == nullptr) return {};
  require_from_default(*format, "seam_default_gauge_format");
  lattice::GaugeFormat result{.precision = to_precision(format->precision),
                              .length = format->length,
                              .anisotropy = format->anisotropy,
                              .numbers = format->numbers};
  for (std::size_t mu = 0; mu < 4; ++mu) {
    result.boundary_phase[mu] = {format->boundary_phase[mu][0], format->boundary_phase[mu][1]};
  }
  return result;
}

lattice::Hop to_hop(const seam_hop* hop) {
  if (hop == nullptr) return {};
  require_from_default(*hop, "seam_default_hop");
  lattice::Hop result{.a = hop->a,
                      .x = hop->x != nullptr ? &hop->x->handle : nullptr,
                      .dagger = hop->dagger != 0,
                      .dimensions = hop->dimensions,
                      .stream = hop->stream,
                      .extra = to_overlap(hop->extra, hop->context),
                      .twist = to_twist(hop->twist, "the hop's"),
                      .x_twist = to_twist(hop->x_twist, "the hop's")};
  if (hop->wire != SEAM_SAME_PRECISION) result.wire = to_precision(hop->wire);
  return result;
}

}  // namespace
}  // namespace seam::c

seam_gauge_format seam_default_gauge_format() {
  return {SEAM_FLOAT64, 18, 1, {{1, 0}, {1, 0}, {1, 0}, {1, 0}}, 1, {made_from_default}};
}

seam_status seam_gauge_create(const seam_lattice* lattice, seam_field links,
                              const seam_gauge_format* format, seam_gauge** gauge) {
  if (gauge != nullptr) *gauge = nullptr;
  return status_of([&] {
    const seam::detail::qcd::LatticeState& state =
        seam::detail::qcd::state_of(live(lattice).handle);
    seam::lattice::GaugeFormat converted;
    std::optional<seam::Field> array;
    // A rank that left here alone would leave the others waiting in the constructor.
    state.call("seam_gauge_create", [&] {
      state.context.comm.collectively([&] {
        required(gauge, "gauge");
        converted = to_gauge_format(format);
        array = to_field(links);
      });
    });
    *gauge = new seam_gauge{{lattice->handle, *array, converted}};
  });
}

seam_status seam_gauge_free(seam_gauge** gauge) { return free_handle(gauge); }

seam_status seam_gauge_plaquette(const seam_gauge* gauge, seam_plaquette* plaquette) {
  return status_of([&] {
    const auto [mean, spatial, temporal] = live(gauge).handle.plaquette();
    required(plaquette, "plaquette") = {mean, spatial, temporal};
  });
}

seam_status seam_gauge_link_trace(const seam_gauge* gauge, double* trace) {
  return status_of([&] { required(trace, "trace") = live(gauge).handle.link_trace(); });
}

seam_status seam_gauge_get_view(const seam_gauge* gauge, seam_link_view* view) {
  return status_of([&] {
    const seam::detail::qcd::LinkStorage& kept = live(gauge).handle.view().internal;
    if (kept.form.numbers != 18 || kept.form.fixed) {
      fail(seam::ErrorCode::invalid_argument,
           "only C++ can view links that are not kept as 18 floating-point numbers");
    }
    required(view, "view") = {};
    view->links = to_c(kept.links);
    for (int mu = 0; mu < 4; ++mu) view->behind[mu] = to_c(kept.behind[mu]);
  });
}

seam_hop seam_default_hop() {
  return {.a = 1,
          .x = nullptr,
          .dagger = 0,
          .wire = SEAM_SAME_PRECISION,
          .dimensions = SEAM_ALL_DIMENSIONS,
          .stream = nullptr,
          .extra = nullptr,
          .context = nullptr,
          .twist = {SEAM_NO_TWIST, 1, 0, 0},
          .x_twist = {SEAM_NO_TWIST, 1, 0, 0},
          .internal = {made_from_default}};
}

seam_status seam_wilson_hop(seam_spinor* out, const seam_gauge* links, const seam_spinor* in,
                            const seam_hop* hop) {
  return status_of(
      [&] { wilson_hop(live(out).handle, live(links).handle, live(in).handle, to_hop(hop)); });
}

seam_status seam_fifth_hop(seam_spinor* out, double mass, const seam_spinor* in,
                           const seam_hop* hop) {
  return status_of([&] { fifth_hop(live(out).handle, mass, live(in).handle, to_hop(hop)); });
}

seam_status seam_staggered_hop(seam_spinor* out, const seam_gauge* fat_links,
                               const seam_gauge* long_links, const seam_spinor* in,
                               const seam_hop* hop) {
  return status_of([&] {
    staggered_hop(live(out).handle, live(fat_links).handle, live(long_links).handle,
                  live(in).handle, to_hop(hop));
  });
}
