#include "lattice/faces.hpp"

#include <algorithm>
#include <bit>

#include "lattice/grid.hpp"
#include "lattice/layout.hpp"

namespace seam::detail::qcd {

std::size_t face_segment(Dimensions dimensions, int mu, Side side) {
  return times(2, std::popcount(dimensions & (only(mu) - 1))) + static_cast<std::size_t>(side);
}

Faces::Faces(const Spinor& field, const Halo& halo, bool slice_by_dimension)
    : state_(state_of(field)),
      format_(field.format()),
      field_(field.view()),
      halo_(halo),
      slice_by_dimension_(slice_by_dimension),
      copies_(copies_of(format_)),
      dimensions_(halo.dimensions & state_.place.box.partitioned),
      shape_{{},
             halo.depth,
             halo.project ? 12 : field_.reals,
             format_.precision,
             halo.wire.value_or(format_.precision)} {
  check_arguments();
  if (slice_by_dimension) copies_.slices = 1;
  for (int mu = 0; mu < 4; ++mu) {
    if (!holds(dimensions_, mu)) continue;
    const SpinorView zone = lay_out(nullptr, copies_, zone_stride(mu), shape_.reals, shape_.wire);
    shape_.words[static_cast<std::size_t>(mu)] =
        zone.slice_bytes / face_word_bytes * static_cast<std::size_t>(copies_.count());
  }
}

void Faces::check_arguments() const {
  check_precision(shape_.wire);
  if (halo_.depth < 1 || halo_.depth > 3) {
    fail(ErrorCode::invalid_argument, "the halo's depth is ", halo_.depth,
         ", but must be 1, 2 or 3");
  }
  if (halo_.dimensions > all_dimensions) {
    fail(ErrorCode::invalid_argument, "the dimensions are a mask below 16, not ", halo_.dimensions);
  }
  for (int mu = 0; mu < 4; ++mu) {
    if (holds(dimensions_, mu) && halo_.depth > state_.place.box.extents[mu]) {
      fail(ErrorCode::invalid_argument, "a halo of depth ", halo_.depth,
           " is deeper than the local extent ", state_.place.box.extents[mu], " in ",
           dimension_names[mu]);
    }
  }
  if ((halo_.project || halo_.twist) &&
      (format_.spins != 4 || format_.colours != 3 || format_.basis != lattice::Basis::ukqcd)) {
    fail(ErrorCode::invalid_argument,
         "projecting and twisting need 4 spins and 3 colours, in the UKQCD basis");
  }
  if (!halo_.twist) return;
  if (halo_.twist->doublet && (format_.slices % 2 != 0 || format_.five_d_parity)) {
    fail(ErrorCode::invalid_argument, "a doublet needs an even number of slices, and 4-d parity");
  }
  if (!halo_.twist->doublet && halo_.twist->c != 0) {
    fail(ErrorCode::invalid_argument, "the twist's c mixes two flavours, so it needs a doublet");
  }
}

// Eight sites of any format are a whole number of words.
int Faces::zone_stride(int mu) const {
  return (halo_.depth * face_sites(state_.place.box, mu) + 7) / 8 * 8;
}

Ghosts Faces::zones(Places places) const {
  Ghosts ghosts{state_.place.box, halo_.depth, dimensions_, {}};
  for (int mu = 0; mu < 4; ++mu) {
    if (!holds(dimensions_, mu)) continue;
    for (const Side side : {Side::backward, Side::forward}) {
      std::byte* data = nullptr;
      if (!places.on_host.empty()) {
        data = address_of(places.on_host[face_segment(dimensions_, mu, side)], face_word_bytes);
      }
      ghosts.zone[mu][static_cast<int>(side)] =
          lay_out(data, copies_, zone_stride(mu), shape_.reals, shape_.wire);
    }
  }
  return ghosts;
}

// A channel is the zone that a face fills, so two faces to one rank stay apart.
Pattern Faces::pattern() const {
  Pattern pattern;
  for (int zone = 0; zone < 8; ++zone) {
    const std::uint64_t words = shape_.words[static_cast<std::size_t>(zone / 2)];
    if (words == 0) continue;
    pattern.padded |= zone_stride(zone / 2) != halo_.depth * face_sites(state_.place.box, zone / 2);
    pattern.sends.push_back({state_.neighbour[zone ^ 1], zone, words});
    pattern.receives.push_back({state_.neighbour[zone], zone, words});
  }
  return pattern;
}

std::string Faces::label(std::string_view name) const {
  const int* extent = state_.place.box.extents;
  return concat(name, ":", shape_text({extent[0], extent[1], extent[2], extent[3]}), ":mask",
                dimensions_, ":depth", shape_.depth, ":", copies_.count(), "x", shape_.reals, ":",
                precision_name(shape_.field), ":", precision_name(shape_.wire));
}

std::string Faces::signature(std::string_view name) const {
  std::string text = concat("halo ", label(name), " from parity ", copies_.first_parity,
                            halo_.dagger ? ", dagger" : "");
  if (const auto& twist = halo_.twist) {
    text += concat(", twist ", twist->a, " ", twist->b, " ", twist->c,
                   twist->doublet ? " of a doublet" : "");
  }
  return text;
}

Engine* Faces::find_engine(std::string_view name, std::span<const Cut> cuts) const {
  for (const FaceEngine& known : state_.engines) {
    if (known.shape == shape_ && known.name == name && std::ranges::equal(known.cuts, cuts))
      return known.engine.get();
  }
  return nullptr;
}

Engine& Faces::prepare(Engine* engine, std::string_view name, std::span<const Cut> cuts, int slots,
                       Trial trial) const {
  state_.refuse_while_capturing(stream(), "a halo's first use; run the call once before");
  const auto subject = [&] {
    std::string text = signature(name);
    for (const Cut cut : cuts) text += concat(", ", cut_name(cut));
    return text;
  };
  state_.agree_to_prepare(subject, slots);
  Device& device = state_.device();
  if (engine == nullptr) {
    auto made = std::make_unique<Engine>(state_.context, std::vector{pattern()},
                                         device.passes_site_gates());
    engine = made.get();
    state_.engines.push_back({shape_, std::string(name), cuts, std::move(made)});
  }
  // The tuner reads the field on a stream of its own.
  device.synchronize(stream());
  trial.label = label(name);
  for (const Cut cut : cuts) trial.variants.emplace_back(cut_name(cut));
  // On the host, a copy is no more than another kernel.
  if (can_copy_t() && !device.uses_host_memory()) {
    if (cuts.empty()) trial.variants.emplace_back("exchange");
    trial.optional_variants = trial.variants.size();
    for (std::size_t k = 0; k < trial.optional_variants; ++k)
      trial.variants.push_back(trial.variants[k] + "+t_copies");
  }
  // Options that fix the transport and `boundary=per_dimension` promise that nothing is tuned.
  if (cuts.size() > 1 && cuts.back() == Cut::deferred) ++trial.optional_variants;
  engine->prepare(face_word_bytes, slots, state_.slots.lowest_free(), trial);
  return *engine;
}

// Calls of one shape share their engine, whether or not copies will do for them.
Variant Faces::variant(std::span<const Cut> cuts, int number) const {
  const auto position = static_cast<std::size_t>(number);
  return {
      cuts.empty() ? Cut{} : cuts[position % cuts.size()],
      state_.copies_t.value_or(position >= std::max<std::size_t>(cuts.size(), 1)) && can_copy_t()};
}

}  // namespace seam::detail::qcd
