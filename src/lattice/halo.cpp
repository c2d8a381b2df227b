// The halo exchange in separate steps.
#include <utility>

#include "lattice/faces.hpp"
#include "lattice/grid.hpp"
#include "lattice/layout.hpp"

namespace seam::detail::qcd {
namespace {

constexpr std::string_view exchange_name = "seam.halo";

Engine& exchange_engine(const Faces& faces, int slots) {
  return faces.prepared_engine(exchange_name, {}, slots, [&] {
    return Trial{{}, [&faces](Rounds& rounds, int variant, Stream stream) {
                   faces.send(*rounds[0], faces.variant({}, variant), true, stream);
                   rounds[0]->close(stream);
                 }};
  });
}

Faces checked_faces(const Spinor& field, const Halo& halo) {
  std::optional<Faces> faces;
  state_of(field).check([&] { faces.emplace(field, halo); },
                        [&] { return faces->signature(exchange_name); });
  return *faces;
}

LatticeState& in_flight(const std::shared_ptr<LatticeState>& state) {
  if (!state) fail(ErrorCode::invalid_state, "the halo was released, moved from or never started");
  state->context.require_usable();
  return *state;
}

unsigned zone_bit(int mu, Side side) {
  if (mu < 0 || mu > 3 || (side != Side::backward && side != Side::forward)) {
    fail(ErrorCode::invalid_argument, "there is no ghost zone for dimension ", mu, " and side ",
         static_cast<int>(side));
  }
  return 1U << (2 * mu + static_cast<int>(side));
}

}  // namespace

lattice::PendingHalo start_exchange(const Lattice& lattice, const Faces& faces, bool sends) {
  LatticeState& state = faces.state();
  const int slot = state.slots.lowest_free();
  HaloSlot started{true, nullptr, faces.zones(), faces.copies(), faces.stream(), sends};
  if (faces.dimensions() != 0) {
    Engine& engine = exchange_engine(faces, slot + 1);
    const Variant variant = faces.variant({}, engine.variant(face_word_bytes));
    Transfer& transfer = *engine.rounds(face_word_bytes, slot)[0];
    transfer.require_capturable(faces.stream());
    state.context.disable_on_error([&] {
      if (!sends) {
        faces.pack(transfer, variant, faces.stream());
        return transfer.enqueue_send(faces.stream());
      }
      faces.send(transfer, variant, false, faces.stream());
      transfer.flush();
    });
    state.copied_t = variant.copies_t;
    started.transfer = &transfer;
    started.ghosts = faces.zones(transfer.receive_places());
  }
  ++state.context.counters.calls;
  state.slots[slot] = started;
  return Access::pending<lattice::PendingHalo>(Access::pointer(lattice), slot);
}

}  // namespace seam::detail::qcd

namespace seam::lattice {

using namespace detail;
using namespace detail::qcd;

void prepare(const Spinor& field, const Halo& halo, int in_flight) {
  LatticeState& state = state_of(field);
  state.call("seam::lattice::prepare", [&] {
    state.agree_to_prepare([] { return "a halo"; }, in_flight);
    const Faces faces = checked_faces(field, halo);
    if (faces.dimensions() != 0) exchange_engine(faces, in_flight);
  });
}

PendingHalo start(const Spinor& field, const Halo& halo) {
  return state_of(field).call("seam::lattice::start", [&] {
    return start_exchange(field.lattice(), checked_faces(field, halo));
  });
}

PendingHalo pack(const Spinor& field, const Halo& halo) {
  return state_of(field).call("seam::lattice::pack", [&] {
    return start_exchange(field.lattice(), checked_faces(field, halo), false);
  });
}

PendingHalo exchange(const Spinor& field, const Halo& halo) {
  PendingHalo pending = start(field, halo);
  pending.wait();
  return pending;
}

PendingHalo::PendingHalo(PendingHalo&& other) noexcept = default;

PendingHalo& PendingHalo::operator=(PendingHalo&& other) noexcept {
  PendingHalo previous(std::move(other));
  std::swap(state_, previous.state_);
  std::swap(slot_, previous.slot_);
  return *this;
}

PendingHalo::~PendingHalo() {
  if (const auto state = state_) state->call_quietly([&] { release(); });
}

void PendingHalo::send() {
  LatticeState& state = in_flight(state_);
  HaloSlot& slot = state.slots[slot_];
  if (!slot.sent && slot.transfer != nullptr) {
    state.local_call("seam::lattice::send", [&] {
      slot.transfer->require_capturable(slot.stream);
      state.context.disable_on_error([&] {
        slot.transfer->start_send();
        slot.transfer->flush();
      });
    });
  }
  slot.sent = true;
}

bool PendingHalo::test(int mu, Side side) {
  LatticeState& state = in_flight(state_);
  const HaloSlot& slot = state.slots[slot_];
  // Sending is collective, so a local call cannot make up for it.
  if (!slot.sent) fail(ErrorCode::invalid_state, "send the packed faces before testing for a zone");
  if ((slot.awaited & zone_bit(mu, side)) != 0 || !holds(slot.ghosts.dimensions, mu)) return true;
  return state.local_call("seam::lattice::test", [&] {
    return state.poll(
        [&] { return slot.transfer->test(face_segment(slot.ghosts.dimensions, mu, side)); });
  });
}

void PendingHalo::wait(int mu, Side side) {
  send();
  LatticeState& state = in_flight(state_);
  HaloSlot& slot = state.slots[slot_];
  if ((slot.awaited & zone_bit(mu, side)) != 0 || !holds(slot.ghosts.dimensions, mu)) return;
  state.local_call("seam::lattice::wait", [&] {
    slot.transfer->require_capturable(slot.stream);
    state.context.disable_on_error(
        [&] { slot.transfer->await(face_segment(slot.ghosts.dimensions, mu, side), slot.stream); });
  });
  slot.awaited |= zone_bit(mu, side);
}

void PendingHalo::wait() {
  send();
  LatticeState& state = in_flight(state_);
  HaloSlot& slot = state.slots[slot_];
  if (slot.transfer == nullptr) return;
  state.local_call("seam::lattice::wait", [&] {
    slot.transfer->require_capturable(slot.stream);
    state.context.disable_on_error([&] { slot.transfer->await_all(slot.stream); });
  });
  slot.awaited = ~0U;
}

Ghosts PendingHalo::ghosts() const { return in_flight(state_).slots[slot_].ghosts; }

void PendingHalo::store(int mu, Side side, const Field& to) const {
  LatticeState& state = in_flight(state_);
  const HaloSlot& slot = state.slots[slot_];
  const bool awaited = (slot.awaited & zone_bit(mu, side)) != 0;
  if (!holds(slot.ghosts.dimensions, mu)) {
    fail(ErrorCode::invalid_argument, "this halo has no ghost zones in ", dimension_names[mu]);
  }
  if (!awaited) fail(ErrorCode::invalid_state, "wait for a ghost zone before reading it");
  state.local_call("seam::lattice::store", [&] {
    Convert kernel;
    kernel.from = slot.ghosts.zone[mu][static_cast<int>(side)];
    kernel.copies = slot.copies;
    kernel.site_count = slot.ghosts.depth * face_sites(slot.ghosts.box, mu);
    convert_array(state, kernel, to, false, slot.stream);
  });
}

void PendingHalo::release() {
  if (!state_) return;
  // A refusal leaves the exchange in flight, so it comes before the slot is given up.
  if (const HaloSlot& held = state_->slots[slot_];
      held.transfer != nullptr && !state_->context.failure) {
    state_->local_call("seam::lattice::release",
                       [&] { held.transfer->require_capturable(held.stream); });
  }
  const std::shared_ptr<LatticeState> state = std::move(state_);
  const HaloSlot slot = std::exchange(state->slots[slot_], {});
  if (slot.transfer == nullptr) return;
  state->call("seam::lattice::release", [&] {
    state->context.disable_on_error([&] {
      if (!slot.sent) slot.transfer->start_send();
      slot.transfer->close(slot.stream);
    });
  });
}

}  // namespace seam::lattice
