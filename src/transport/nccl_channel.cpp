// Messages through NCCL, or RCCL on AMD GPUs. The library is looked for at run time.
#include "transport/queued_channel.hpp"

#if defined(SEAM_WITH_NCCL)

#include <cstring>

#include "base/shared_library.hpp"
#include "kernels/gpu/runtime.hpp"

#if defined(SEAM_ON_NVIDIA)
#include <nccl.h>
#elif __has_include(<rccl/rccl.h>)
#include <rccl/rccl.h>
#else
#include <rccl.h>
#endif

namespace seam::detail {
namespace {

#if defined(SEAM_ON_NVIDIA)
constexpr const char* nccl_file = "libnccl.so.2";
#else
constexpr const char* nccl_file = "librccl.so.1";
#endif

// An NCCL communicator on the current GPU.
class NcclSession {
 public:
  NcclSession() = default;
  NcclSession(const NcclSession&) = delete;
  NcclSession& operator=(const NcclSession&) = delete;
  ~NcclSession() {
    if (comm_ != nullptr) destroy_(comm_);
  }

  /// Collective.
  void join(const Communicator& comm) {
    if (comm.team_size() < comm.size()) {
      fail(ErrorCode::invalid_state,
           "NCCL cannot start anew without the idle ranks; make a new handle");
    }
    ncclUniqueId id{};
    comm.collectively([&] {
      if (comm.rank() == 0) check(unique_id_(&id), "ncclGetUniqueId");
    });
    std::memcpy(&id, comm.broadcast({reinterpret_cast<const char*>(&id), sizeof id}, 0).data(),
                sizeof id);
    comm.collectively([&] {
      const ncclResult_t status = init_rank_(&comm_, comm.size(), id, comm.rank());
      if (status == ncclSuccess) return;
      comm_ = nullptr;
      fail(ErrorCode::unavailable, "NCCL cannot connect these ranks (", error_string_(status),
           "); it needs a GPU of its own for each rank");
    });
  }

  [[nodiscard]] bool serves_current_gpu() const {
    return comm_ != nullptr && gpu_ == current_gpu();
  }

  void exchange(const StageLinks& links, std::size_t word_bytes, Stream stream) {
    if (comm_ == nullptr) {
      fail(ErrorCode::invalid_state, "NCCL was stopped when this handle timed out");
    }
    // The group is closed whatever fails, or it would swallow the caller's own NCCL calls.
    ncclResult_t status = ncclSuccess;
    const auto queue = [&](auto* call, const Link& link) {
      if (status != ncclSuccess) return;
      status = call(address_of(link.place, word_bytes), link.words * word_bytes, ncclInt8,
                    link.peer, comm_, gpu::native(stream));
    };
    check(group_start_(), "ncclGroupStart");
    for (const Link& link : links.receives) queue(receive_, link);
    for (const Link& link : links.sends) queue(send_, link);
    const ncclResult_t ended = group_end_();
    check(status, "ncclSend or ncclRecv");
    check(ended, "ncclGroupEnd");
  }

  void abort() noexcept {
    if (comm_ != nullptr) abort_(std::exchange(comm_, nullptr));
  }

 private:
  static int current_gpu() {
    int ordinal = 0;
    gpu::check(SEAM_GPU(GetDevice)(&ordinal), "name the current device");
    return ordinal;
  }

  template <class Function>
  Function* find(const char* name) const {
    auto* const function = library_ != nullptr ? find_function<Function>(library_, name) : nullptr;
    if (function == nullptr) fail(ErrorCode::unavailable, nccl_file, " has no ", name);
    return function;
  }

  void check(ncclResult_t status, const char* call) const {
    if (status != ncclSuccess) fail(ErrorCode::device, call, " failed: ", error_string_(status));
  }

  void* library_ = open_library(nccl_file);
  int gpu_ = current_gpu();
  ncclComm_t comm_ = nullptr;

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name to declare.
#define SEAM_NCCL_ENTRY(member, name) decltype(&name) member = find<decltype(name)>(#name)
  SEAM_NCCL_ENTRY(unique_id_, ncclGetUniqueId);
  SEAM_NCCL_ENTRY(init_rank_, ncclCommInitRank);
  SEAM_NCCL_ENTRY(destroy_, ncclCommDestroy);
  SEAM_NCCL_ENTRY(abort_, ncclCommAbort);
  SEAM_NCCL_ENTRY(group_start_, ncclGroupStart);
  SEAM_NCCL_ENTRY(group_end_, ncclGroupEnd);
  SEAM_NCCL_ENTRY(send_, ncclSend);
  SEAM_NCCL_ENTRY(receive_, ncclRecv);
  SEAM_NCCL_ENTRY(error_string_, ncclGetErrorString);
#undef SEAM_NCCL_ENTRY
};

class NcclChannel final : public QueuedChannel {
 public:
  NcclChannel(const Connection& connection, std::shared_ptr<NcclSession> session)
      : QueuedChannel(connection),
        session_(std::move(session)),
        is_private_(connection.context.comm.timeout() > 0) {}

 private:
  void exchange(const StageLinks& links, std::size_t word_bytes, Stream stream) override {
    session_->exchange(links, word_bytes, stream);
  }
  // Only a handle with a timeout has the session to itself.
  void abort() noexcept override {
    if (is_private_) session_->abort();
  }

  std::shared_ptr<NcclSession> session_;
  bool is_private_;
};

// NCCL connects two ranks at their first message, and blocks the host until both are there. In a
// call, no timeout could end that wait. So a byte of each word travels now, while all are present.
void introduce_peers(NcclSession& session, const Connection& connection) {
  Device& device = *connection.context.device;
  const OwnedStream stream(device);
  for (const StageLinks& links : connection.stages) session.exchange(links, 1, stream);
  device.synchronize(stream);
}

}  // namespace

Availability probe_nccl(const Device& device, bool asked) {
  if (device.backend() != gpu::backend) return {"NCCL needs backend=cuda or backend=hip"};
  if (asked && open_library(nccl_file) == nullptr) {
    return {concat(nccl_file, " was not found; add its folder to LD_LIBRARY_PATH")};
  }
  // Beside another NCCL communicator or GPU-aware MPI it can deadlock, and only the caller knows
  // what else runs.
  return {{}, true, "NCCL, with one GPU for each rank"};
}

std::unique_ptr<Channel> connect_nccl(const Connection& connection) {
  const Communicator& comm = connection.context.comm;
  std::shared_ptr<void>& shared = (*connection.context.sessions)["nccl"];
  auto session = std::static_pointer_cast<NcclSession>(shared);
  if (!comm.all(session && session->serves_current_gpu())) {
    comm.collectively([&] { session = std::make_shared<NcclSession>(); });
    session->join(comm);
    shared = session;
  }
  comm.collectively([&] { introduce_peers(*session, connection); });
  std::unique_ptr<Channel> channel;
  comm.collectively([&] { channel = std::make_unique<NcclChannel>(connection, session); });
  return channel;
}

}  // namespace seam::detail

#else

namespace seam::detail {

Availability probe_nccl(const Device& device, bool /*asked*/) {
  const bool on_gpu = device.backend() == Backend::cuda || device.backend() == Backend::hip;
  return {on_gpu ? "this build has no NCCL; rebuild with -DSEAM_ENABLE_NCCL=ON"
                 : "NCCL needs backend=cuda or backend=hip"};
}

std::unique_ptr<Channel> connect_nccl(const Connection& /*connection*/) {
  fail(ErrorCode::unavailable, "this build has no NCCL");
}

}  // namespace seam::detail

#endif
