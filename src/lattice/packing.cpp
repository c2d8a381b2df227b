// How faces get into a transfer: by the pack kernel, which may pass the flags too, or by copies.
#include <bit>

#include "lattice/faces.hpp"

namespace seam::detail::qcd {
namespace {

template <class Real>
PackWilson<Real> wilson_pack(const PackArguments& arguments, const Halo& halo, int left_factor) {
  const lattice::Twist twist = halo.twist.value_or(lattice::Twist{});
  return {arguments,
          halo.project,
          halo.twist.has_value(),
          twist.doublet,
          halo.dagger ? Real{-1} : Real{1},
          static_cast<Real>(twist.a),
          static_cast<Real>(twist.b),
          static_cast<Real>(twist.c),
          Real{2} / static_cast<Real>(left_factor)};
}

// Launches of site kernels, in the form that a transfer takes.
template <class Launches>
class GatedLaunches final : public FusedKernel {
 public:
  explicit GatedLaunches(Launches launches) : launches_(launches) {}

  void run_in(Transfer& transfer, bool awaits, Stream stream) const {
    static constexpr FieldPart present{};  // Site kernels bring their own fields.
    transfer.run_fused(*this, {.pack = {&present}, .unpack = {awaits ? &present : nullptr}},
                       face_word_bytes, stream);
  }

 private:
  [[nodiscard]] int max_components() const override { return 1; }
  void run(const FusedCall& call, Stream /*stream*/) const override { launches_(call); }
  void take_up(const FusedCall& /*call*/, Stream /*stream*/) const override {}  // None is left.

  Launches launches_;
};

}  // namespace

void Faces::leave_t_factor_to_receiver() {
  if (halo_.project && shape_.wire == shape_.field && !is_fixed(shape_.wire)) t_factor_ = 2;
}

bool Faces::can_copy_t() const {
  return holds(dimensions_, 3) && shape_.wire == shape_.field && !halo_.twist &&
         (!halo_.project || t_factor_ == 2);
}

// t is the slowest coordinate, so a face is one run of sites in each row of chunks.
void Faces::copy_t_faces(const Ghosts& targets, Stream stream) const {
  const int sites = halo_.depth * face_sites(targets.box, 3);
  const int number_bytes = element_bytes(shape_.wire);
  const int site_bytes = shape_.reals * number_bytes;
  for (int side = 0; side < 2; ++side) {
    const int first_site = side == 0 ? targets.box.half_volume() - sites : 0;
    const bool lower_spins = halo_.project && (side == 0) == halo_.dagger;
    for (int copy = 0; copy < copies_.count(); ++copy) {
      const int parity = copies_.parity(copy);
      const SiteArray from = field_.sites(parity, slice_by_dimension_ ? 3 : copies_.slice(copy));
      const SiteArray to = targets.zone[3][side].sites(parity, copies_.slice(copy));
      const auto copy_rows = [&](int to_offset, int from_offset, int chunk, int rows) {
        state_.device().copy_rows(
            to.data + times(to_offset, to.stride), times(chunk, to.stride),
            from.data + times(from_offset, from.stride) + times(chunk, first_site),
            times(chunk, from.stride), times(chunk, sites), static_cast<std::size_t>(rows), stream);
      };
      const int chunk = chunk_reals(shape_.wire, shape_.reals) * number_bytes;
      copy_rows(0, lower_spins ? site_bytes : 0, chunk, site_bytes / chunk);
      if (is_fixed(shape_.wire)) copy_rows(site_bytes, site_bytes, sizeof(float), 1);
    }
  }
}

void Faces::launch_pack(const Ghosts& targets, Dimensions dimensions, const Launch& how) const {
  PackArguments arguments{field_, targets, copies_};
  for (int mu = 0; mu < 4; ++mu) {
    const int sites = holds(dimensions, mu) ? halo_.depth * face_sites(targets.box, mu) : 0;
    arguments.begin[mu + 1] = arguments.begin[mu] + 2 * sites;
  }
  if (!halo_.project && !halo_.twist)
    return state_.launch(PackSites{arguments, slice_by_dimension_}, how);
  const bool usual = !halo_.twist && halo_.depth == 1 && shape_.wire == shape_.field;
  if (shape_.field == Precision::float64) {
    const auto general = wilson_pack<double>(arguments, halo_, t_factor_);
    if (usual) return state_.launch(PackHalfSpinors<double, false>(general), how);
    return state_.launch(general, how);
  }
  const auto general = wilson_pack<float>(arguments, halo_, t_factor_);
  if (usual && shape_.field == Precision::float32)
    return state_.launch(PackHalfSpinors<float, false>(general), how);
  if (usual && shape_.field == Precision::fixed16)
    return state_.launch(PackHalfSpinors<float, true>(general), how);
  state_.launch(general, how);
}

void Faces::pack(Transfer& transfer, Variant variant, Stream stream) const {
  transfer.open(face_word_bytes, stream);
  const Ghosts targets = zones(transfer.send_places());
  if (variant.copies_t) copy_t_faces(targets, stream);
  launch_pack(targets, dimensions_ & ~(variant.copies_t ? only(3) : 0), stream);
}

bool Faces::is_gated(const Transfer& transfer, Variant variant) const {
  return transfer.gates() != nullptr && !variant.copies_t && state_.device().passes_site_gates();
}

// No kernel waits for good on what the host brings, since the host may be waiting for the kernel.
bool Faces::can_await_in_pack(const Transfer& transfer, Variant variant) const {
  if (!is_gated(transfer, variant)) return false;
  FusedCall call;
  transfer.gates()->complete(call);
  return !call.crosses_bus;
}

SiteGates Faces::gates_of(const Transfer& transfer, const FusedCall& call) const {
  SiteGates gates{.sends = call.pack.gates,
                  .receives = call.unpack.field != nullptr ? call.unpack.gates : nullptr,
                  .faces = 2 * static_cast<unsigned>(std::popcount(dimensions_)),
                  .state = call.state};
  for (unsigned face = 0; face < gates.faces; ++face) {
    gates.send_gate[face] = static_cast<unsigned char>(transfer.gates()->first_sharer(true, face));
    gates.receives_in_use |= 1U << transfer.gates()->first_sharer(false, face);
  }
  return gates;
}

void Faces::send(Transfer& transfer, Variant variant, bool awaits, Stream stream) const {
  if (!is_gated(transfer, variant)) {
    pack(transfer, variant, stream);
    return awaits ? transfer.send_and_await_all(stream) : transfer.send(stream);
  }
  GatedLaunches([&](const FusedCall& call) {
    launch_pack(zones(transfer.send_places()), dimensions_, {stream, gates_of(transfer, call)});
  }).run_in(transfer, false, stream);
  if (awaits) transfer.await_all(stream);
}

void Faces::exchange_gated(Transfer& transfer, bool overlapped, Stream stream,
                           const std::function<void(const SiteGates&)>& reader) const {
  GatedLaunches([&](const FusedCall& call) {
    SiteGates gates = gates_of(transfer, call);
    gates.overlapped = overlapped;
    launch_pack(zones(transfer.send_places()), dimensions_, {stream, gates});
    reader({.receives = gates.receives,
            .receives_in_use = gates.receives_in_use,
            .state = gates.state});
  }).run_in(transfer, true, stream);
}

}  // namespace seam::detail::qcd
