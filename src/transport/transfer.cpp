// The steps that a client takes. The stages between them are in transfer_stages.cpp.
#include "transport/transfer.hpp"

#include <algorithm>

namespace seam::detail {

Transfer::Transfer(TransportContext& context)
    : context_(context),
      device_(*context.device),
      side_stream_(device_),
      joint_(device_),
      done_(device_) {
  carriers_.reserve(buffers_.carriers.size());
  ready_.emplace_back(device_);
}

void Transfer::connect(const Plan& plan, const Policy& policy, std::size_t word_capacity,
                       std::uint64_t scratch_words, int first_tag) {
  buffers_.bind(context_, plan, policy, word_capacity, scratch_words, first_tag);
  pipelined_ = policy.schedule == Schedule::pipelined;
  if (policy.progress == Progress::thread) context_.comm.collectively([&] { use_thread(); });
  traits_.needs_stream = stages() > 1;
  for (Carrier& carrier : buffers_.carriers) {
    if (!carrier.channel) continue;
    carriers_.push_back(&carrier);
    traits_.needs_host |= carrier.channel->traits.needs_host;
    traits_.needs_stream |= carrier.channel->traits.needs_stream || carrier.outgoing.staged ||
                            (carrier.incoming.staged && !carrier.channel->traits.needs_host);
    traits_.matches_by_order |= carrier.channel->traits.matches_by_order;
  }
  for (const Stage& stage : plan.stages) {
    messages_ += stage.sends.size();
    for (const Message& message : stage.sends) words_ += message.words;
  }
  if (pipelined_) {
    context_.comm.collectively([&] {
      gates_ = Gates::of(device_, buffers_);
      while (buffers_.carriers[0].outgoing.staged && traits_.needs_host &&
             ready_.size() <= max_batches)
        ready_.emplace_back(device_);
    });
  }
  // Two threads may queue their handles' work in opposite orders on two ranks. If that is on one
  // hardware queue, each wait then holds back the signal that the other rank waits for. So a stream
  // waits for another rank only if the caller has asked for it.
  const Settings& settings = context_.settings;
  if (context_.has_threads && !device_.uses_host_memory() && !has_own_library(policy.send) &&
      policy.progress == Progress::off) {
    host_waits_ = buffers_.carriers[1].channel && settings.same_node == SameNode::automatic &&
                  !settings.lists(policy.same_node);
    if (traits_.needs_host && settings.schedule == Schedule::automatic) gates_.reset();
  }
  // A rank that waits in `send` for a forwarded message needs the forwarder to wait there too.
  std::array<std::uint64_t, 4> anywhere{traits_.needs_host || device_.uses_host_memory(),
                                        traits_.matches_by_order, host_waits_,
                                        thread_calls_driver_};
  context_.comm.reduce(anywhere, MPI_MAX);
  host_waits_ |= anywhere[3] != 0;
  stream_ordered_ = anywhere[0] == 0 && anywhere[3] == 0;
  traits_.matches_by_order = anywhere[1] != 0;
  some_host_waits_ = anywhere[2] != 0;
}

void Transfer::use_thread() {
  Carrier& carrier = buffers_.carriers[0];
  if (device_.uses_host_memory()) {
    if (stages() == 0) return;
    errand_ = std::make_unique<Errand>(*context_.progress_thread, context_.job_failure,
                                       [this] { return move_on(); });
  } else if (carrier.channel && carrier.channel->traits.needs_host) {
    drive_by_thread(carrier.channel, context_, carrier.links,
                    pipelined_ && Gates::can_reach(carrier));
    // MPI then calls the GPU's driver, whose locks the caller holds while a plain copy or a
    // kernel's first launch waits for a stream. So no stream may wait for MPI.
    thread_calls_driver_ =
        carrier.outgoing.memory == Memory::device || carrier.incoming.memory == Memory::device;
  }
}

Transfer::~Transfer() {
  errand_.reset();
  try {
    const DeviceScope scope(device_, "seam: release buffers");
    if (phase_ != Phase::idle || context_.any_failure() != nullptr) {
      context_.comm.abandon();
      for (Carrier* carrier : carriers_) carrier->channel->abort();
      leak(buffers_.device_memory, buffers_.pinned_memory, gates_);
    } else {
      for (Carrier* carrier : carriers_) {
        if (mpi_is_running()) carrier->channel->withdraw();
      }
      device_.wait(side_stream_, done_);
      device_.synchronize(side_stream_);
    }
    for (Carrier& carrier : buffers_.carriers) carrier.channel.reset();
  } catch (...) {
    context_.failure = current_error();
  }
}

Places Transfer::send_places() const {
  return {buffers_.send_places, buffers_.places_on_device.data<Place>()};
}

Places Transfer::receive_places() const {
  return {buffers_.receive_places, send_places().on_device + buffers_.send_places.size()};
}

void Transfer::require_capturable(Stream stream) const {
  if (errand_) return;  // The host has no graphs, and the thread may be changing the phase.
  if (phase_ != Phase::idle && device_.is_capturing(stream) != step_.capturing) {
    fail(ErrorCode::invalid_state,
         "a graph must capture an operation from its start to its finish");
  }
  if (stream_ordered_ || !device_.is_capturing(stream)) return;
  fail(ErrorCode::invalid_state,
       "this operation cannot be captured in a graph, because the host waits for its messages "
       "through MPI; set progress=thread with staged or mapped, or send=nccl, or same_node=write "
       "if all ranks are on one node and can share memory");
}

void Transfer::reserve(std::size_t word_bytes) {
  const Errand::Recall recalled(errand_.get(), true);
  for (Carrier* carrier : carriers_) carrier->channel->reserve(word_bytes);
}

void Transfer::post_receives(std::size_t word_bytes) {
  // While the last operation may still be reading the buffers, this has to wait for the pack.
  if (!traits_.needs_host || !device_.has_happened(done_)) return;
  for (Carrier* carrier : carriers_) carrier->channel->post_receives(word_bytes);
}

void Transfer::withdraw() {
  for (Carrier* carrier : carriers_) carrier->channel->withdraw();
  // No rank may send again until all have cancelled, or a doomed receive would take the message.
  static_cast<void>(context_.comm.any(false));
}

void Transfer::begin(std::size_t word_bytes, Stream stream) {
  // Even posting a receive may copy a long message, so all of that is left to the thread.
  if (!errand_) post_receives(word_bytes);
  const bool capturing = device_.is_capturing(stream);
  const bool watched = !capturing && is_watched();
  was_captured_ |= capturing;
  if (!capturing) device_.wait(stream, done_);
  // The operation before this one may be a replay, whose flags the host must not take for its own.
  if (watched && was_captured_) device_.record(done_, stream);
  caller_ = stream;
  phase_ = stages() == 0 ? Phase::awaited : Phase::open;
  step_ = {0, word_bytes, watched, false, done_, capturing};
  packs_gated_ = unpacks_gated_ = false;
  for (Carrier* carrier : carriers_) carrier->channel->begin(step_, stream);
}

void Transfer::open(std::size_t word_bytes, Stream stream) {
  begin(word_bytes, stream);
  for (Carrier* carrier : carriers_) carrier->channel->acquire(step_, stream, true);
}

void Transfer::enqueue_send(Stream stream) {
  follow(stream);
  if (stages() == 0) return;
  context_.counters.messages += messages_;
  context_.counters.bytes += words_ * step_.word_bytes;
  if (traits_.needs_stream) joined_ = false;
  enqueue(stream);
}

void Transfer::send(Stream stream) {
  enqueue_send(stream);
  start_send();
}

void Transfer::start_send() {
  if (errand_) return errand_->lend();
  if (stages() > 0) reach_last_stage(step_.watched && traits_.matches_by_order);
}

void Transfer::send_and_await_all(Stream stream) {
  step_.awaits_at_once =
      stream_ordered_ && stages() == 1 && !step_.watched && carriers_.size() == 1;
  enqueue_send(stream);
  await_all(stream);
}

void Transfer::flush() {
  if (!errand_ && step_.stage == 0) depart(true);
}

bool Transfer::progress() {
  context_.job_failure.rethrow();
  const Errand::Recall recalled(errand_.get(), false);
  return recalled && move_on();
}

bool Transfer::move_on() {
  return stages() == 0 || (reach_last_stage(false) && land(false) &&
                           std::ranges::all_of(carriers_, [](Carrier* carrier) {
                             return carrier->channel->drain(false);
                           }));
}

bool Transfer::test(std::size_t segment) {
  if (stages() != 1) return has_arrived();
  const Errand::Recall recalled(errand_.get(), false);
  if (!recalled) return false;
  const SegmentLink arrival = buffers_.arrivals[segment];
  return depart(false) &&
         (arrival.carrier == nullptr || arrival.carrier->channel->test(step_, {arrival.link, 1}));
}

bool Transfer::has_arrived() {
  const Errand::Recall recalled(errand_.get(), false);
  if (!recalled) return false;
  return stages() == 0 ||
         (reach_last_stage(false) && std::ranges::all_of(carriers_, [&](Carrier* carrier) {
            return carrier->channel->test(step_, all_receives(*carrier));
          }));
}

void Transfer::await(std::size_t segment, Stream stream) {
  const Errand::Recall recalled(errand_.get(), true);
  // Forwarded segments arrive together, and a watched wait blocks the host anyway.
  if (phase_ == Phase::awaited || stages() > 1 || step_.watched) return await_all(stream);
  follow(stream);
  depart(true);
  const SegmentLink arrival = buffers_.arrivals[segment];
  if (arrival.carrier != nullptr) arrive(*arrival.carrier, {arrival.link, 1}, stream, true);
}

void Transfer::await_all(Stream stream) {
  const Errand::Recall recalled(errand_.get(), true);
  follow(stream);
  if (phase_ == Phase::awaited) return;
  reach_last_stage(true);
  for (Carrier* carrier : carriers_) arrive(*carrier, all_receives(*carrier), stream, true);
  join_side_stream();
  phase_ = Phase::awaited;
}

void Transfer::run_fused(const FusedKernel& kernel, FusedCall call, std::size_t word_bytes,
                         Stream stream) {
  const bool packs = call.pack.field != nullptr;
  packs ? begin(word_bytes, stream) : follow(stream);
  packs_gated_ |= packs;
  unpacks_gated_ = call.unpack.field != nullptr;
  gates_->complete(call);
  kernel.run(call, stream);
  if (packs) send(stream);
  if (!unpacks_gated_) return;
  if (!packs) std::ranges::fill(buffers_.carriers[0].arrived, false);  // `progress` told no kernel.
  depart(true);
  land(true);
  if (call.crosses_bus) kernel.take_up(call, stream);
  end(stream);
}

void Transfer::close(Stream stream) {
  Errand::Recall(errand_.get(), true).keep();
  await_all(stream);
  end(stream);
}

void Transfer::end(Stream stream) {
  for (Carrier* carrier : carriers_) {
    if (!unpacks_gated_ || !carrier->channel->traits.has_gates) carrier->channel->release(stream);
  }
  if (!step_.capturing) device_.record(done_, stream);
  if (traits_.needs_host) {
    for (Carrier* carrier : carriers_) carrier->channel->drain(true);
  }
  phase_ = Phase::idle;
}

// The steps of one operation may come on different streams.
void Transfer::follow(Stream stream) {
  if (stream == caller_) return;
  device_.record(joint_, caller_);
  device_.wait(stream, joint_);
  caller_ = stream;
}

void Transfer::join_side_stream() {
  if (!joined_ && !step_.awaits_at_once) {
    device_.record(joint_, side_stream_);
    device_.wait(caller_, joint_);
  }
  joined_ = true;
}

}  // namespace seam::detail
