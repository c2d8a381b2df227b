// What the transports need to know about a handle.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>
#include <memory>
#include <optional>
#include <seam/error.hpp>
#include <string>
#include <thread>

#include "base/communicator.hpp"
#include "base/node.hpp"
#include "base/settings.hpp"
#include "transport/progress_thread.hpp"
#include "transport/transports.hpp"

namespace seam::detail {

/// What channels have opened in outside libraries, by name. It ends with the last handle.
using Sessions = std::map<std::string, std::shared_ptr<void>>;

/// Adds its lifetime to the time spent waiting.
class WaitTimer {
 public:
  explicit WaitTimer(Counters& counters) : seconds_(counters.seconds_waiting) {}
  WaitTimer(const WaitTimer&) = delete;
  WaitTimer& operator=(const WaitTimer&) = delete;
  ~WaitTimer() { seconds_ += std::chrono::duration<double>(Clock::now() - begun_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  double& seconds_;
  Clock::time_point begun_ = Clock::now();
};

struct TransportContext {
  TransportContext(MPI_Comm parent, double timeout) : comm(parent, timeout) {}

  [[nodiscard]] const Transport& transport(Path path) const {
    return *std::ranges::find(transports, path, &Transport::path);
  }
  [[nodiscard]] const Transport& transport(SameNode same_node) const {
    return *std::ranges::find(transports, same_node, &Transport::same_node);
  }

  /// What this rank takes where the policy says `path`.
  [[nodiscard]] Path path_here(Path path) const {
    const Transport& named = transport(path);
    return named.availability.replaced ? named.substitute : path;
  }

  /// Under `verbose=on`, one rank prints this.
  void report(const std::string& line) const {
    if (settings.verbose && comm.rank() == comm.leader()) {
      std::fprintf(stderr, "seam: %s\n", line.c_str());
    }
  }

  /// What has disabled the handle, on the caller's thread or on Seam's. Null if nothing has.
  [[nodiscard]] const Error* any_failure() const { return failure ? &*failure : job_failure.get(); }

  /// Runs steps that exchange messages. If they fail, the ranks are out of step for good, so the
  /// handle is disabled.
  template <class Steps>
  decltype(auto) disable_on_error(Steps&& steps) {
    try {
      return steps();
    } catch (...) {
      // If the progress thread has halted the device, its reason says more than the device's.
      failure = job_failure.get() != nullptr ? *job_failure.get() : current_error();
      throw *failure;
    }
  }

  /// Returns `done()`, or with `block` waits for it. After the timeout, `late` names the rank that
  /// is holding things up; if none is, the wait goes on.
  template <class Done, class Late>
  bool wait_until(bool block, Done&& done, Late&& late) {
    if (done()) return true;
    if (!block) return false;
    constexpr unsigned eager_turns = 256;
    const WaitTimer timer(counters);
    const Deadline deadline(comm.timeout());
    for (unsigned turn = 1; !done(); ++turn) {
      if (turn < eager_turns) continue;
      // The peer may need this rank's MPI to make progress, or this rank's core.
      comm.progress();
      std::this_thread::yield();
      if (!deadline.passed()) continue;
      if (const std::optional<int> peer = late()) deadline.fail_waiting_for(*peer);
    }
    return true;
  }

  Communicator comm;
  Settings settings;
  std::shared_ptr<Device> device;
  Node node;
  bool shares_gpu = false;  ///< Somewhere, two ranks take turns on one GPU.
  /// Ranks of this node, ascending, whose messages take the path between nodes all the same.
  std::vector<int> strangers;
  bool any_strangers = false;  ///< Some rank has such.
  /// Ranks of this machine, ascending, whose messages MPI must find in host memory.
  std::vector<int> indirect;
  bool has_threads = false;  ///< Other threads may be queueing the work of other handles.
  std::vector<Transport> transports;
  std::shared_ptr<Sessions> sessions;
  std::shared_ptr<ProgressThread> progress_thread;  ///< Null unless a policy may use it.
  JobFailure job_failure;
  Counters counters;
  std::optional<Error> failure;  ///< What disabled the handle.
};

}  // namespace seam::detail
