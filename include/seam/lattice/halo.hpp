// The halo exchange of a spinor field, alone or overlapped with the caller's kernels.
//
// In each partitioned dimension a rank sends its first `depth` layers backward and its last `depth`
// forward. With `project`, a site travels as the upper two spins h of (1 + s gamma_mu) psi, or
// for 1 - gamma_t the lower two. s is -1 for sites sent backward and +1 for those sent forward;
// `dagger` negates it.
#pragma once

#include <seam/export.h>

#include <functional>
#include <memory>
#include <optional>
#include <seam/field.hpp>
#include <seam/lattice/spinor.hpp>
#include <seam/lattice/view.hpp>
#include <string>
#include <vector>

namespace seam::lattice {

/// Sends a (psi + i b gamma_5 psi) in place of psi. In a doublet, slices 2n and 2n + 1 are the
/// flavours, and what is sent is a (psi +- i b gamma_5 psi + c psi_other), with + for the first.
/// `dagger` negates b.
struct Twist {
  double a = 1;
  double b = 0;
  double c = 0;
  bool doublet = false;
};

/// What to exchange. All of the field's slices and parities travel; pass a view for fewer.
struct Halo {
  int depth = 1;  ///< 1 to 3.
  bool project = false;
  bool dagger = false;
  std::optional<Twist> twist{};
  std::optional<Precision> wire{};  ///< Of the ghost zones. By default the field's.
  /// Partitioned dimensions that are left out do not communicate in this call.
  Dimensions dimensions = all_dimensions;
  Stream stream{};
};

/// An exchange in flight, and its ghost zones. Exchanges may be waited for and released in any
/// order that all ranks share.
class [[nodiscard]] SEAM_API PendingHalo {
 public:
  PendingHalo() noexcept = default;
  PendingHalo(PendingHalo&& other) noexcept;
  PendingHalo& operator=(PendingHalo&& other) noexcept;
  /// Calls `release`. An error there disables the lattice.
  ~PendingHalo();

  /// Collective. Sends the faces that `pack` has left for the host. It waits for the pack, but not
  /// for later work on the stream. A second call does nothing, and `wait` and `release` call it.
  void send();

  /// Local, once sent. Moves messages along, and says whether `wait` for this zone would return at
  /// once.
  bool test(int mu, Side side);
  /// Collective. Later work on the exchange's stream may read this zone, or all of them.
  void wait(int mu, Side side);
  void wait();

  /// Local. Valid until `release`.
  [[nodiscard]] Ghosts ghosts() const;
  /// Local, after `wait`. Copies a zone as `Spinor::store` does, but in the field's own basis:
  /// [parity][slice][face index][spin][colour][re, im].
  void store(int mu, Side side, const Field& to) const;

  /// Collective. Gives up the zones once the stream gets here. A second call does nothing.
  /// A graph must capture both `start` and this, or neither; else it throws and keeps the zones.
  void release();

 private:
  friend struct detail::Access;
  std::shared_ptr<detail::qcd::LatticeState> state_;
  int slot_ = 0;
};

/// Collective. Tunes and allocates, so that such an exchange never does while the lattice has at
/// most `in_flight` exchanges under way, of any shape and this one included.
SEAM_API void prepare(const Spinor& field, const Halo& halo = {}, int in_flight = 1);

/// Collective. Packs the faces and sends them. Later work on the stream may change the field.
SEAM_API PendingHalo start(const Spinor& field, const Halo& halo = {});

/// Collective. The part of `start` that only queues work. `PendingHalo::send` does the host's part,
/// which through MPI is to wait for the pack and send. Faces that need no host leave before that.
SEAM_API PendingHalo pack(const Spinor& field, const Halo& halo = {});

/// Collective. `start`, then `wait`.
SEAM_API PendingHalo exchange(const Spinor& field, const Halo& halo = {});

/// The caller's operator, as functions that launch its kernels on the stream they are given. It
/// has `interior` and `boundary`, or `single_pass`, or all three.
struct Stencil {
  /// All that needs no ghost zone.
  std::function<void(Stream)> interior{};
  /// Adds what comes from the zones of some dimensions: all at once under `boundary=fused`, else
  /// one at a time, in the order t, z, y, x.
  std::function<void(const Ghosts&, Dimensions, Stream)> boundary{};
  /// Optional. Other work to do while the messages travel.
  std::function<void(Stream)> extra{};
  /// What the functions write. The tuner calls them many times, and then restores these fields.
  std::vector<Spinor> outputs{};
  /// Stencils of different names are tuned apart. No spaces.
  std::string name = "stencil";
  /// The whole operator, once all zones are in. If there is an interior too, the tuner chooses
  /// between them under `boundary=auto`.
  std::function<void(const Ghosts&, Stream)> single_pass{};
};

/// Collective. Exchanges the halo of `in` while the interior runs, and then runs the boundary.
/// What the stencil throws is passed on once the exchange is over, so no other rank is left
/// waiting.
SEAM_API void apply(const Stencil& stencil, const Spinor& in, const Halo& halo = {});

}  // namespace seam::lattice
