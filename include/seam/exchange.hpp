// A halo exchange by index lists. If rank a lists s for sending to b, and b lists r for receiving
// from a, then for every j
//
//     to[r[j]] on b  <-  op(to[r[j]] on b, from[s[j]] on a)
//
// An index may occur many times, and a rank may be its own peer. Under `reduction=ordered` an
// entry's own value comes first, then the peers by ascending rank, then each list in its order;
// so `replace` keeps the last of them.
#pragma once

#include <mpi.h>
#include <seam/export.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <seam/error.hpp>
#include <seam/field.hpp>
#include <seam/options.hpp>
#include <span>
#include <vector>

namespace seam {

namespace detail {
class Device;
class ExchangeState;
struct Access;
}  // namespace detail

struct IndexList {
  int rank = 0;
  std::vector<std::int64_t> indices{};
};

/// An exchange in flight: `Exchange::post_receives`, then `send`, then `finish`. The steps are
/// collective, and exchanges may finish in any order that all ranks share.
class [[nodiscard]] SEAM_API PendingExchange {
 public:
  PendingExchange() noexcept = default;
  PendingExchange(PendingExchange&& other) noexcept;
  PendingExchange& operator=(PendingExchange&& other) noexcept;
  /// After `send`, waits for the messages and drops them. Before it, waits for nothing.
  ~PendingExchange();

  /// Takes a snapshot of the listed entries and sends it.
  void send(const ConstField& from, Stream stream = {});

  /// Local. Moves messages along without blocking. Returns true once nothing is left to move, which
  /// is never before `send`.
  bool progress();

  /// Waits for the messages and combines them into `to`. `Op::average` is not offered.
  void finish(const Field& to, Op op, Stream stream);
  /// On the stream that `send` was given.
  void finish(const Field& to, Op op = Op::replace);

 private:
  friend struct detail::Access;
  std::shared_ptr<detail::ExchangeState> state_;
  int slot_ = 0;
};

/// One thread at a time may use a handle. Destroying it is collective.
class SEAM_API Exchange {
 public:
  /// Collective. At most one list per rank on each side, in any order; empty lists are ignored.
  /// Lists whose lengths disagree are an error on all ranks that names the two.
  Exchange(MPI_Comm comm, std::span<const IndexList> sends, std::span<const IndexList> receives,
           const Options& options = {});

  /// For <seam/kokkos.hpp>, which brings its own back end.
  Exchange(MPI_Comm comm, std::span<const IndexList> sends, std::span<const IndexList> receives,
           const Options& options, std::shared_ptr<detail::Device> device);

  Exchange(Exchange&&) noexcept = default;
  Exchange& operator=(Exchange&&) noexcept = default;
  ~Exchange() = default;

  /// Collective. Tunes and allocates, so that up to `in_flight` such exchanges never do.
  void prepare(Type type, int width = 1, int in_flight = 1,
               const std::function<void(Stream)>& overlap = {});

  /// Collective. All three steps. `from` and `to` may be the same field.
  void apply(const ConstField& from, const Field& to, Op op = Op::replace, Stream stream = {});

  /// Collective. The first step.
  PendingExchange post_receives(Type type, int width = 1);

  /// Local.
  [[nodiscard]] Description describe() const;
  [[nodiscard]] Counters counters() const;

 private:
  friend struct detail::Access;
  std::shared_ptr<detail::ExchangeState> state_;
};

}  // namespace seam
