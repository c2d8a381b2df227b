#include "gather_scatter/operator.hpp"

#include <algorithm>
#include <utility>

#include "gather_scatter/local_rows.hpp"
#include "gather_scatter/shared_rows.hpp"

namespace seam::detail {

Operator::Operator(Context& context, Action action, const Topology& topology,
                   const GroupKernel* groups, const Ownership* ownership)
    : context_(context), groups_(groups) {
  // The owners' points are here already, whoever shares them.
  const Topology nothing_shared;
  const Topology& exchanged = action == Action::gather_owned ? nothing_shared : topology;
  any_shared_ = context.comm.any(!exchanged.shared.empty());
  const Reduction reduction = only_copies(action) ? Reduction::ordered : context.settings.reduction;
  std::vector<Pattern> rounds;
  context.comm.collectively([&] {
    Kernels& kernels = context.device->kernels();
    const auto plan_fold = [&](const FoldRows& rows) -> std::unique_ptr<FoldKernel> {
      if (rows.targets.empty()) return nullptr;
      std::unique_ptr<FoldKernel> kernel = kernels.plan_fold(rows);
      if (reduction == Reduction::reproducible) {
        sorting_words_ = std::max(sorting_words_, kernel->scratch_words());
      }
      return kernel;
    };
    FoldRows local = plan_local_rows(action, topology, ownership);
    local.plain = reduction != Reduction::reproducible;
    if (local.plain && is_apply(action)) local.points_in_place = topology.points;
    local_ = plan_fold(local);
    local = {};
    // Atomic updates have no order, and so no slabs.
    if (groups != nullptr && !exchanged.shared.empty() && reduction != Reduction::atomic)
      slabs_ = groups->slab_count();
    const auto by_slab = sort_into_lists<Index>(slabs_, [&](const auto& add) {
      for (Index group = 0; group < exchanged.shared.size(); ++group) {
        add(slabs_ > 1 ? groups->slab_of(exchanged.shared[group].front()) : 0, group);
      }
    });
    SharedRows rows = plan_shared_rows(exchanged, Roles(action, exchanged, ownership),
                                       context.comm.rank(), reduction, by_slab);
    pack_ = plan_fold(rows.pack);
    if (!rows.updates.empty()) updates_ = kernels.plan_updates(rows.updates);
    unpack_ = plan_fold(rows.unpack);
    relay_ = plan_fold(rows.relay);
    deliver_ = plan_fold(rows.deliver);
    if (context.may_fuse() && rows.rounds.size() == 1 && reduction != Reduction::atomic &&
        !exchanged.shared.empty()) {
      const Pattern& pattern = rows.rounds.front();
      fused_ = kernels.plan_fused(
          {rows.pack, rows.unpack, pattern.sends.size(), pattern.receives.size(), groups});
    }
    rounds = std::move(rows.rounds);
  });
  engine_.emplace(context, std::move(rounds), fused_ != nullptr);
}

void Operator::unpack_fused(const GatherScatterCall& call, FusedCall::Side pack) const {
  call.run_fused(*fused_,
                 {.pack = pack,
                  .unpack = call.target.side(),
                  .mask = call.mask_bits,
                  .group_mask = call.mask ? call.mask->for_groups.get() : nullptr},
                 call.stream);
}

void Operator::run(GatherScatterCall& call) {
  // Other rows, and copies to and from the host, belong between the pack and the unpack.
  if (call.fuses_pack(fused_.get()) && call.fuses_unpack(fused_.get()) && !local_ &&
      !call.from().is_mirrored() && !call.target.is_mirrored()) {
    unpack_fused(call, call.from().side());
    return call.mask.reset();
  }
  start(call, false);
  finish(call);
}

void Operator::start(GatherScatterCall& call, bool flush) {
  if (!any_shared_) return;
  Transfer& transfer = *call.rounds->front();
  call.from().upload(*context_.device, call.stream);
  if (call.fuses_pack(fused_.get())) {
    call.run_fused(*fused_, {.pack = call.from().side()}, call.stream);
  } else {
    transfer.open(call.word_bytes, call.stream);
    if (pack_) {
      // These are parts of results, so they are neither averaged nor sorted.
      run_on_parts(*pack_, call.from(), call.from(),
                   {.reducer = {call.reducer.scalar, call.reducer.combine},
                    .target_places = transfer.send_places().on_device},
                   call.stream);
    }
    transfer.send(call.stream);
  }
  if (flush) transfer.flush();
}

bool Operator::progress(GatherScatterCall& call) {
  return !any_shared_ || call.rounds->front()->progress();
}

void Operator::finish(GatherScatterCall& call) {
  Device& device = *context_.device;
  if (!call.in_place) call.source.upload(device, call.stream);
  call.target.upload(device, call.stream);
  if (call.reducer.sorted) call.sort_scratch.enter(device, call.stream);

  // The group kernel zeroes every masked point, so the other rows must have read theirs first.
  if (local_ && !call.target.parts().front().is_stand_in()) {
    run_on_parts(*local_, call.from(), call.target,
                 {.reducer = call.reducer, .scratch = call.sort_scratch.data()}, call.stream);
  }
  if (call.fuses_unpack(fused_.get())) {
    unpack_fused(call);
  } else {
    Slabs to_unpack;
    if (slabs_ > 1) {
      to_unpack = reduce_groups_and_unpack(call);
    } else if (groups_ != nullptr) {
      reduce_groups(call, {});
    }
    if (any_shared_) complete_exchange(call, to_unpack);
  }

  if (call.reducer.sorted) call.sort_scratch.leave(device, call.stream);
  call.target.download(device, call.stream);
  call.mask.reset();
}

void Operator::reduce_groups(const GatherScatterCall& call, Slabs slabs) const {
  const GroupMask* const mask = call.mask ? call.mask->for_groups.get() : nullptr;
  for (const FieldPart& part : call.target.parts()) {
    if (part.is_stand_in()) return;
    groups_->run({call.reducer, part, mask, call.mask_bits, slabs}, call.stream);
  }
}

// Once the messages are in, each slab is unpacked while it is still in cache. Returns the
// slabs that came too early for that.
Slabs Operator::reduce_groups_and_unpack(GatherScatterCall& call) {
  Transfer& transfer = *call.rounds->front();
  Index early = 0;
  for (; early < slabs_ && !transfer.has_arrived(); ++early)
    reduce_groups(call, {early, early + 1});
  if (early < slabs_) transfer.await_all(call.stream);
  for (Index slab = early; slab < slabs_; ++slab) {
    reduce_groups(call, {slab, slab + 1});
    unpack(unpack_, call, transfer.receive_places(), {}, {slab, slab + 1});
  }
  return {0, early};
}

void Operator::complete_exchange(GatherScatterCall& call, Slabs to_unpack) {
  Transfer& first = *call.rounds->front();
  first.await_all(call.stream);
  unpack(updates_, call, first.receive_places(), first.receive_places());
  if (to_unpack.end > 0) unpack(unpack_, call, first.receive_places(), {}, to_unpack);
  if (call.rounds->size() == 1) return first.close(call.stream);

  Transfer& second = *call.rounds->back();
  second.open(call.word_bytes, call.stream);
  unpack(relay_, call, first.receive_places(), second.send_places());
  second.send(call.stream);
  first.close(call.stream);
  second.await_all(call.stream);
  unpack(deliver_, call, second.receive_places());
  second.close(call.stream);
}

template <class Kernel>
void Operator::unpack(const std::unique_ptr<Kernel>& kernel, const GatherScatterCall& call,
                      Places from, Places to, Slabs slabs) const {
  if (!kernel) return;
  run_on_parts(
      *kernel, call.target, call.target,
      {call.reducer, from.on_device, to.on_device, call.mask_bits, call.sort_scratch.data(), slabs},
      call.stream);
}

}  // namespace seam::detail
