// One action of a handle, planned and ready to run.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "gather_scatter/mask.hpp"
#include "gather_scatter/roles.hpp"
#include "runtime/field_handle.hpp"

namespace seam::detail {

class Operator;

struct GatherScatterCall : FieldCall {
  Action kind = Action::apply;
  Operator* action = nullptr;
  std::shared_ptr<const MaskState> mask;
  MaskBits mask_bits;
};

class Operator {
 public:
  /// Collective. `groups` is for the forms of apply, and `ownership` for the others.
  Operator(Context& context, Action action, const Topology& topology, const GroupKernel* groups,
           const Ownership* ownership);

  [[nodiscard]] Engine& engine() { return *engine_; }
  [[nodiscard]] std::size_t sorting_words() const { return sorting_words_; }

  /// The whole operation.
  void run(GatherScatterCall& call);
  /// Packs, and queues the sends. With `flush`, also waits until they have left.
  void start(GatherScatterCall& call, bool flush);
  [[nodiscard]] bool progress(GatherScatterCall& call);
  void finish(GatherScatterCall& call);

 private:
  void unpack_fused(const GatherScatterCall& call, FusedCall::Side pack = {}) const;
  void reduce_groups(const GatherScatterCall& call, Slabs slabs) const;
  [[nodiscard]] Slabs reduce_groups_and_unpack(GatherScatterCall& call);
  void complete_exchange(GatherScatterCall& call, Slabs to_unpack);
  template <class Kernel>
  void unpack(const std::unique_ptr<Kernel>& kernel, const GatherScatterCall& call, Places from,
              Places to = {}, Slabs slabs = {}) const;

  Context& context_;
  const GroupKernel* groups_;
  bool any_shared_ = false;  // On any rank. If not, a call is the local kernels and nothing else.
  // Null where there are no rows.
  std::unique_ptr<FoldKernel> local_;
  std::unique_ptr<FoldKernel> pack_;
  std::unique_ptr<UpdateKernel> updates_;
  std::unique_ptr<FoldKernel> unpack_;
  std::unique_ptr<FoldKernel> relay_;
  std::unique_ptr<FoldKernel> deliver_;
  std::unique_ptr<FusedKernel> fused_;
  std::size_t sorting_words_ = 0;
  Index slabs_ = 1;  // In which unpacking can follow the groups.
  std::optional<Engine> engine_;
};

}  // namespace seam::detail
