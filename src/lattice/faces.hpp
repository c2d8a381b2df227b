// The faces of a field as segments of the exchange: their sizes, their places, and packing them.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "lattice/state.hpp"

namespace seam::detail::qcd {

using lattice::Halo;

/// The largest chunk that a kernel loads at once. Faces are whole numbers of these.
inline constexpr std::size_t face_word_bytes = 16;

/// The segment that carries a zone, among those of `dimensions`.
std::size_t face_segment(Dimensions dimensions, int mu, Side side);

/// One call's faces. Cheap to make.
class Faces {
 public:
  /// Local. Checks the arguments. With `slice_by_dimension`, only slice mu travels along mu.
  Faces(const Spinor& field, const Halo& halo, bool slice_by_dimension = false);

  [[nodiscard]] LatticeState& state() const { return state_; }
  [[nodiscard]] Stream stream() const { return halo_.stream; }
  [[nodiscard]] const Copies& copies() const { return copies_; }
  /// Those that communicate.
  [[nodiscard]] Dimensions dimensions() const { return dimensions_; }

  /// The zones at these places, or with none only their shapes.
  [[nodiscard]] Ghosts zones(Places places = {}) const;

  /// All that the ranks must agree on.
  [[nodiscard]] std::string signature(std::string_view name) const;

  /// For a receiver that can multiply projected t faces by `t_factor`. Where that is exact, they
  /// then travel as they lie in the field.
  void leave_t_factor_to_receiver();
  [[nodiscard]] int t_factor() const { return t_factor_; }

  /// Collective. Sees to it that `slots` exchanges are tuned and allocated, and returns their
  /// engine. `make_trial` is called only if there is work to do, and need not name the variants.
  template <class MakeTrial>
  Engine& prepared_engine(std::string_view name, std::span<const Cut> cuts, int slots,
                          MakeTrial&& make_trial) const {
    Engine* engine = find_engine(name, cuts);
    if (engine != nullptr && engine->is_prepared(face_word_bytes, slots - 1) &&
        !engine->is_provisional(face_word_bytes)) {
      return *engine;
    }
    return prepare(engine, name, cuts, slots, make_trial());
  }

  /// What the tuner's number stands for. An exchange alone has no `cuts`.
  [[nodiscard]] Variant variant(std::span<const Cut> cuts, int number) const;

  /// Collective. Opens the transfer and packs into it.
  void pack(Transfer& transfer, Variant variant, Stream stream) const;
  /// Collective. The same, and sends. With `awaits`, also awaits all.
  void send(Transfer& transfer, Variant variant, bool awaits, Stream stream) const;

  [[nodiscard]] bool can_await_in_pack(const Transfer& transfer, Variant variant) const;
  /// Collective, if so. A whole exchange whose flags the kernels pass. `reader` launches what
  /// follows the pack, and gives the gates to the last kernel that reads the zones.
  void exchange_gated(Transfer& transfer, bool overlapped, Stream stream,
                      const std::function<void(const SiteGates&)>& reader) const;

 private:
  void check_arguments() const;
  [[nodiscard]] int zone_stride(int mu) const;
  [[nodiscard]] std::string label(std::string_view name) const;
  [[nodiscard]] Pattern pattern() const;
  [[nodiscard]] Engine* find_engine(std::string_view name, std::span<const Cut> cuts) const;
  Engine& prepare(Engine* engine, std::string_view name, std::span<const Cut> cuts, int slots,
                  Trial trial) const;
  [[nodiscard]] bool can_copy_t() const;
  void copy_t_faces(const Ghosts& targets, Stream stream) const;
  void launch_pack(const Ghosts& targets, Dimensions dimensions, const Launch& how) const;
  [[nodiscard]] bool is_gated(const Transfer& transfer, Variant variant) const;
  [[nodiscard]] SiteGates gates_of(const Transfer& transfer, const FusedCall& call) const;

  LatticeState& state_;
  SpinorFormat format_;
  SpinorView field_;
  Halo halo_;
  bool slice_by_dimension_;
  Copies copies_;
  Dimensions dimensions_;
  FaceShape shape_;
  int t_factor_ = 1;
};

/// Collective. `lattice::start`, or unless it `sends` `lattice::pack`, for faces that are checked.
lattice::PendingHalo start_exchange(const Lattice& lattice, const Faces& faces, bool sends = true);

}  // namespace seam::detail::qcd
