#include "bindings/c/boundary.hpp"
#include "bindings/c/convert.hpp"
#include "bindings/c/lattice.hpp"

using namespace seam::c;

namespace seam::c {
namespace {

static_assert(SEAM_FORWARD == static_cast<int>(lattice::Side::forward));

lattice::Side to_side(seam_side side) { return to_enum(side, lattice::Side::forward, "seam_side"); }

lattice::Halo to_halo(const seam_halo* halo) {
  if (halo == nullptr) return {};
  require_from_default(*halo, "seam_default_halo");
  lattice::Halo result{.depth = halo->depth,
                       .project = halo->project != 0,
                       .dagger = halo->dagger != 0,
                       .twist = to_twist({halo->twist, halo->a, halo->b, halo->c}, "the halo's"),
                       .dimensions = halo->dimensions,
                       .stream = halo->stream};
  if (halo->wire != SEAM_SAME_PRECISION) result.wire = to_precision(halo->wire);
  return result;
}

seam_ghosts to_c_ghosts(const lattice::Ghosts& ghosts) {
  seam_ghosts result{};
  result.depth = ghosts.depth;
  result.dimensions = ghosts.dimensions;
  for (int mu = 0; mu < 4; ++mu) {
    result.extents[mu] = ghosts.box.extents[mu];
    for (int side = 0; side < 2; ++side) result.zone[mu][side] = to_c(ghosts.zone[mu][side]);
  }
  return result;
}

}  // namespace
}  // namespace seam::c

seam_halo seam_default_halo() {
  return {.depth = 1,
          .project = 0,
          .dagger = 0,
          .twist = SEAM_NO_TWIST,
          .a = 1,
          .b = 0,
          .c = 0,
          .wire = SEAM_SAME_PRECISION,
          .dimensions = SEAM_ALL_DIMENSIONS,
          .stream = nullptr,
          .internal = {made_from_default}};
}

seam_status seam_halo_prepare(seam_spinor* spinor, const seam_halo* halo, int in_flight) {
  return status_of([&] { seam::lattice::prepare(live(spinor).handle, to_halo(halo), in_flight); });
}

seam_status seam_halo_start(seam_spinor* spinor, const seam_halo* halo, seam_ticket* ticket) {
  return start_with_ticket(spinor, ticket,
                           [&] { return seam::lattice::start(spinor->handle, to_halo(halo)); });
}

seam_status seam_halo_pack(seam_spinor* spinor, const seam_halo* halo, seam_ticket* ticket) {
  return start_with_ticket(spinor, ticket,
                           [&] { return seam::lattice::pack(spinor->handle, to_halo(halo)); });
}

seam_status seam_halo_send(seam_spinor* spinor, seam_ticket ticket) {
  return status_of([&] { live(spinor).in_flight[ticket].send(); });
}

seam_status seam_halo_exchange(seam_spinor* spinor, const seam_halo* halo, seam_ticket* ticket) {
  return start_with_ticket(spinor, ticket,
                           [&] { return seam::lattice::exchange(spinor->handle, to_halo(halo)); });
}

seam_status seam_halo_test(seam_spinor* spinor, seam_ticket ticket, int mu, seam_side side,
                           int* arrived) {
  return status_of([&] {
    const bool ready = live(spinor).in_flight[ticket].test(mu, to_side(side));
    if (arrived != nullptr) *arrived = ready;
  });
}

seam_status seam_halo_wait_face(seam_spinor* spinor, seam_ticket ticket, int mu, seam_side side) {
  return status_of([&] { live(spinor).in_flight[ticket].wait(mu, to_side(side)); });
}

seam_status seam_halo_wait(seam_spinor* spinor, seam_ticket ticket) {
  return status_of([&] { live(spinor).in_flight[ticket].wait(); });
}

seam_status seam_halo_ghosts(seam_spinor* spinor, seam_ticket ticket, seam_ghosts* ghosts) {
  return status_of(
      [&] { required(ghosts, "ghosts") = to_c_ghosts(live(spinor).in_flight[ticket].ghosts()); });
}

seam_status seam_halo_store(seam_spinor* spinor, seam_ticket ticket, int mu, seam_side side,
                            seam_field to) {
  return status_of([&] { live(spinor).in_flight[ticket].store(mu, to_side(side), to_field(to)); });
}

seam_status seam_halo_release(seam_spinor* spinor, seam_ticket ticket) {
  return status_of(
      [&] { live(spinor).in_flight.redeem(ticket, &seam::lattice::PendingHalo::release); });
}

seam_status seam_stencil_set_single_pass(seam_stencil* stencil, seam_single_pass pass) {
  return status_of([&] { keep_address(required(stencil, "stencil"), pass); });
}

seam_status seam_stencil_apply(const seam_stencil* stencil, const seam_spinor* in,
                               const seam_halo* halo) {
  return status_of([&] {
    seam_stencil given = required(stencil, "stencil");
    const auto single_pass = take_address<seam_single_pass>(given);
    require_zero_reserved(given, "seam_stencil");
    seam::lattice::Stencil converted{.interior = to_overlap(given.interior, given.context),
                                     .extra = to_overlap(given.extra, given.context)};
    if (given.boundary != nullptr) {
      converted.boundary = [&given](const seam::lattice::Ghosts& ghosts, unsigned dimensions,
                                    seam::Stream stream) {
        const seam_ghosts plain = to_c_ghosts(ghosts);
        given.boundary(&plain, dimensions, stream.native(), given.context);
      };
    }
    if (single_pass != nullptr) {
      converted.single_pass = [&](const seam::lattice::Ghosts& ghosts, seam::Stream stream) {
        const seam_ghosts plain = to_c_ghosts(ghosts);
        single_pass(&plain, stream.native(), given.context);
      };
    }
    for (const seam_spinor* output : array(given.outputs, given.output_count, "outputs")) {
      converted.outputs.push_back(live(output).handle);
    }
    if (given.name != nullptr) converted.name = given.name;
    seam::lattice::apply(converted, live(in).handle, to_halo(halo));
  });
}
