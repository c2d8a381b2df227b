// The kernels that every back end supplies. Each is planned once from plain lists, in
// whatever form suits the back end, and then runs for any type, op and layout. Running never
// allocates or waits, and one plan may run on several streams at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <seam/field.hpp>
#include <span>
#include <vector>

#include "base/lists.hpp"
#include "kernels/arguments.hpp"
#include "kernels/buffer.hpp"

namespace seam::detail {

/// A group kernel may pass over the field in slabs, each short enough to stay in cache, and a
/// fold can then follow it slab by slab. These are some of them; by default all.
struct Slabs {
  Index begin = 0;
  Index end = ~Index{0};
};

/// Row r folds `sources[r]` from the left, starting with the first, and stores the result to all
/// of `targets[r]`. No sources give the identity; one source is copied bit for bit. A location
/// that one row stores to is touched by no other row.
struct FoldRows {
  Lists<Location> sources{};
  Lists<Location> targets{};
  /// Per row, what `Reducer::average` divides by; 0 and 1 mean no division. Empty: none anywhere.
  std::vector<std::uint64_t> divisors{};
  /// For each slab after the first, the number of rows before it.
  std::vector<Index> slab_starts{};
  /// All locations are in fields, a row's divisor is its number of sources, and no call will mask,
  /// or sort or replace several sources. A back end may then have a faster form.
  bool plain = false;
  /// If not 0, the `plain` rows run in place on a field of this many points. Each then reads and
  /// stores points of its own, and lists them in ascending order. If 0, their two fields are apart.
  std::size_t points_in_place = 0;
};

/// All that a fold takes but its fields.
struct FoldSettings {
  Reducer reducer{};
  const Place* source_places = nullptr;  ///< In device memory, by segment.
  const Place* target_places = nullptr;
  MaskBits mask{};          ///< Applies to targets in the field.
  void* scratch = nullptr;  ///< For `Reducer::sorted`: `scratch_words()` words of device memory.
  Slabs slabs{};
};

struct FoldCall : FoldSettings {
  /// The fields that sources and targets refer to. They agree in all but their pointers and
  /// `point_stride`, and may be the same.
  FieldPart from{};
  FieldPart to{};
};

class FoldKernel {
 public:
  virtual ~FoldKernel() = default;
  /// Room to sort long rows in, so that a row of m sources costs O(m log m).
  [[nodiscard]] virtual std::size_t scratch_words() const = 0;
  virtual void run(const FoldCall& call, Stream stream) const = 0;
};

/// One received word to combine into its target, in no fixed order.
struct Update {
  Location source;
  Location target;
  bool repeated = false;  ///< Another update has the same target, so this one must be atomic.
};

class UpdateKernel {
 public:
  virtual ~UpdateKernel() = default;
  /// Reads `reducer.scalar`, `reducer.combine`, `to` and the places.
  virtual void run(const FoldCall& call, Stream stream) const = 0;
};

/// A mask in the form that one GroupKernel wants.
class GroupMask {
 public:
  virtual ~GroupMask() = default;
};

struct GroupCall {
  Reducer reducer{};  ///< Never `replace`. `average` divides by the size of the group.
  FieldPart field{};
  const GroupMask* mask = nullptr;
  MaskBits mask_bits{};  ///< The same mask.
  Slabs slabs{};
};

/// The hot path: every member of a group becomes the left fold of the group, in place. It stores
/// to members and masked points only.
class GroupKernel {
 public:
  /// Larger groups go through a FoldKernel.
  static constexpr std::size_t max_members = 64;

  virtual ~GroupKernel() = default;
  [[nodiscard]] virtual Index slab_count() const { return 1; }
  [[nodiscard]] virtual Index slab_of(Index /*point*/) const { return 0; }
  /// One ascending list of points for all components, or one for each. All of them are zero after
  /// `run`, members or not. `members` says of every point whether it is in a group.
  [[nodiscard]] virtual std::unique_ptr<GroupMask> plan_mask(
      const Lists<Index>& masked, const std::vector<bool>& members) const = 0;
  virtual void run(const GroupCall& call, Stream stream) const = 0;
};

class MoveKernel {
 public:
  virtual ~MoveKernel() = default;
  /// `word_bytes` is a multiple of 4.
  virtual void run(std::size_t word_bytes, Stream stream) const = 0;
};

struct SiteKernel;
struct TeamKernel;

/// The halo of one operation. Segments below `sends` or `receives` are messages, each with a row.
struct FusedRows {
  const FoldRows& pack;
  const FoldRows& unpack;
  std::size_t sends = 0;
  std::size_t receives = 0;
  const GroupKernel* groups = nullptr;  ///< Runs with the unpack, whose points are in no group.
};

struct FusedCall {
  struct Side {
    const FieldPart* field = nullptr;  ///< All of it. Null: this side is not run.
    const Place* places = nullptr;     ///< In device memory, by segment, as are the gates.
    const Gate* gates = nullptr;
  };

  Side pack{};
  Side unpack{};
  GateState* state = nullptr;
  bool crosses_bus = false;  ///< Some messages lie in host memory.
  Reducer reducer{};         ///< Never `sorted`. The pack does not average.
  MaskBits mask{};
  const GroupMask* group_mask = nullptr;
};

/// Packs, reduces the groups and unpacks, with the bits of the separate kernels. It awaits and
/// raises each message's flags itself, so the whole operation can be one launch.
class FusedKernel {
 public:
  virtual ~FusedKernel() = default;
  /// The most scalars in a word that it takes.
  [[nodiscard]] virtual int max_components() const = 0;
  virtual void run(const FusedCall& call, Stream stream) const = 0;
  /// An unpack that `crosses_bus` waits for the host only so long, since the host may be waiting
  /// for it. Once the host has raised all its flags, this does whatever was left.
  virtual void take_up(const FusedCall& call, Stream stream) const = 0;
};

/// Planning is local and complete on return. Empty lists give a kernel that launches nothing.
class Kernels {
 public:
  virtual ~Kernels() = default;
  [[nodiscard]] virtual std::unique_ptr<FoldKernel> plan_fold(const FoldRows& rows) = 0;
  [[nodiscard]] virtual std::unique_ptr<UpdateKernel> plan_updates(
      std::span<const Update> updates) = 0;
  /// Disjoint groups of 2 to `max_members` ascending points below `points`, in the order of their
  /// first members.
  [[nodiscard]] virtual std::unique_ptr<GroupKernel> plan_groups(const Lists<Index>& groups,
                                                                 std::size_t points) = 0;
  [[nodiscard]] virtual std::unique_ptr<MoveKernel> plan_moves(std::span<const Move> moves) = 0;
  /// Optional: null if the back end has none, or none for these rows.
  [[nodiscard]] virtual std::unique_ptr<FusedKernel> plan_fused(const FusedRows& /*rows*/) {
    return nullptr;
  }
  /// Runs a lattice kernel, which needs no plan, for each of its sites and copies.
  virtual void run_sites(const SiteKernel& kernel, Stream stream) = 0;
  /// Runs a kernel of a transform or an inner product, whose caller keeps the plan.
  virtual void run_teams(const TeamKernel& kernel, Stream stream) = 0;
};

/// Defined under kernels/. The allocator outlives the result and all that it plans.
std::unique_ptr<Kernels> make_host_kernels(int threads);
std::unique_ptr<Kernels> make_gpu_kernels(Allocator& allocator);

}  // namespace seam::detail
