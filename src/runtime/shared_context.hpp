// What the handles of one communicator have in common. It is kept as an attribute of the caller's
// communicator, so it needs no call of its own and no list of handles.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "transport/context.hpp"
#include "transport/neighbours.hpp"

namespace seam::detail {

/// Only a handle's constructor touches it. That is collective, so no two threads do at once.
struct SharedContext {
  /// Local. It lives as long as `parent`.
  static SharedContext& of(MPI_Comm parent);

  /// Local. Those that the communicator's other handles have open, if they may be shared.
  [[nodiscard]] std::shared_ptr<Sessions> join_sessions(int thread_level);
  /// Local. It starts with the first handle that wants it, and ends with the last.
  [[nodiscard]] std::shared_ptr<ProgressThread> join_progress_thread();

  std::optional<Node> node;
  /// What was found for each set of devices, by a hash of all ranks' devices and of the question.
  std::map<std::uint64_t, Neighbours> neighbours;
  std::map<std::uint64_t, std::vector<Availability>> availability;  ///< By row of the table.

 private:
  std::weak_ptr<Sessions> sessions_;
  std::weak_ptr<ProgressThread> progress_thread_;
};

}  // namespace seam::detail
