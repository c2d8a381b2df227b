#include "bindings/c/gather_scatter.hpp"

#include <vector>

#include "bindings/c/boundary.hpp"
#include "bindings/c/convert.hpp"

using namespace seam::c;

struct seam_mask {
  seam::Mask mask;
};

namespace {

static_assert(SEAM_GATHER_OWNED == static_cast<int>(seam::Action::gather_owned));

// In `reserved[2]`. Any other bits there are those of a structure that was not zeroed.
constexpr std::uint64_t ignoring_flags = 0x1951'f1a6'5000'0001;

seam::Apply to_apply(const seam_apply* how) {
  if (how == nullptr) return {};
  seam_apply rest = *how;
  const seam::Transform* const transform = take_transform(rest);
  const bool ignore_flags = rest.reserved[2] == ignoring_flags;
  if (ignore_flags) rest.reserved[2] = 0;
  require_zero_reserved(rest, "seam_apply");
  return {.op = to_op(how->op),
          .transpose = how->transpose != 0,
          .mask = how->mask != nullptr ? &how->mask->mask : nullptr,
          .stream = how->stream,
          .transform = transform,
          .ignore_flags = ignore_flags};
}

}  // namespace

seam_status seam_apply_set_ignore_flags(seam_apply* how, int ignore) {
  return status_of([&] { required(how, "how").reserved[2] = ignore != 0 ? ignoring_flags : 0; });
}

seam_status seam_gs_create(MPI_Comm comm, const int64_t* ids, size_t count, const char* options,
                           seam_gs** gs) {
  if (gs != nullptr) *gs = nullptr;
  return status_of([&] {
    std::span<const int64_t> list;
    const seam::Options parsed = read_together(comm, options, [&] {
      required(gs, "gs");
      list = array(ids, count, "ids");
    });
    *gs = new seam_gs{{comm, list, parsed}};
  });
}

seam_status seam_gs_free(seam_gs** gs) { return free_handle(gs, &seam::Pending::finish); }

seam_status seam_unique(MPI_Comm comm, int64_t* ids, size_t count, const char* options) {
  return status_of([&] {
    std::span<int64_t> list;
    const auto parsed = read_together(comm, options, [&] { list = array(ids, count, "ids"); });
    seam::unique(comm, list, parsed);
  });
}

seam_status seam_gs_prepare(seam_gs* gs, seam_type type, int width, int in_flight,
                            seam_overlap overlap, void* context, seam_action action) {
  return status_of([&] {
    live(gs).handle.prepare(to_type(type), width, in_flight, to_overlap(overlap, context),
                            to_enum(action, seam::Action::gather_owned, "seam_action"));
  });
}

seam_status seam_gs_apply(seam_gs* gs, seam_field u, const seam_apply* how) {
  return status_of([&] { live(gs).handle.apply(to_field(u), to_apply(how)); });
}

seam_status seam_gs_gather(seam_gs* gs, seam_field points, seam_field owned, seam_op op,
                           void* stream) {
  return status_of(
      [&] { live(gs).handle.gather(to_field(points), to_field(owned), to_op(op), stream); });
}

seam_status seam_gs_gather_owned(seam_gs* gs, seam_field points, seam_field owned, void* stream) {
  return status_of(
      [&] { live(gs).handle.gather_owned(to_field(points), to_field(owned), stream); });
}

seam_status seam_gs_scatter(seam_gs* gs, seam_field owned, seam_field points, void* stream) {
  return status_of([&] { live(gs).handle.scatter(to_field(owned), to_field(points), stream); });
}

seam_status seam_gs_update_ghosts(seam_gs* gs, seam_field compact, void* stream) {
  return status_of([&] { live(gs).handle.update_ghosts(to_field(compact), stream); });
}

seam_status seam_gs_reduce_ghosts(seam_gs* gs, seam_field compact, seam_op op, void* stream) {
  return status_of([&] { live(gs).handle.reduce_ghosts(to_field(compact), to_op(op), stream); });
}

seam_status seam_gs_start(seam_gs* gs, seam_field u, const seam_apply* how, seam_ticket* ticket) {
  return start_with_ticket(gs, ticket,
                           [&] { return gs->handle.start(to_field(u), to_apply(how)); });
}

seam_status seam_gs_start_gather(seam_gs* gs, seam_field points, seam_field owned, seam_op op,
                                 void* stream, seam_ticket* ticket) {
  return start_with_ticket(gs, ticket, [&] {
    return gs->handle.start_gather(to_field(points), to_field(owned), to_op(op), stream);
  });
}

seam_status seam_gs_start_scatter(seam_gs* gs, seam_field owned, seam_field points, void* stream,
                                  seam_ticket* ticket) {
  return start_with_ticket(gs, ticket, [&] {
    return gs->handle.start_scatter(to_field(owned), to_field(points), stream);
  });
}

seam_status seam_gs_start_update_ghosts(seam_gs* gs, seam_field compact, void* stream,
                                        seam_ticket* ticket) {
  return start_with_ticket(
      gs, ticket, [&] { return gs->handle.start_update_ghosts(to_field(compact), stream); });
}

seam_status seam_gs_start_reduce_ghosts(seam_gs* gs, seam_field compact, seam_op op, void* stream,
                                        seam_ticket* ticket) {
  return start_with_ticket(gs, ticket, [&] {
    return gs->handle.start_reduce_ghosts(to_field(compact), to_op(op), stream);
  });
}

seam_status seam_gs_gather_with(seam_gs* gs, seam_field points, seam_field owned,
                                const seam_apply* how) {
  return status_of(
      [&] { live(gs).handle.gather(to_field(points), to_field(owned), to_apply(how)); });
}

seam_status seam_gs_scatter_with(seam_gs* gs, seam_field owned, seam_field points,
                                 const seam_apply* how) {
  return status_of(
      [&] { live(gs).handle.scatter(to_field(owned), to_field(points), to_apply(how)); });
}

seam_status seam_gs_start_gather_with(seam_gs* gs, seam_field points, seam_field owned,
                                      const seam_apply* how, seam_ticket* ticket) {
  return start_with_ticket(gs, ticket, [&] {
    return gs->handle.start_gather(to_field(points), to_field(owned), to_apply(how));
  });
}

seam_status seam_gs_start_scatter_with(seam_gs* gs, seam_field owned, seam_field points,
                                       const seam_apply* how, seam_ticket* ticket) {
  return start_with_ticket(gs, ticket, [&] {
    return gs->handle.start_scatter(to_field(owned), to_field(points), to_apply(how));
  });
}

seam_status seam_gs_dot(seam_gs* gs, const seam_field* u, const seam_field* v, size_t count,
                        seam_field results, void* stream, const seam_transform* transform) {
  return status_of([&] {
    const auto left = array(u, count, "u");
    const auto right = array(v, count, "v");
    std::vector<std::pair<seam::ConstField, seam::ConstField>> pairs(count);
    for (size_t k = 0; k < count; ++k) pairs[k] = {to_field(left[k]), to_field(right[k])};
    live(gs).handle.dot(pairs, to_field(results), stream,
                        transform != nullptr ? &transform->transform : nullptr);
  });
}

seam_status seam_gs_progress(seam_gs* gs, seam_ticket ticket, int* done) {
  return status_of([&] {
    const bool moved_all = live(gs).in_flight[ticket].progress();
    if (done != nullptr) *done = moved_all;
  });
}

seam_status seam_gs_finish(seam_gs* gs, seam_ticket ticket) {
  return status_of([&] { live(gs).in_flight.redeem(ticket, &seam::Pending::finish); });
}

seam_status seam_mask_create(const seam_gs* gs, const int64_t* points, size_t count,
                             seam_mask** mask) {
  return give_handle(mask, "mask",
                     [&] { return live(gs).handle.mask(array(points, count, "points")); });
}

seam_status seam_mask_create_by_component(const seam_gs* gs, const int64_t* const* points,
                                          const size_t* counts, int width, seam_mask** mask) {
  return give_handle(mask, "mask", [&] {
    const auto sizes = array(counts, static_cast<size_t>(width), "counts");
    std::vector<std::vector<int64_t>> lists;
    for (const int64_t* first : array(points, sizes.size(), "points")) {
      const auto list = array(first, sizes[lists.size()], "points[c]");
      lists.emplace_back(list.begin(), list.end());
    }
    return live(gs).handle.mask(lists);
  });
}

seam_status seam_mask_free(seam_mask** mask) { return free_handle(mask); }

seam_status seam_gs_size(const seam_gs* gs, size_t* count) {
  return status_of([&] { required(count, "count") = live(gs).handle.size(); });
}

seam_status seam_gs_owned_count(const seam_gs* gs, size_t* count) {
  return status_of([&] { required(count, "count") = live(gs).handle.owned_count(); });
}

seam_status seam_gs_ghost_count(const seam_gs* gs, size_t* count) {
  return status_of([&] { required(count, "count") = live(gs).handle.ghost_count(); });
}

seam_status seam_gs_global_unique_count(const seam_gs* gs, uint64_t* count) {
  return status_of([&] { required(count, "count") = live(gs).handle.global_unique_count(); });
}

seam_status seam_gs_multiplicity(const seam_gs* gs, int64_t* list, size_t capacity, size_t* count) {
  return status_of([&] { give_list(live(gs).handle.multiplicity(), list, capacity, count); });
}

seam_status seam_gs_owned_points(const seam_gs* gs, int64_t* list, size_t capacity, size_t* count) {
  return status_of([&] { give_list(live(gs).handle.owned_points(), list, capacity, count); });
}

seam_status seam_gs_compact_index(const seam_gs* gs, int64_t* list, size_t capacity,
                                  size_t* count) {
  return status_of([&] { give_list(live(gs).handle.compact_index(), list, capacity, count); });
}

seam_status seam_gs_boundary_elements(const seam_gs* gs, size_t points_per_element, int64_t* list,
                                      size_t capacity, size_t* count) {
  return status_of([&] {
    give_list(live(gs).handle.boundary_elements(points_per_element), list, capacity, count);
  });
}

seam_status seam_gs_peers(const seam_gs* gs, seam_peer* list, size_t capacity, size_t* count) {
  return status_of([&] {
    std::vector<seam_peer> peers;
    for (const seam::Peer& peer : live(gs).handle.peers()) {
      peers.push_back({peer.rank, peer.words_sent, peer.words_received});
    }
    give_list(peers, list, capacity, count);
  });
}

seam_status seam_gs_describe(const seam_gs* gs, seam_description* description) {
  return status_of(
      [&] { required(description, "description") = to_c(live(gs).handle.describe()); });
}

seam_status seam_gs_counters(const seam_gs* gs, seam_counters* counters) {
  return status_of([&] { required(counters, "counters") = to_c(live(gs).handle.counters()); });
}
