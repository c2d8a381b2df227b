// What lies behind a public GatherScatter.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <seam/gather_scatter.hpp>

#include "gather_scatter/dot.hpp"
#include "gather_scatter/operator.hpp"
#include "gather_scatter/transform.hpp"

namespace seam::detail {

/// A call as the caller made it.
struct Request {
  Action action;
  const ConstField* from;  ///< Null if in place.
  const Field& to;
  Op op = Op::sum;
  Stream stream{};
  const Mask* mask = nullptr;
  const Transform* transform = nullptr;
  /// What is wrong with it. It is thrown with the other checks, which `check=on` tells all ranks.
  const char* refusal = nullptr;
};

struct WrappedCall : GatherScatterCall {
  bool wrapped = false;  ///< It has `passes` around it.
  PointPasses passes;

  /// The caller's own arrays, where the operation may have a copy.
  [[nodiscard]] const Operand& input() const {
    return wrapped && kind == Action::gather ? passes.given() : source;
  }
  [[nodiscard]] const Operand& output() const {
    return wrapped && kind != Action::gather ? passes.given() : target;
  }
};

class GatherScatterState : public FieldHandle<WrappedCall> {
 public:
  GatherScatterState(MPI_Comm comm, const std::function<Topology(Context&)>& find_topology,
                     const Options& options, std::shared_ptr<Device> given);

  [[nodiscard]] const Topology& topology() const { return topology_; }
  [[nodiscard]] const Ownership& ownership();
  [[nodiscard]] const std::vector<Pattern>& patterns() {
    return operators_[0]->engine().patterns();
  }
  [[nodiscard]] std::shared_ptr<const MaskState> mask(
      std::span<const std::span<const std::int64_t>> lists, bool per_component);
  [[nodiscard]] std::shared_ptr<const TransformState> transform(const TransformInput& input);

  void prepare(Action action, Type type, int width, int in_flight,
               const std::function<void(Stream)>& overlap);

  void run(const Request& request);
  /// Returns the slot that `progress` and `finish` take.
  [[nodiscard]] int start(const Request& request);
  [[nodiscard]] bool progress(int slot);
  void finish(int slot);

  void dot(const DotRequest& request, const Transform* transform);

 private:
  struct Lengths {
    std::size_t from;
    std::size_t to;
  };

  // With the fields in that slot's operands, all that `bind` and `assign_transfers` depend on.
  struct Kind {
    int slot = -1;
    Action action = Action::apply;
    Op op = Op::sum;

    friend bool operator==(const Kind&, const Kind&) = default;
  };

  [[nodiscard]] Lengths lengths_of(Action action);
  [[nodiscard]] std::unique_ptr<Operator>& operator_entry(Action action);
  void bind(const Request& request, GatherScatterCall& call);
  void bind_wrapped(const Request& request, WrappedCall& call);
  void admit(const Request& request, WrappedCall& call);
  void assign_transfers(const Request& request, int slot);
  [[nodiscard]] bool repeats_last(const Request& request, int slot);
  [[nodiscard]] int accept(const Request& request);
  [[nodiscard]] Buffer plan_counting(const TransformState* transform);
  void refuse_unfinished(std::span<const Operand> fields);
  [[nodiscard]] bool is_counted_alike(const TransformState& transform);

  Topology topology_;
  std::optional<Ownership> ownership_;
  std::shared_ptr<const GroupKernel> groups_;
  std::array<std::unique_ptr<Operator>, 8> operators_;  // By action; planned when first used.
  Kind last_;
  std::optional<InnerProducts> products_;
  std::shared_ptr<const TransformState> identity_;  // Stands for an empty Transform in dot.
  std::optional<Buffer> counted_;  // The points that count in a dot product without a transform.
  int countings_ = 0;
};

}  // namespace seam::detail
