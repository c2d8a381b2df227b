#include "gather_scatter/operator.hpp"

#include <algorithm>
#include <utility>

#include "gather_scatter/local_rows.hpp"
#include "gather_scatter/shared_rows.hpp"

namespace seam::detail {

Operator::Operator(Context& context, Action action, const Topology& topology,
                   const GroupKernel* groups, const Ownership* ownership)
    : context_(context), groups_(groups), any_shared_(context.comm.any(!topology.shared.empty())) {
  // An action with one giver only copies, and must keep the bits.
  const bool copies = action == Action::scatter || action == Action::update_ghosts;
  const Reduction reduction = copies ? Reduction::ordered : context.settings.reduction;
  std::vector<Pattern> rounds;
  context.comm.together([&] {
    Kernels& kernels = context.device->kernels();
    const auto plan_fold = [&](const FoldRows& rows) -> std::unique_ptr<FoldKernel> {
      if (rows.targets.empty()) return nullptr;
      std::unique_ptr<FoldKernel> kernel = kernels.plan_fold(rows);
      if (reduction == Reduction::reproducible) {
        sorting_words_ = std::max(sorting_words_, kernel->scratch_words());
      }
      return kernel;
    };
    local_ = plan_fold(plan_local_rows(action, topology, ownership));
    SharedRows rows = plan_shared_rows(topology, Roles(action, topology, ownership),
                                       context.comm.rank(), reduction);
    pack_ = plan_fold(rows.pack);
    if (!rows.updates.empty()) updates_ = kernels.plan_updates(rows.updates);
    unpack_ = plan_fold(rows.unpack);
    relay_ = plan_fold(rows.relay);
    deliver_ = plan_fold(rows.deliver);
    rounds = std::move(rows.rounds);
  });
  engine_.emplace(context, std::move(rounds));
}

void Operator::start(GatherScatterCall& call, bool flush) {
  if (!any_shared_) return;
  Transfer& transfer = *call.rounds->front();
  call.from().upload(*context_.device, call.stream);
  transfer.open(call.word_bytes, call.stream);
  if (pack_ && !context_.omissions.packing) {
    FoldCall fold{.reducer = call.reducer, .target_places = transfer.send_places().on_device};
    fold.reducer.average = fold.reducer.sorted = false;  // These are parts, not yet results.
    run_on_parts(*pack_, fold, call.from(), call.from(), call.stream);
  }
  transfer.send(call.stream);
  if (flush) transfer.flush();
}

bool Operator::progress(GatherScatterCall& call) {
  return !any_shared_ || call.rounds->front()->progress();
}

void Operator::finish(GatherScatterCall& call) {
  Device& device = *context_.device;
  if (!call.in_place) call.source.upload(device, call.stream);
  call.target.upload(device, call.stream);
  const FoldCall fold{.reducer = call.reducer, .scratch = call.room.enter(device, call.stream)};
  if (!context_.omissions.local_work) reduce_locally(call, fold);
  if (any_shared_) unpack(call, fold);
  call.room.leave(device, call.stream);
  call.target.download(device, call.stream);
  call.mask.reset();
}

void Operator::reduce_locally(const GatherScatterCall& call, const FoldCall& fold) {
  // The group kernel zeroes every masked point, so the other rows must have read theirs first.
  if (local_) run_on_parts(*local_, fold, call.from(), call.target, call.stream);
  if (groups_ == nullptr) return;
  const GroupMask* const mask = call.mask ? call.mask->for_groups.get() : nullptr;
  for (const FieldPart& part : call.target.parts()) {
    groups_->run({call.reducer, part, mask, call.mask_bits}, call.stream);
  }
}

void Operator::unpack(GatherScatterCall& call, FoldCall fold) {
  const auto run = [&](const auto& kernel) {
    if (!kernel || context_.omissions.packing) return;
    run_on_parts(*kernel, fold, call.target, call.target, call.stream);
  };
  Transfer& first = *call.rounds->front();
  first.await_all(call.stream);
  fold.mask = call.mask_bits;
  fold.source_places = fold.target_places = first.receive_places().on_device;
  run(updates_);
  run(unpack_);
  if (call.rounds->size() == 1) return first.close(call.stream);

  Transfer& second = *call.rounds->back();
  second.open(call.word_bytes, call.stream);
  fold.target_places = second.send_places().on_device;
  run(relay_);
  second.send(call.stream);
  first.close(call.stream);
  second.await_all(call.stream);
  fold.source_places = second.receive_places().on_device;
  run(deliver_);
  second.close(call.stream);
}

}  // namespace seam::detail
