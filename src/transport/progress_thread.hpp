// The thread of `progress=thread`, and the work that it does for transfers.
#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <seam/error.hpp>
#include <thread>
#include <vector>

namespace seam::detail {

/// Takes the first error of a handle's jobs to the caller's thread.
class JobFailure {
 public:
  void report(const Error& error);
  /// Null if there is none.
  [[nodiscard]] const Error* get() const { return reported_ ? &*error_ : nullptr; }
  void rethrow() const {
    if (reported_) throw Error(*error_);
  }

 private:
  std::once_flag first_;
  std::optional<Error> error_;
  std::atomic<bool> reported_ = false;
};

class ProgressThread {
 public:
  /// What a job needs of the thread, in ascending order.
  enum class Need {
    nothing,    ///< Until `wake`.
    listening,  ///< A stream may raise a flag at any time, and that wakes no thread.
    driving,    ///< Messages are under way.
  };

  class Job {
   public:
    /// On the thread. Does what can be done without waiting.
    virtual Need advance() noexcept = 0;
    /// On another thread. Waits until no queued work depends on this job.
    virtual void settle() noexcept {}

   protected:
    ~Job() = default;
  };

  /// Local. MPI must run at MPI_THREAD_MULTIPLE. MPI_Finalize settles the jobs and stops the
  /// thread.
  ProgressThread();
  ProgressThread(const ProgressThread&) = delete;
  ProgressThread& operator=(const ProgressThread&) = delete;
  ~ProgressThread();

  void add(Job& job);
  void remove(Job& job) noexcept;
  /// A job may need more than it last said. This is cheap unless the thread is asleep.
  void wake() noexcept;
  /// No job advances while the result lives.
  [[nodiscard]] std::unique_lock<std::mutex> pause();

 private:
  class Registry;

  void run();
  Need advance_jobs();
  void stop() noexcept;

  std::mutex jobs_mutex_;
  std::vector<Job*> jobs_;
  std::atomic<int> pausing_ = 0;  // Threads that want `jobs_mutex_`, which is not fair.

  std::mutex sleep_mutex_;
  std::condition_variable alarm_;
  std::atomic<bool> woken_ = false;
  std::atomic<bool> asleep_ = false;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

/// Work that the caller lends to the thread between its own calls. Only one of them has it.
class Errand final : ProgressThread::Job {
 public:
  /// `step` never blocks, and returns true once nothing is left to do.
  Errand(ProgressThread& thread, JobFailure& failure, std::function<bool()> step);
  Errand(const Errand&) = delete;
  Errand& operator=(const Errand&) = delete;
  ~Errand() { thread_.remove(*this); }

  void lend() noexcept;

  /// The caller has the errand while this lives, and then lends it again if it was lent.
  class Recall {
   public:
    /// Throws what the thread has caught. `errand` may be null.
    Recall(Errand* errand, bool block) {
      if (errand != nullptr) take(*errand, block);
    }
    Recall(const Recall&) = delete;
    Recall& operator=(const Recall&) = delete;
    ~Recall() {
      if (lent_ != nullptr && std::uncaught_exceptions() == exceptions_) lent_->lend();
    }

    /// False if the thread is in the middle of a step, and waiting was not allowed.
    explicit operator bool() const { return taken_; }
    void keep() { lent_ = nullptr; }

   private:
    void take(Errand& errand, bool block);

    Errand* lent_ = nullptr;
    int exceptions_ = 0;
    bool taken_ = true;
  };

 private:
  enum class Holder { caller, nobody, thread };

  ProgressThread::Need advance() noexcept override;

  ProgressThread& thread_;
  JobFailure& failure_;
  std::function<bool()> step_;
  std::atomic<Holder> holder_ = Holder::caller;
  std::atomic<bool> wanted_ = false;  // The caller is waiting for it.
};

}  // namespace seam::detail
