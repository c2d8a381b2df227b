// GatherScatterState's inner products.
#include "gather_scatter/counted_points.hpp"
#include "gather_scatter/state.hpp"
#include "runtime/access.hpp"

namespace seam::detail {

Buffer GatherScatterState::plan_counting(const TransformState* transform) {
  const auto minimum = [&](std::vector<std::int32_t>& values) {
    if (context.comm.size() == 1) return;
    const Counters counters = context.counters;
    const Description description = context.description;
    const OwnedStream stream(device());
    const Buffer field = upload(device(), values);
    const std::span points(field.data<std::int32_t>(), values.size());
    if (topology_.any_flagged) run({Action::apply_transposed, nullptr, points, Op::min, stream});
    run({Action::apply, nullptr, points, Op::min, stream});
    device().synchronize(stream);
    device().copy_now(values.data(), field.data(), field.bytes());
    context.counters = counters;
    context.description = description;
  };
  return upload(device(),
                find_counted_points(topology_, context.comm.rank(),
                                    transform != nullptr ? &transform->changes : nullptr, minimum));
}

// Transforms are local: a rank may pass a new one, or the same empty one, where the others do not.
bool GatherScatterState::is_counted_alike(const TransformState& transform) {
  std::array bounds{transform.counting, -transform.counting};
  if (context.comm.size() > 1) {
    context.disable_on_error([&] {
      context.comm.reduce_over_all(std::as_writable_bytes(std::span(bounds)), 2, MPI_INT, MPI_MAX);
    });
  }
  return bounds[0] > 0 && bounds[0] == -bounds[1];
}

void GatherScatterState::dot(const DotRequest& request, const Transform* given) {
  const TransformState* transform = given != nullptr ? Access::pointer(*given).get() : nullptr;
  if (given != nullptr && transform == nullptr) {  // It must still plan with the other ranks.
    if (!identity_) identity_ = this->transform({});
    transform = identity_.get();
  }
  std::optional<Buffer>& counted = transform != nullptr ? transform->counted : counted_;
  if (!products_) products_.emplace(context, topology_.points);
  check(
      [&] {
        if (request.pairs.empty()) return;
        products_->bind(request);
        refuse_unfinished(products_->operands());
        if (transform != nullptr) transform->check_use(*groups_, request.pairs[0].first.width);
        if (!counted) refuse_while_capturing(request.stream, "the first such dot product");
      },
      [&] {
        if (request.pairs.empty()) return std::string("dot of no pairs");
        const ConstField& field = request.pairs[0].first;
        return concat(signature("dot", field.type, field.width), ", ", request.pairs.size(),
                      " pairs", transform == nullptr ? "" : ", with a transform");
      });
  if (request.pairs.empty()) return;
  if (transform != nullptr ? !is_counted_alike(*transform) : !counted) {
    counted = plan_counting(transform);
    if (transform != nullptr) transform->counting = ++countings_;
  }
  ++context.counters.calls;
  context.disable_on_error([&] { products_->run(request, counted->data<std::uint32_t>()); });
}

}  // namespace seam::detail
