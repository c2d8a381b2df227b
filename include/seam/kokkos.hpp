// GatherScatter and Exchange for Kokkos Views, and a lattice. Link with Seam::kokkos.
//
//     seam::kokkos::GatherScatter gs(space, comm, ids);
//     gs.apply(space, u);
//
// Each operation is that of the plain handle, ordered on the execution-space instance that it is
// given: there are no copies and no global fence. Cuda and HIP spaces run Seam's own GPU kernels on
// the instance's stream. Other spaces, and any under `backend=kokkos`, run Kokkos kernels.
//
// Destroy handles before Kokkos::finalize, and keep a View alive while an operation has it.
#pragma once

#include <seam/kokkos/binding.hpp>
#include <seam/kokkos/views.hpp>
#include <seam/lattice.hpp>
#include <seam/seam.hpp>
#include <utility>

namespace seam::kokkos {

template <class Space = Kokkos::DefaultExecutionSpace>
class GatherScatter : detail::KokkosBinding<Space>, seam::GatherScatter {
  using Binding = detail::KokkosBinding<Space>;
  using Plain = seam::GatherScatter;

 public:
  /// Collective. `ids` are in host memory. Set-up runs on `space`.
  GatherScatter(const Space& space, MPI_Comm comm, std::span<const std::int64_t> ids,
                const Options& options = {})
      : Binding(space, options), Plain(comm, ids, Binding::options(), Binding::device()) {}

  /// `how.stream` is ignored.
  void apply(const Space& space, const detail::WritableIn<Space> auto& u, const Apply& how) {
    Plain::apply(field(u), on(space, how));
  }
  void apply(const Space& space, const detail::WritableIn<Space> auto& u, Op op = Op::sum) {
    Plain::apply(field(u), op, stream(space));
  }
  Pending start(const Space& space, const detail::WritableIn<Space> auto& u, const Apply& how) {
    return Plain::start(field(u), on(space, how));
  }
  Pending start(const Space& space, const detail::WritableIn<Space> auto& u, Op op = Op::sum) {
    return Plain::start(field(u), op, stream(space));
  }

  void gather(const Space& space, const detail::ReadableIn<Space> auto& points,
              const detail::WritableIn<Space> auto& owned, Op op = Op::sum) {
    Plain::gather(field(points), field(owned), op, stream(space));
  }
  Pending start_gather(const Space& space, const detail::ReadableIn<Space> auto& points,
                       const detail::WritableIn<Space> auto& owned, Op op = Op::sum) {
    return Plain::start_gather(field(points), field(owned), op, stream(space));
  }
  void gather(const Space& space, const detail::ReadableIn<Space> auto& points,
              const detail::WritableIn<Space> auto& owned, const Apply& how) {
    Plain::gather(field(points), field(owned), on(space, how));
  }
  Pending start_gather(const Space& space, const detail::ReadableIn<Space> auto& points,
                       const detail::WritableIn<Space> auto& owned, const Apply& how) {
    return Plain::start_gather(field(points), field(owned), on(space, how));
  }

  void gather_owned(const Space& space, const detail::ReadableIn<Space> auto& points,
                    const detail::WritableIn<Space> auto& owned) {
    Plain::gather_owned(field(points), field(owned), stream(space));
  }

  void scatter(const Space& space, const detail::ReadableIn<Space> auto& owned,
               const detail::WritableIn<Space> auto& points, const Apply& how = {}) {
    Plain::scatter(field(owned), field(points), on(space, how));
  }
  Pending start_scatter(const Space& space, const detail::ReadableIn<Space> auto& owned,
                        const detail::WritableIn<Space> auto& points, const Apply& how = {}) {
    return Plain::start_scatter(field(owned), field(points), on(space, how));
  }

  void update_ghosts(const Space& space, const detail::WritableIn<Space> auto& compact) {
    Plain::update_ghosts(field(compact), stream(space));
  }
  Pending start_update_ghosts(const Space& space, const detail::WritableIn<Space> auto& compact) {
    return Plain::start_update_ghosts(field(compact), stream(space));
  }

  void reduce_ghosts(const Space& space, const detail::WritableIn<Space> auto& compact,
                     Op op = Op::sum) {
    Plain::reduce_ghosts(field(compact), op, stream(space));
  }
  Pending start_reduce_ghosts(const Space& space, const detail::WritableIn<Space> auto& compact,
                              Op op = Op::sum) {
    return Plain::start_reduce_ghosts(field(compact), op, stream(space));
  }

  /// Returns a double, or for complex Views a `std::complex<double>`.
  template <detail::ReadableIn<Space> View>
  [[nodiscard]] auto dot(const Space& space, const View& u, const detail::ReadableIn<Space> auto& v,
                         const Transform* transform = nullptr) {
    constexpr bool is_complex = type_of<detail::ValueOfView<View>> >= Type::complex64;
    using Result = std::conditional_t<is_complex, std::complex<double>, double>;
    return Plain::dot<Result>(field(u), field(v), stream(space), transform);
  }
  /// Each pair is `{field(u), field(v)}`.
  void dot(const Space& space, const std::vector<std::pair<ConstField, ConstField>>& pairs,
           const detail::WritableIn<Space> auto& results, const Transform* transform = nullptr) {
    Plain::dot(pairs, field(results), stream(space), transform);
  }

  /// The tuner calls `overlap`, if given, with the instance that the caller's work would go on.
  void prepare(Type type, int width = 1, int in_flight = 1,
               const std::function<void(const Space&)>& overlap = {},
               Action action = Action::apply) {
    Plain::prepare(type, width, in_flight, Binding::on_streams(overlap), action);
  }

  using Plain::boundary_elements;
  using Plain::compact_index;
  using Plain::counters;
  using Plain::describe;
  using Plain::ghost_count;
  using Plain::global_unique_count;
  using Plain::mask;
  using Plain::multiplicity;
  using Plain::owned_count;
  using Plain::owned_points;
  using Plain::peers;
  using Plain::size;
  using Plain::transform;

 private:
  using Binding::stream;

  Apply on(const Space& space, Apply how) {
    how.stream = stream(space);
    return how;
  }
};

/// An exchange in flight, all of it on the instance that posted its receives.
template <class Space>
class [[nodiscard]] PendingExchange {
 public:
  PendingExchange() noexcept = default;

  void send(const detail::ReadableIn<Space> auto& from) { plain_.send(field(from), stream_); }
  bool progress() { return plain_.progress(); }
  void finish(const detail::WritableIn<Space> auto& to, Op op = Op::replace) {
    plain_.finish(field(to), op);
  }

 private:
  template <class>
  friend class Exchange;

  PendingExchange(seam::PendingExchange plain, Stream stream)
      : plain_(std::move(plain)), stream_(stream) {}

  seam::PendingExchange plain_;
  Stream stream_;  // The plain exchange learns its stream only at `send`.
};

template <class Space = Kokkos::DefaultExecutionSpace>
class Exchange : detail::KokkosBinding<Space>, seam::Exchange {
  using Binding = detail::KokkosBinding<Space>;
  using Plain = seam::Exchange;

 public:
  /// Collective.
  Exchange(const Space& space, MPI_Comm comm, std::span<const IndexList> sends,
           std::span<const IndexList> receives, const Options& options = {})
      : Binding(space, options),
        Plain(comm, sends, receives, Binding::options(), Binding::device()) {}

  void apply(const Space& space, const detail::ReadableIn<Space> auto& from,
             const detail::WritableIn<Space> auto& to, Op op = Op::replace) {
    Plain::apply(field(from), field(to), op, Binding::stream(space));
  }

  PendingExchange<Space> post_receives(const Space& space, Type type, int width = 1) {
    return {Plain::post_receives(type, width), Binding::stream(space)};
  }

  void prepare(Type type, int width = 1, int in_flight = 1,
               const std::function<void(const Space&)>& overlap = {}) {
    Plain::prepare(type, width, in_flight, Binding::on_streams(overlap));
  }

  using Plain::counters;
  using Plain::describe;
};

/// Collective. A lattice that runs Kokkos kernels. In its calls the null stream is `space`, and any
/// other is the address of an instance of `Space`.
template <class Space>
lattice::Lattice make_lattice(const Space& space, MPI_Comm comm, const lattice::Geometry& geometry,
                              Options options = {}) {
  options.backend = options.backend.value_or(Backend::kokkos);
  const detail::KokkosBinding<Space> binding(space, options);
  return {comm, geometry, binding.options(), binding.device()};
}

}  // namespace seam::kokkos
