// The public face of GatherScatterState: its operations.
#include <seam/gather_scatter.hpp>
#include <utility>

#include "gather_scatter/state.hpp"
#include "runtime/access.hpp"

namespace seam {
namespace {

using detail::Access;
using detail::guarded;
using detail::Request;

void run_request(GatherScatter& gs, const Request& request) {
  auto& state = Access::state(gs);
  state.call("seam::GatherScatter, whole call", [&] { state.run(request); });
}

Pending start_request(GatherScatter& gs, const Request& request) {
  auto& state = Access::state(gs);
  const int slot = state.call("seam::GatherScatter::start", [&] { return state.start(request); });
  return Access::pending<Pending>(Access::pointer(gs), slot);
}

Request apply_request(const Field& u, const Apply& how) {
  const Action action = how.ignore_flags ? Action::apply_ignoring_flags
                        : how.transpose  ? Action::apply_transposed
                                         : Action::apply;
  return {action, nullptr, u, how.op, how.stream, how.mask, how.transform};
}

Request compact_request(Action action, const ConstField& from, const Field& to, const Apply& how) {
  Request request{action, &from, to, how.op, how.stream, how.mask, how.transform};
  if (how.transpose) {
    request.refusal = "gather and scatter take no transpose: each is the transpose of the other";
  } else if (how.ignore_flags) {
    request.refusal = "gather and scatter take no ignore_flags: flags only say who owns a group";
  } else if (action == Action::scatter && how.op != Op::sum) {
    request.refusal = "scatter copies, and takes no op";
  }
  return request;
}

void run_dot(GatherScatter& gs, const detail::DotRequest& request, const Transform* transform) {
  auto& state = Access::state(gs);
  state.call("seam::GatherScatter::dot", [&] { state.dot(request, transform); });
}

}  // namespace

Pending::Pending(Pending&& other) noexcept = default;

Pending& Pending::operator=(Pending&& other) noexcept {
  Pending replaced(std::move(other));
  std::swap(state_, replaced.state_);
  std::swap(slot_, replaced.slot_);
  return *this;
}

Pending::~Pending() {
  if (state_) state_->call_quietly([&] { finish(); });
}

bool Pending::progress() {
  return !state_ ||
         state_->call("seam::Pending::progress", [&] { return state_->progress(slot_); });
}

void Pending::finish() {
  if (state_) state_->call("seam::Pending::finish", [&] { state_->finish(slot_); });
  state_.reset();
}

GatherScatter::GatherScatter(MPI_Comm comm, std::span<const std::int64_t> ids,
                             const Options& options)
    : GatherScatter(comm, ids, options, nullptr) {}

GatherScatter::GatherScatter(MPI_Comm comm, std::span<const std::int64_t> ids,
                             const Options& options, std::shared_ptr<detail::Device> device)
    : state_(guarded([&] {
        const auto discover = [&](const detail::Context& context) {
          return detail::discover(
              context.comm, ids,
              {.max_plain_members = detail::GroupKernel::max_members,
               .max_sharers = context.settings.max_sharers,
               .copies_travel = context.settings.reduction == Reduction::reproducible});
        };
        return std::make_shared<detail::GatherScatterState>(comm, discover, options,
                                                            std::move(device));
      })) {}

void GatherScatter::prepare(Type type, int width, int in_flight,
                            const std::function<void(Stream)>& overlap, Action action) {
  Access::state(*this).call("seam::GatherScatter::prepare",
                            [&] { state_->prepare(action, type, width, in_flight, overlap); });
}

void GatherScatter::apply(const Field& u, Op op, Stream stream) {
  apply(u, {.op = op, .stream = stream});
}

void GatherScatter::apply(const Field& u, const Apply& how) {
  run_request(*this, apply_request(u, how));
}

Pending GatherScatter::start(const Field& u, Op op, Stream stream) {
  return start(u, {.op = op, .stream = stream});
}

Pending GatherScatter::start(const Field& u, const Apply& how) {
  return start_request(*this, apply_request(u, how));
}

void GatherScatter::gather(const ConstField& points, const Field& owned, Op op, Stream stream) {
  run_request(*this, {Action::gather, &points, owned, op, stream});
}

Pending GatherScatter::start_gather(const ConstField& points, const Field& owned, Op op,
                                    Stream stream) {
  return start_request(*this, {Action::gather, &points, owned, op, stream});
}

void GatherScatter::gather(const ConstField& points, const Field& owned, const Apply& how) {
  run_request(*this, compact_request(Action::gather, points, owned, how));
}

Pending GatherScatter::start_gather(const ConstField& points, const Field& owned,
                                    const Apply& how) {
  return start_request(*this, compact_request(Action::gather, points, owned, how));
}

// With one giver any op is a copy, so these run as sums.

void GatherScatter::gather_owned(const ConstField& points, const Field& owned, Stream stream) {
  run_request(*this, {Action::gather_owned, &points, owned, Op::sum, stream});
}

void GatherScatter::scatter(const ConstField& owned, const Field& points, Stream stream) {
  run_request(*this, {Action::scatter, &owned, points, Op::sum, stream});
}

Pending GatherScatter::start_scatter(const ConstField& owned, const Field& points, Stream stream) {
  return start_request(*this, {Action::scatter, &owned, points, Op::sum, stream});
}

void GatherScatter::scatter_with(const ConstField& owned, const Field& points, const Apply& how) {
  run_request(*this, compact_request(Action::scatter, owned, points, how));
}

Pending GatherScatter::start_scatter_with(const ConstField& owned, const Field& points,
                                          const Apply& how) {
  return start_request(*this, compact_request(Action::scatter, owned, points, how));
}

void GatherScatter::update_ghosts(const Field& compact, Stream stream) {
  run_request(*this, {Action::update_ghosts, nullptr, compact, Op::sum, stream});
}

Pending GatherScatter::start_update_ghosts(const Field& compact, Stream stream) {
  return start_request(*this, {Action::update_ghosts, nullptr, compact, Op::sum, stream});
}

void GatherScatter::reduce_ghosts(const Field& compact, Op op, Stream stream) {
  run_request(*this, {Action::reduce_ghosts, nullptr, compact, op, stream});
}

Pending GatherScatter::start_reduce_ghosts(const Field& compact, Op op, Stream stream) {
  return start_request(*this, {Action::reduce_ghosts, nullptr, compact, op, stream});
}

void GatherScatter::dot(std::span<const std::pair<ConstField, ConstField>> pairs,
                        const Field& results, Stream stream, const Transform* transform) {
  run_dot(*this, {pairs, results, stream}, transform);
}

void GatherScatter::dot_to_host(const std::pair<ConstField, ConstField>& pair, const Field& result,
                                Stream stream, const Transform* transform) {
  run_dot(*this, {{&pair, 1}, result, stream, true}, transform);
}

}  // namespace seam
