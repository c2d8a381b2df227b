#include "gather_scatter/state.hpp"

#include <utility>

#include "runtime/access.hpp"

namespace seam::detail {
namespace {

std::string_view name_of(Action action) {
  constexpr std::array<std::string_view, 8> names{
      "apply",         "apply_transposed",     "gather",      "scatter", "update_ghosts",
      "reduce_ghosts", "apply_ignoring_flags", "gather_owned"};
  const auto position = static_cast<std::size_t>(action);
  if (position >= names.size()) {
    fail(ErrorCode::invalid_argument, "there is no action number ", static_cast<int>(action));
  }
  return names[position];
}

constexpr bool is_in_place(Action action) {
  return action != Action::gather && action != Action::scatter && action != Action::gather_owned;
}

[[noreturn]] void refuse_for(const WrappedCall& pending, const char* which) {
  fail(ErrorCode::invalid_argument, "an operation ", which, " is in flight (",
       name_of(pending.kind), "); finish it first");
}

// Operations may share what both only read.
[[gnu::noinline]] void refuse_clash(const WrappedCall& call, const WrappedCall& pending) {
  const auto writes_input_of = [](const WrappedCall& writer, const WrappedCall& reader) {
    // The one writes only ghosts, and the other reads only the owned entries before them.
    if (writer.kind == Action::update_ghosts && reader.kind == Action::scatter) return false;
    return !reader.in_place && writer.output().overlaps(reader.input());
  };
  if (call.output().overlaps(pending.output()) || writes_input_of(call, pending) ||
      writes_input_of(pending, call)) {
    refuse_for(pending, "on this field, or on part of it,");
  }
}

}  // namespace

GatherScatterState::GatherScatterState(MPI_Comm comm,
                                       const std::function<Topology(Context&)>& find_topology,
                                       const Options& options, std::shared_ptr<Device> given)
    : FieldHandle(comm, options, std::move(given)) {
  const DeviceScope scope(device(), "seam::GatherScatter set-up");
  topology_ = find_topology(context);
  context.comm.collectively(
      [&] { groups_ = context.device->kernels().plan_groups(topology_.plain, topology_.points); });
  context.excuse_idle_ranks(topology_.shared.empty());
  operators_[0] =
      std::make_unique<Operator>(context, Action::apply, topology_, groups_.get(), nullptr);
}

const Ownership& GatherScatterState::ownership() {
  if (!ownership_) ownership_ = find_ownership(topology_, context.comm.rank());
  return *ownership_;
}

std::shared_ptr<const MaskState> GatherScatterState::mask(
    std::span<const std::span<const std::int64_t>> lists, bool per_component) {
  const DeviceScope scope(device(), "seam::GatherScatter::mask");
  return make_mask(context.device, groups_, topology_, lists, per_component);
}

std::shared_ptr<const TransformState> GatherScatterState::transform(const TransformInput& input) {
  return std::make_shared<TransformState>(context.device, groups_, input,
                                          plan_transform(input, topology_));
}

GatherScatterState::Lengths GatherScatterState::lengths_of(Action action) {
  if (is_apply(action)) return {topology_.points, topology_.points};
  const std::size_t owned = ownership().owned_points.size();
  if (action == Action::gather || action == Action::gather_owned) return {topology_.points, owned};
  if (action == Action::scatter) return {owned, topology_.points};
  return {owned + ownership().ghosts, owned + ownership().ghosts};
}

std::unique_ptr<Operator>& GatherScatterState::operator_entry(Action action) {
  const bool symmetric = is_apply(action) && !topology_.any_flagged;
  return operators_[static_cast<std::size_t>(symmetric ? Action::apply : action)];
}

void GatherScatterState::prepare(Action action, Type type, int width, int in_flight,
                                 const std::function<void(Stream)>& overlap) {
  agree_to_prepare([&] { return signature(name_of(action), type, width); }, in_flight);
  last_ = {};
  Lengths lengths{};
  context.comm.collectively([&] { lengths = lengths_of(action); });
  std::unique_ptr<Operator>& entry = operator_entry(action);
  if (!entry) {
    entry = std::make_unique<Operator>(context, action, topology_,
                                       is_apply(action) ? groups_.get() : nullptr,
                                       ownership_ ? &*ownership_ : nullptr);
  }
  Operator& planned = *entry;
  const auto trial = [&](GatherScatterCall& call, const std::function<void()>& between) {
    if (!between) return planned.run(call);
    planned.start(call, true);
    between();
    last_ = {};  // The caller's work may have used transfers that this tuning will replace.
    planned.finish(call);
  };
  prepare_slots(planned.engine(),
                {name_of(action), is_in_place(action) ? std::nullopt : std::optional(lengths.from),
                 lengths.to, planned.sorting_words(), trial},
                type, width, in_flight, overlap);
}

void GatherScatterState::bind(const Request& request, GatherScatterCall& call) {
  const Field& to = request.to;
  call.word_bytes = word_bytes_of(to.type, to.width);
  if (request.op == Op::replace) {
    fail(ErrorCode::invalid_argument,
         "replace is no reduction; to copy one point to the others, flag the others' ids");
  }
  call.reducer = reducer_for(to.type, request.op, context.settings.reduction);

  const Lengths lengths = lengths_of(request.action);
  call.kind = request.action;
  call.in_place = request.from == nullptr;
  if (call.in_place) {
    call.target.bind(device(), to, lengths.to, "the field");
  } else {
    const ConstField& from = *request.from;
    if (from.type != to.type || from.width != to.width) {
      fail(ErrorCode::invalid_argument, "the input is ", name_of(from.type), " x ", from.width,
           " but the output is ", name_of(to.type), " x ", to.width, "; they must be alike");
    }
    const bool by_component = from.layout != to.layout;
    call.source.bind(device(), from, lengths.from, "the input", by_component);
    call.target.bind(device(), to, lengths.to, "the output", by_component);
    if (call.source.overlaps(call.target)) {
      fail(ErrorCode::invalid_argument, "the input and the output of ", name_of(request.action),
           " overlap; use separate arrays");
    }
  }
}

// The operation itself gets the points as the passes leave them, and only apply gets the mask.
void GatherScatterState::bind_wrapped(const Request& request, WrappedCall& call) {
  const bool gathers = request.action == Action::gather;
  const ConstField points = gathers ? *request.from : ConstField(request.to);
  auto transform = request.transform != nullptr ? Access::pointer(*request.transform) : nullptr;
  if (request.transform != nullptr && request.op != Op::sum) {
    fail(ErrorCode::invalid_argument, "a transform goes with a sum, not with ",
         name_of(request.op));
  }
  if (transform) transform->check_use(*groups_, points.width);
  const Mask* const own_mask = is_apply(request.action) ? request.mask : nullptr;
  auto mask = request.mask != own_mask ? Access::pointer(*request.mask) : nullptr;
  if (mask) static_cast<void>(mask->bits_for(*groups_, points.type, points.width));

  const Field& working = call.passes.bind(device(), request.action, points, topology_.points,
                                          std::move(transform), std::move(mask), request.stream);
  const ConstField input = working;
  const Request plain{request.action,
                      gathers ? &input : request.from,
                      gathers ? request.to : working,
                      request.op,
                      request.stream,
                      own_mask};
  bind(plain, call);
  admit(plain, call);
}

// A dot product only reads, so it clashes only with what another operation writes.
void GatherScatterState::refuse_unfinished(std::span<const Operand> fields) {
  for (const auto& pending : slots) {
    for (const Operand& field : fields) {
      if (pending->busy && field.overlaps(pending->output()))
        refuse_for(*pending, "that writes a field of dot");
    }
  }
}

// What may differ from one call to the next, even on the same fields.
void GatherScatterState::admit(const Request& request, WrappedCall& call) {
  call.stream = request.stream;
  for (const auto& other : slots) {
    if (other->busy) refuse_clash(call, *other);
  }
  if (call.from().is_mirrored() || call.target.is_mirrored()) {
    refuse_while_capturing(request.stream, "a host array");
  }

  // An empty Mask masks nothing.
  call.mask = request.mask != nullptr ? Access::pointer(*request.mask) : nullptr;
  const Field& to = request.to;
  call.mask_bits = call.mask ? call.mask->bits_for(*groups_, to.type, to.width) : MaskBits{};
}

void GatherScatterState::assign_transfers(const Request& request, int slot) {
  GatherScatterCall& call = slots[slot];
  call.action = operator_entry(request.action).get();
  if (call.action == nullptr || !call.action->engine().is_prepared(call.word_bytes, slot)) {
    refuse_while_capturing(call.stream, "an unprepared call; call prepare first");
    prepare(request.action, request.to.type, request.to.width, slot + 1, {});
    call.action = operator_entry(request.action).get();
  }
  call.rounds = &call.action->engine().rounds(call.word_bytes, slot);
  last_ = {slot, request.action, request.op};
}

// An iterative solver makes one call again and again, and on a coarse grid checking it anew would
// take longer than the sum.
bool GatherScatterState::repeats_last(const Request& request, int slot) {
  const GatherScatterCall& call = slots[slot];
  return last_ == Kind{slot, request.action, request.op} &&
         call.target.describes(device(), request.to) &&
         (request.from == nullptr || call.source.describes(device(), *request.from));
}

// Checks a request and readies a slot for it. If this throws, nothing has been posted.
int GatherScatterState::accept(const Request& request) {
  const int slot = slots.lowest_free();
  WrappedCall& call = slots[slot];
  const Field& field = request.to;
  call.wrapped =
      request.transform != nullptr || (request.mask != nullptr && request.from != nullptr);
  const bool is_new = call.wrapped || !repeats_last(request, slot);
  if (is_new) last_ = {};
  check(
      [&] {
        if (request.refusal != nullptr) fail(ErrorCode::invalid_argument, request.refusal);
        if (call.wrapped) return bind_wrapped(request, call);
        if (is_new) bind(request, call);
        admit(request, call);
      },
      [&] {
        return signature(concat(name_of(request.action), " with ", name_of(request.op)), field.type,
                         field.width);
      });
  if (is_new) assign_transfers(request, slot);
  for (const auto& transfer : *call.rounds) transfer->require_capturable(call.stream);
  ++context.counters.calls;
  return slot;
}

void GatherScatterState::run(const Request& request) {
  WrappedCall& call = slots[accept(request)];
  context.disable_on_error([&] {
    if (call.wrapped) call.passes.before_start(true);
    call.action->run(call);
    if (call.wrapped) call.passes.after_finish();
  });
}

int GatherScatterState::start(const Request& request) {
  const int slot = accept(request);
  WrappedCall& call = slots[slot];
  context.disable_on_error([&] {
    if (call.wrapped) call.passes.before_start(false);
    call.action->start(call, true);
  });
  call.busy = true;
  return slot;
}

bool GatherScatterState::progress(int slot) {
  GatherScatterCall& call = slots[slot];
  return poll([&] { return call.action->progress(call); });
}

void GatherScatterState::finish(int slot) {
  WrappedCall& call = slots[slot];
  call.rounds->front()->require_capturable(call.stream);
  context.disable_on_error([&] {
    if (call.wrapped) call.passes.before_finish();
    call.action->finish(call);
    if (call.wrapped) call.passes.after_finish();
  });
  call.busy = false;
}

}  // namespace seam::detail
