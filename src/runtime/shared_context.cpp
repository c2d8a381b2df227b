#include "runtime/shared_context.hpp"

namespace seam::detail {
namespace {

int delete_shared_context(MPI_Comm /*comm*/, int /*key*/, void* value, void* /*extra*/) {
  delete static_cast<SharedContext*>(value);
  return MPI_SUCCESS;
}

int new_attribute_key() {
  int key = MPI_KEYVAL_INVALID;
  check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, delete_shared_context, &key, nullptr),
            "MPI_Comm_create_keyval");
  return key;
}

}  // namespace

SharedContext& SharedContext::of(MPI_Comm parent) {
  static const int key = new_attribute_key();  // MPI has one set of keys for the process.
  SharedContext* shared = nullptr;
  int found = 0;
  check_mpi(MPI_Comm_get_attr(parent, key, static_cast<void*>(&shared), &found),
            "MPI_Comm_get_attr");
  if (found != 0) return *shared;
  auto made = std::make_unique<SharedContext>();
  check_mpi(MPI_Comm_set_attr(parent, key, made.get()), "MPI_Comm_set_attr");
  return *made.release();
}

// NCCL pairs messages by their order, and the calls of two threads have none.
std::shared_ptr<Sessions> SharedContext::join_sessions(int thread_level) {
  std::shared_ptr<Sessions> sessions = sessions_.lock();
  if (!sessions) sessions = std::make_shared<Sessions>();
  if (thread_level <= MPI_THREAD_FUNNELED) sessions_ = sessions;
  return sessions;
}

std::shared_ptr<ProgressThread> SharedContext::join_progress_thread() {
  std::shared_ptr<ProgressThread> thread = progress_thread_.lock();
  if (!thread) progress_thread_ = thread = std::make_shared<ProgressThread>();
  return thread;
}

}  // namespace seam::detail
