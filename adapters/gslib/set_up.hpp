// A Seam handle for gs_setup's arguments.
//
// Partitioners set up a handle for a single sum, and tuning takes as long as hundreds. So a small
// handle begins on plain pairwise MPI, and is set up again, to be tuned, if it stays in use.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <seam/gather_scatter.hpp>
#include <span>
#include <vector>

#include "abi.hpp"

namespace seam::gslib {

struct Duplicate;

class SetUp {
 public:
  /// Collective, as is the destructor.
  SetUp(MPI_Comm comm, std::span<const std::int64_t> ids, Method method);

  GatherScatter* operator->() { return &gs_; }
  const GatherScatter* operator->() const { return &gs_; }

  /// Collective. Counts a blocking call that is about to be made.
  void count_call();
  /// Collective. Replaces an untuned handle, on which nothing may be in flight.
  void settle();

 private:
  Options asked_;
  std::optional<Options> untuned_;  // Set while `gs_` has them in place of `asked_`.
  GatherScatter gs_;
  int calls_ = 0;
  // For `settle`: the caller may free both of its own.
  std::shared_ptr<Duplicate> comm_;
  std::vector<std::int64_t> ids_;
  std::int64_t number_ = 0;  // Among the handles that share `comm_`.
};

}  // namespace seam::gslib
