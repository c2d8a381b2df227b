#include "lattice/gauge.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "lattice/faces.hpp"
#include "lattice/grid.hpp"
#include "lattice/layout.hpp"

namespace seam::lattice {

using namespace detail;
using namespace detail::qcd;

namespace {

// Loose enough for links that were once rounded to single precision, as those of most files were.
constexpr float special_unitary_tolerance = 1e-5F;

void check_gauge_format(const GaugeFormat& format) {
  if (format.precision < Precision::float64 || format.precision > Precision::fixed16) {
    fail(ErrorCode::invalid_argument, "links are kept in float64 or float32 or fixed16");
  }
  if (format.numbers != 18 && format.numbers != 12 && format.numbers != 8) {
    fail(ErrorCode::invalid_argument, "a link is kept as 18, 12 or 8 numbers, not ",
         format.numbers);
  }
  if (format.length != 1 && format.length != 3) {
    fail(ErrorCode::invalid_argument, "a link spans 1 or 3 sites, not ", format.length);
  }
  if (!std::isfinite(format.anisotropy) || format.anisotropy <= 0) {
    fail(ErrorCode::invalid_argument, "the anisotropy must be positive, not ", format.anisotropy);
  }
  for (const std::complex<double> phase : format.boundary_phase) {
    if (!std::isfinite(std::abs(phase))) {
      fail(ErrorCode::invalid_argument, "a boundary phase is not finite");
    }
  }
}

std::string gauge_format_text(const GaugeFormat& format) {
  std::string text =
      concat(format.numbers, " numbers in ", precision_name(format.precision), ", length ",
             format.length, ", anisotropy ", format.anisotropy, ", phases");
  for (const std::complex<double> phase : format.boundary_phase) {
    text += concat(" (", phase.real(), ", ", phase.imag(), ")");
  }
  return text;
}

LinkForm form_of(const GaugeFormat& format) {
  return {format.numbers, format.precision == Precision::fixed16};
}

bool is_plain(const LinkForm& form) { return form.numbers == 18 && !form.fixed; }

LinkFactors factors_of(const GaugeFormat& format, const Placed& place, int mu) {
  const std::complex<double> phase = format.boundary_phase[static_cast<std::size_t>(mu)];
  return {mu < 3 ? 1 / format.anisotropy : 1,
          {phase.real(), phase.imag()},
          phase != 1.0,
          place.origin[mu] + format.length,
          place.extents[mu]};
}

std::shared_ptr<GaugeState> allocate_gauge(const Lattice& lattice, const GaugeFormat& format) {
  const LinkForm form = form_of(format);
  const Spinor words(lattice, {.spins = 1,
                               .colours = form.words() / 2,
                               .precision = form.fixed ? Precision::float32 : format.precision,
                               .slices = 4});
  LinkView view{lattice.box(), {words.view(), {}, form, format.length, {}}};
  for (int mu = 0; form.numbers != 18 && mu < 4; ++mu) {
    view.internal.factors[mu] = factors_of(format, state_of(lattice).place, mu);
  }
  auto gauge = std::make_shared<GaugeState>(GaugeState{words, format, {}, view});
  constexpr std::byte zeros[16] = {};
  gauge->buffers.push_back(upload(state_of(lattice).device(), std::span<const std::byte>(zeros)));
  gauge->view.internal.zeros = gauge->buffers.back().data<std::byte>();
  return gauge;
}

// `defects` are those of dimension `mu`, even sites first.
void refuse_defects(std::span<const LinkDefect> defects, const Placed& place, int mu,
                    const GaugeFormat& format) {
  const auto bad = std::ranges::find_if(defects, [](const LinkDefect& defect) {
    return defect.out_of_range ||
           std::max(defect.unitarity, defect.determinant) > special_unitary_tolerance;
  });
  if (bad == defects.end()) return;
  const auto number = static_cast<int>(bad - defects.begin());
  Site site = place.box.site(number / place.box.half_volume(), number % place.box.half_volume());
  for (int nu = 0; nu < 4; ++nu) site.x[nu] += place.origin[nu];
  const std::string link = concat("the link in ", dimension_names[mu], " at site (", site.x[0],
                                  ", ", site.x[1], ", ", site.x[2], ", ", site.x[3], ")");
  if (bad->out_of_range) {
    fail(ErrorCode::invalid_argument, link, " has a number that is not finite, or too large for ",
         format.numbers, " numbers in ", precision_name(format.precision));
  }
  if (bad->unitarity > special_unitary_tolerance) {
    fail(ErrorCode::invalid_argument, link, " is not unitary: U U^+ differs from 1 by ",
         bad->unitarity, ". ", format.numbers, " numbers hold only SU(3) matrices; keep 18");
  }
  fail(ErrorCode::invalid_argument, link, " has a determinant that differs from 1 by ",
       bad->determinant, ". ", format.numbers, " numbers hold only SU(3) matrices; ",
       "pass a boundary's sign or phase as boundary_phase, or keep 18");
}

void load_links(const GaugeState& gauge, const ConstField& links) {
  const LatticeState& state = state_of(gauge.links);
  const bool qdp_order = links.layout == Layout::separate;
  if (links.layout == Layout::strided || (qdp_order && links.width != 4)) {
    fail(ErrorCode::invalid_argument,
         "links come as one array in MILC order, or as four separate ones in QDP order");
  }
  const int arrays = qdp_order ? 4 : 1;
  const std::size_t half_reals = times(state.place.box.half_volume(), 72 / arrays);
  const LinkForm form = gauge.view.internal.form;
  std::vector<LinkDefect> defects(is_plain(form) ? 0 : times(2, state.place.box.half_volume()));
  const Buffer found(state.device(), defects.size() * sizeof(LinkDefect));
  for (int number = 0; number < arrays; ++number) {
    const ReachableArray array(state.device(), links, number, 2 * half_reals);
    array.upload({});
    for (int within = 0; within < 4 / arrays; ++within) {
      const int mu = number + within;
      LoadLinks kernel;
      kernel.links = gauge.links.view();
      kernel.plain = array.plain();
      kernel.plain.half_offset[0] = times(18, within);
      kernel.plain.half_offset[1] = times(18, within) + half_reals;
      kernel.plain.site_stride = static_cast<std::size_t>(72 / arrays);
      kernel.form = form;
      kernel.box = state.place.box;
      kernel.mu = mu;
      kernel.length = gauge.format.length;
      kernel.divisor = mu < 3 ? gauge.format.anisotropy : 1;
      kernel.factors = factors_of(gauge.format, state.place, mu);
      if (!defects.empty()) kernel.defects = found.data<LinkDefect>();
      state.launch(kernel, {});
      if (defects.empty()) continue;
      state.device().copy(defects.data(), found.data(), found.bytes(), {});
      state.device().synchronize({});
      refuse_defects(defects, state.place, mu, gauge.format);
    }
    state.device().synchronize({});
  }
}

// Keeps the links that the hops from behind need, so that the exchange's buffers are free again.
void keep_links_behind(GaugeState& gauge, const Ghosts& ghosts) {
  Device& device = state_of(gauge.links).device();
  for (int mu = 0; mu < 4; ++mu) {
    if (!holds(ghosts.dimensions, mu)) continue;
    const SpinorView& zone = ghosts.zone[mu][static_cast<int>(Side::backward)];
    const Buffer& kept = gauge.buffers.emplace_back(device, 2 * zone.slice_bytes);
    device.copy(kept.data(), zone.data[0], kept.bytes(), {});
    gauge.view.internal.behind[mu] =
        lay_out(kept.data(), {0, 2}, zone.stride, zone.reals, zone.precision);
  }
  device.synchronize({});
}

// Collective. The links as 18 floating-point numbers each.
Spinor whole_links(const GaugeState& gauge) {
  if (is_plain(gauge.view.internal.form)) return gauge.links;
  const LatticeState& state = state_of(gauge.links);
  std::optional<Spinor> whole;
  state.context.comm.collectively([&] {
    whole.emplace(
        gauge.links.lattice(),
        SpinorFormat{.spins = 3, .precision = gauge.links.format().precision, .slices = 4});
    state.launch(ExpandLinks{gauge.view, whole->view()}, {});
  });
  return *whole;
}

// The means over all sites of the three sums that MeasureLinks forms.
std::array<double, 3> measure(const Spinor& links, const Ghosts& ghosts, bool plaquettes) {
  LatticeState& state = state_of(links);
  const Communicator& comm = state.context.comm;
  const std::size_t sites = times(2, ghosts.box.half_volume());
  std::array<double, 3> means{};
  comm.collectively([&] {
    std::vector<double> sums(3 * sites);
    const Buffer buffer(state.device(), sums.size() * sizeof(double));
    MeasureLinks kernel;
    kernel.links = links.view();
    kernel.ghosts = ghosts;
    kernel.sums = buffer.data<double>();
    kernel.plaquettes = plaquettes;
    state.launch(kernel, {});
    state.device().copy(sums.data(), buffer.data(), buffer.bytes(), {});
    state.device().synchronize({});
    std::array<long double, 3> totals{};
    for (std::size_t k = 0; k < sums.size(); ++k) totals[k % 3] += sums[k];
    for (std::size_t k = 0; k < 3; ++k) {
      means[k] = static_cast<double>(totals[k] / static_cast<long double>(sites) / comm.size());
    }
  });
  // All ranks have just answered, so this cannot outlast the timeout.
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, means.data(), 3, MPI_DOUBLE, MPI_SUM, comm.get()),
            "MPI_Allreduce");
  return means;
}

}  // namespace

Gauge::Gauge(const Lattice& lattice, const ConstField& links, const GaugeFormat& format) {
  LatticeState& state = state_of(lattice);
  state.call("seam::lattice::Gauge", [&] {
    const Communicator& comm = state.context.comm;
    comm.collectively([&] { check_gauge_format(format); });
    comm.require_same(gauge_format_text(format), "gauge format");

    std::shared_ptr<GaugeState> gauge;
    std::optional<Faces> faces;
    comm.collectively([&] {
      gauge = allocate_gauge(lattice, format);
      faces.emplace(gauge->links, Halo{.depth = format.length}, true);
      load_links(*gauge, links);
    });
    PendingHalo halo = start_exchange(lattice, *faces);
    halo.wait();
    comm.collectively([&] { keep_links_behind(*gauge, halo.ghosts()); });
    halo.release();
    state_ = std::move(gauge);
  });
}

const Lattice& Gauge::lattice() const {
  return Access::state(*this, "the gauge field").links.lattice();
}
const GaugeFormat& Gauge::format() const { return Access::state(*this, "the gauge field").format; }
const LinkView& Gauge::view() const { return Access::state(*this, "the gauge field").view; }

Plaquette Gauge::plaquette() const {
  const GaugeState& gauge = Access::state(*this, "the gauge field");
  return state_of(gauge.links).local_call("seam::lattice::plaquette", [&] {
    if (format().length != 1) fail(ErrorCode::invalid_argument, "long links have no plaquette");
    const Spinor links = whole_links(gauge);
    PendingHalo halo = exchange(links);
    const std::array<double, 3> means = measure(links, halo.ghosts(), true);
    halo.release();
    return Plaquette{(means[0] + means[1]) / 18, means[0] / 9, means[1] / 9};
  });
}

double Gauge::link_trace() const {
  const GaugeState& gauge = Access::state(*this, "the gauge field");
  return state_of(gauge.links).call("seam::lattice::link_trace", [&] {
    Ghosts none;
    none.box = lattice().box();
    return measure(whole_links(gauge), none, false)[2] / 12;
  });
}

}  // namespace seam::lattice
