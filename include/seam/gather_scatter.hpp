// Gather-scatter: u <- Q Q^T u.
//
// Every rank gives each of its points a 64-bit id. Points with the same |id|, on any rank, form a
// group, and `apply` replaces each of them by the reduction of the group:
//
//     u[i] <- op { u[j] : |id[j]| = |id[i]| }
//
// A point with id 0 takes no part. A negative id flags its point: a flagged point receives the
// result but does not contribute, and under `transpose` contributes but does not receive. A group
// without a contributor receives the identity of the op.
//
// Q maps a compact vector, with one entry per group on the rank that owns it, to the points.
// `scatter` is Q and `gather` is Q^T. Only an unflagged point can own its group.
#pragma once

#include <mpi.h>
#include <seam/export.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <seam/error.hpp>
#include <seam/field.hpp>
#include <seam/options.hpp>
#include <seam/transform.hpp>
#include <span>
#include <utility>
#include <vector>

namespace seam {

namespace detail {
class Device;
class GatherScatterState;
struct MaskState;
struct Access;

template <class T>
concept DotResult = std::same_as<T, double> || std::same_as<T, std::complex<double>>;

/// Ids held as `long long` where `int64_t` is `long`, or the other way round.
template <class A>
concept OtherIds = Array<A&> && type_of<std::remove_const_t<Element<A&>>> == Type::int64 &&
                   !std::convertible_to<A&, std::span<const std::int64_t>> &&
                   !std::is_pointer_v<std::remove_const_t<A>>;
}  // namespace detail

/// Local entries to set to zero after a reduction. Made by `GatherScatter::mask`, for that handle.
class Mask {
 private:
  friend struct detail::Access;
  std::shared_ptr<const detail::MaskState> state_;
};

/// The full form of an operation's arguments: `gs.apply(u, {.op = Op::average, .mask = &walls})`.
struct Apply {
  Op op = Op::sum;
  bool transpose = false;
  const Mask* mask = nullptr;
  Stream stream{};
  const Transform* transform = nullptr;  ///< For a sum of floating-point values.
  bool ignore_flags = false;             ///< As if every id were |id|.
};

/// The operations of a handle, as `prepare` names them.
enum class Action {
  apply,
  apply_transposed,
  gather,
  scatter,
  update_ghosts,
  reduce_ghosts,
  apply_ignoring_flags,
  gather_owned
};

/// A rank that shares points with this one, and the words that one `apply` moves each way.
struct Peer {
  int rank = 0;
  std::size_t words_sent = 0;
  std::size_t words_received = 0;
};

/// An operation in flight. Operations may finish in any order that all ranks share.
class [[nodiscard]] SEAM_API Pending {
 public:
  Pending() noexcept = default;
  Pending(Pending&& other) noexcept;
  /// Finishes the operation that this object held, as the destructor does.
  Pending& operator=(Pending&& other) noexcept;
  /// Finishes the operation if `finish` was not called. An error there disables the handle.
  ~Pending();

  /// Local. Moves messages along without blocking, and never touches the field. Returns true once
  /// nothing is left for it to move.
  bool progress();

  /// Collective. Completes the operation, in order on its stream. A second call does nothing.
  void finish();

 private:
  friend struct detail::Access;
  std::shared_ptr<detail::GatherScatterState> state_;
  int slot_ = 0;
};

/// One thread at a time may use a handle. Destroying it is collective.
class SEAM_API GatherScatter {
 public:
  /// Collective. Duplicates `comm`, keeps no pointer to `ids`, and uses the current device.
  GatherScatter(MPI_Comm comm, std::span<const std::int64_t> ids, const Options& options = {});

  template <class Ids>
    requires detail::OtherIds<const Ids>
  GatherScatter(MPI_Comm comm, const Ids& ids, const Options& options = {})
      : GatherScatter(comm, std::vector<std::int64_t>(std::begin(ids), std::end(ids)), options) {}

  /// For <seam/kokkos.hpp>, which brings its own back end.
  GatherScatter(MPI_Comm comm, std::span<const std::int64_t> ids, const Options& options,
                std::shared_ptr<detail::Device> device);

  GatherScatter(GatherScatter&&) noexcept = default;
  GatherScatter& operator=(GatherScatter&&) noexcept = default;
  ~GatherScatter() = default;

  /// Collective. Tunes and allocates, so that up to `in_flight` such operations never do. The
  /// tuner calls `overlap`, if given, where the caller's own work would go.
  void prepare(Type type, int width = 1, int in_flight = 1,
               const std::function<void(Stream)>& overlap = {}, Action action = Action::apply);

  /// Collective.
  void apply(const Field& u, Op op = Op::sum, Stream stream = {});
  void apply(const Field& u, const Apply& how);

  /// Collective. Sends the entries shared with other ranks. Until `finish` those may be read but
  /// not written; all others are the caller's to compute. A transform overwrites at once the
  /// entries that its rows connect with shared ones, so those must be ready too, and left alone.
  Pending start(const Field& u, Op op = Op::sum, Stream stream = {});
  Pending start(const Field& u, const Apply& how);

  /// Collective. Reduces all copies of each group, flagged or not, into `owned_count()` entries.
  void gather(const ConstField& points, const Field& owned, Op op = Op::sum, Stream stream = {});
  Pending start_gather(const ConstField& points, const Field& owned, Op op = Op::sum,
                       Stream stream = {});
  /// `finish` reads `points`, so a temporary container would be gone too soon.
  template <detail::Temporary A>
  Pending start_gather(A&& points, const Field& owned, Op op = Op::sum,
                       Stream stream = {}) = delete;
  /// The same with a mask or a transform, which act on a copy of `points`.
  void gather(const ConstField& points, const Field& owned, const Apply& how);
  Pending start_gather(const ConstField& points, const Field& owned, const Apply& how);
  template <detail::Temporary A>
  Pending start_gather(A&& points, const Field& owned, const Apply& how) = delete;

  /// Collective. Copies the points that own their groups, and no others, into `owned_count()`
  /// entries. It sends nothing.
  void gather_owned(const ConstField& points, const Field& owned, Stream stream = {});

  /// Collective. Copies each owned entry to all points of its group. Points whose group has no
  /// owner keep their values.
  void scatter(const ConstField& owned, const Field& points, Stream stream = {});
  Pending start_scatter(const ConstField& owned, const Field& points, Stream stream = {});
  /// `finish` reads `owned`, so a temporary container would be gone too soon.
  template <detail::Temporary A>
  Pending start_scatter(A&& owned, const Field& points, Stream stream = {}) = delete;
  /// The same with a mask or a transform. These are templates so that `{}` still means a stream.
  template <class = void>
  void scatter(const ConstField& owned, const Field& points, const Apply& how) {
    scatter_with(owned, points, how);
  }
  template <class = void>
  Pending start_scatter(const ConstField& owned, const Field& points, const Apply& how) {
    return start_scatter_with(owned, points, how);
  }
  template <detail::Temporary A>
  Pending start_scatter(A&& owned, const Field& points, const Apply& how) = delete;

  /// Collective. `compact` has the owned entries and then `ghost_count()` ghosts: the groups
  /// that have points here and an owner elsewhere. Copies each owner's entry to its ghosts.
  void update_ghosts(const Field& compact, Stream stream = {});
  Pending start_update_ghosts(const Field& compact, Stream stream = {});

  /// Collective. Reduces the ghosts into their owners' entries, and leaves the ghosts as they are.
  void reduce_ghosts(const Field& compact, Op op = Op::sum, Stream stream = {});
  Pending start_reduce_ghosts(const Field& compact, Op op = Op::sum, Stream stream = {});

  /// Collective. The sum of conj(u) v over all ranks and components, in double precision. Each
  /// group counts once, and so does each point with id 0, so all copies of a point must be equal.
  /// If they differ as a transform left them, pass that on all ranks: a copy that it leaves alone
  /// counts. Complex fields need a complex `Result`, which plain arrays of them imply.
  template <detail::DotResult Result = double>
  [[nodiscard]] Result dot(const ConstField& u, const ConstField& v, Stream stream = {},
                           const Transform* transform = nullptr) {
    Result result{};
    dot_to_host({u, v}, std::span(&result, 1), stream, transform);
    return result;
  }
  template <detail::Array A>
    requires(type_of<std::remove_const_t<detail::Element<A>>> >= Type::complex64)
  [[nodiscard]] std::complex<double> dot(A&& u, const ConstField& v, Stream stream = {},
                                         const Transform* transform = nullptr) {
    return dot<std::complex<double>>(ConstField(u), v, stream, transform);
  }

  /// Collective. Several products of fields of one type and width, in one pass and one message:
  /// `gs.dot({{r, z}, {r, r}}, results)`. `results` is an array of double, or for complex fields of
  /// complex double. In device memory, it is written in order on the stream.
  void dot(std::span<const std::pair<ConstField, ConstField>> pairs, const Field& results,
           Stream stream = {}, const Transform* transform = nullptr);
  void dot(std::initializer_list<std::pair<ConstField, ConstField>> pairs, const Field& results,
           Stream stream = {}, const Transform* transform = nullptr) {
    dot(std::span(pairs), results, stream, transform);
  }

  /// Local. Plans T from its rows, and keeps no reference to them.
  [[nodiscard]] Transform transform(const TransformRows& rows) const;

  /// Local. A mask that zeroes the same points in every component.
  [[nodiscard]] Mask mask(std::span<const std::int64_t> points) const;
  /// Local. A mask with one list of points for each component.
  [[nodiscard]] Mask mask(std::span<const std::vector<std::int64_t>> points_by_component) const;

  // The queries are local.

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::size_t owned_count() const;
  [[nodiscard]] std::size_t ghost_count() const;
  /// Distinct nonzero |id| on all ranks.
  [[nodiscard]] std::uint64_t global_unique_count() const;
  /// For each point, the size of its group over all ranks; 0 for id 0.
  [[nodiscard]] std::vector<std::int64_t> multiplicity() const;
  /// The points that own their group, ascending: entry k of a compact vector is the k-th of them.
  [[nodiscard]] std::vector<std::int64_t> owned_points() const;
  /// For each point, its entry in a compact vector; -1 if its group has no owner or its id is 0.
  [[nodiscard]] std::vector<std::int64_t> compact_index() const;
  /// The elements, ascending, that hold a point shared with another rank.
  [[nodiscard]] std::vector<std::int64_t> boundary_elements(std::size_t points_per_element) const;
  /// Ascending by rank, and the same on every route.
  [[nodiscard]] std::vector<Peer> peers() const;
  [[nodiscard]] Description describe() const;
  [[nodiscard]] Counters counters() const;

 private:
  friend struct detail::Access;
  void scatter_with(const ConstField& owned, const Field& points, const Apply& how);
  Pending start_scatter_with(const ConstField& owned, const Field& points, const Apply& how);
  void dot_to_host(const std::pair<ConstField, ConstField>& pair, const Field& result,
                   Stream stream, const Transform* transform);

  std::shared_ptr<detail::GatherScatterState> state_;
};

/// Collective. Flags every point except the one that owns its group. Of the ranks with an
/// unflagged copy, in ascending order, the owner is number |id| mod their count; on that rank it
/// is the first unflagged copy.
SEAM_API void unique(MPI_Comm comm, std::span<std::int64_t> ids, const Options& options = {});

template <class Ids>
  requires detail::OtherIds<std::remove_reference_t<Ids>>
void unique(MPI_Comm comm, Ids&& ids, const Options& options = {}) {
  std::vector<std::int64_t> flagged(std::begin(ids), std::end(ids));
  unique(comm, flagged, options);
  for (std::size_t i = 0; i < flagged.size(); ++i) std::data(ids)[i] = flagged[i];
}

}  // namespace seam
