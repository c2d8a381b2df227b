// What all parts of one handle share.
#pragma once

#include <mpi.h>

#include <memory>
#include <seam/options.hpp>

#include "transport/context.hpp"

namespace seam::detail {

struct SharedContext;

class Context : public TransportContext {
 public:
  /// Collective. Resolves the options, checks that the ranks agree on them and that all they ask
  /// for works here, and opens the device unless one is given. Failures reach all ranks.
  Context(MPI_Comm parent, const Options& options, std::shared_ptr<Device> given = nullptr);

  /// Collective, before any engine is made. On the pairwise route nobody needs a rank that has no
  /// messages, so from here on such a rank may skip calls, or make others.
  void excuse_idle_ranks(bool idle);

  /// Whether a fused kernel is worth planning.
  [[nodiscard]] bool may_fuse() const {
    return settings.schedule != Schedule::stepwise && settings.timeout <= 0;
  }

  /// Throws if a failure has disabled the handle, or MPI has been finalised.
  void require_usable() const;

  Description description;
  std::vector<int> on_same_gpu;  ///< The other ranks that take turns on this one's GPU.

 private:
  [[nodiscard]] bool is_asked_for(const Transport& transport) const;
  [[nodiscard]] bool is_listed(const Transport& transport) const;
  [[nodiscard]] std::vector<Availability> probe_transports() const;
  void find_transports(SharedContext& shared, std::uint64_t devices);
  void find_progress_thread(SharedContext& shared);
  void require_a_candidate() const;
  void find_pairs(SharedContext& shared, std::uint64_t devices);
};

}  // namespace seam::detail
