// NVSHMEM, looked for at run time. Its host library can queue all that Seam needs on a stream, so
// nothing is linked into the kernels.
#include <nvshmem_host.h>

#include <cstring>

#include "base/hash.hpp"
#include "base/shared_library.hpp"
#include "kernels/gpu/runtime.hpp"
#include "transport/symmetric.hpp"

namespace seam::detail {
namespace {

constexpr const char* nvshmem_file = "libnvshmem_host.so.3";

// A process has one NVSHMEM, with one set of PEs and one GPU. The library counts who has started
// it, so the application may start and end it as well, before Seam or after.
class Nvshmem final : public OneSided {
 public:
  /// Collective.
  void join(const Communicator& comm) {
    comm.collectively([&] { require_fit(comm); });
    if (comm.all(members_ != MPI_GROUP_NULL)) return;
    if (comm.team_size() < comm.size()) {
      fail(ErrorCode::unavailable, "NVSHMEM cannot start without the idle ranks");
    }
    const bool is_running = status_() != NVSHMEM_STATUS_NOT_INITIALIZED;
    const bool runs_anywhere = comm.any(is_running);
    if (runs_anywhere) require_one_job(comm, is_running);
    try {
      start(comm, runs_anywhere);
    } catch (const Error& error) {
      failure_ = error;  // Half started, it would crash on a second try.
      throw;
    }
  }

  int pe() override { return my_pe_(); }

  std::byte* allocate(std::size_t bytes) override {
    return static_cast<std::byte*>(in_turn(align_, std::size_t{256}, bytes));
  }

  std::byte* address_on(int pe, std::byte* place) override {
    return static_cast<std::byte*>(in_turn(ptr_, place, pe));
  }

  void put(std::byte* to, const std::byte* from, std::size_t bytes, Signal* signal, int pe,
           Stream stream) override {
    in_turn(put_signal_, to, from, bytes, signal, raised, NVSHMEM_SIGNAL_SET, pe,
            gpu::native(stream));
  }

  void complete_puts(Stream stream) override { in_turn(quiet_, gpu::native(stream)); }

  void raise(Signal* signal, int pe, Stream stream) override {
    in_turn(signal_, signal, raised, NVSHMEM_SIGNAL_SET, pe, gpu::native(stream));
  }

  // The wait ends the program if PEs share a GPU without MPS. It is not needed for the GPU's own
  // writes; for a network card's, the stream has flushed them if it can.
  void take_delivery(Signal* signal, Stream stream) override {
    if (status_() == NVSHMEM_STATUS_LIMITED_MPG) return;
    in_turn(wait_, signal, NVSHMEM_CMP_EQ, raised, gpu::native(stream));
  }

  SymmetricHeap heap{*this, std::size_t{64} << 20};

 private:
  static constexpr Signal raised = 1;

  static int current_gpu() {
    int ordinal = 0;
    gpu::check(cudaGetDevice(&ordinal), "name the current device");
    return ordinal;
  }

  static MPI_Group group_of(const Communicator& comm) {
    MPI_Group group = MPI_GROUP_NULL;
    check_mpi(MPI_Comm_group(comm.get(), &group), "MPI_Comm_group");
    return group;
  }

  template <class... Words>
  [[noreturn]] static void refuse(const Words&... reason) {
    fail(ErrorCode::unavailable, "send=nvshmem cannot serve this communicator: ", reason...,
         ". Its ranks must be all of NVSHMEM's PEs; use another path for it");
  }

  // Local.
  void require_fit(const Communicator& comm) const {
    if (failure_) throw *failure_;
    if (status_() != NVSHMEM_STATUS_NOT_INITIALIZED && n_pes_() != comm.size()) {
      refuse("it has ", comm.size(), " rank(s), and NVSHMEM is running on ", n_pes_());
    }
    if (members_ == MPI_GROUP_NULL) return;
    MPI_Group group = group_of(comm);
    int likeness = MPI_UNEQUAL;
    MPI_Group_compare(group, members_, &likeness);
    MPI_Group_free(&group);
    if (likeness == MPI_UNEQUAL) refuse("NVSHMEM is running on other ranks");
    if (current_gpu() != gpu_) {
      fail(ErrorCode::unavailable, "NVSHMEM is running on GPU ", gpu_,
           " and cannot serve a handle on GPU ", current_gpu());
    }
  }

  // Collective. NVSHMEM does not say who its PEs are, but each number must occur once.
  void require_one_job(const Communicator& comm, bool is_running) const {
    if (!comm.all(is_running)) refuse("NVSHMEM is running on only some of its ranks");
    const auto mixed = [](int number) { return mix(static_cast<std::uint64_t>(number)); };
    if (comm.sum(mixed(my_pe_()) - mixed(comm.rank())) != 0) {
      refuse("its ranks belong to several NVSHMEM jobs");
    }
  }

  // Collective. A unique id works beside any MPI, whereas NVSHMEM's MPI plugin is built for one.
  void start(const Communicator& comm, bool is_running) {
    nvshmemx_uniqueid_t id = NVSHMEMX_UNIQUEID_INITIALIZER;
    comm.collectively([&] {
      if (is_running || comm.rank() != 0 || unique_id_(&id) == 0) return;
      fail(ErrorCode::unavailable,
           "NVSHMEM cannot open a socket to start on; it needs nvshmem_bootstrap_uid.so.3 and a "
           "network interface, which NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME can name");
    });
    std::memcpy(&id, comm.broadcast({reinterpret_cast<const char*>(&id), sizeof id}, 0).data(),
                sizeof id);
    comm.collectively([&] {
      nvshmemx_init_attr_t attributes = NVSHMEMX_INIT_ATTR_INITIALIZER;
      set_id_(comm.rank(), comm.size(), &id, &attributes);
      // It reports success even if it got no further than finding the other PEs.
      if (init_(NVSHMEMX_INIT_WITH_UNIQUEID, &attributes) != 0 ||
          status_() < NVSHMEM_STATUS_IS_INITIALIZED) {
        fail(ErrorCode::unavailable,
             "NVSHMEM cannot connect these ranks; it needs as many on each node, and a link "
             "between every two GPUs. NVSHMEM_DEBUG=INFO tells more");
      }
    });
    gpu_ = current_gpu();
    members_ = group_of(comm);

    // MPI_Finalize deletes this attribute first, and all ranks are sure to get there.
    int key = MPI_KEYVAL_INVALID;
    check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, end, &key, nullptr),
              "MPI_Comm_create_keyval");
    check_mpi(MPI_Comm_set_attr(MPI_COMM_SELF, key, this), "MPI_Comm_set_attr");
  }

  static int end(MPI_Comm /*comm*/, int /*key*/, void* value, void* /*extra*/) {
    auto& self = *static_cast<Nvshmem*>(value);
    if (cudaSetDevice(self.gpu_) == cudaSuccess) self.finalize_();
    return MPI_Group_free(&self.members_);
  }

  // NVSHMEM takes one thread's call at a time.
  template <class Result, class... Parameters, class... Arguments>
  Result in_turn(Result (*call)(Parameters...), Arguments... arguments) {
    const std::scoped_lock lock(mutex_);
    return call(arguments...);
  }

  template <class Function>
  Function* find(const char* name) const {
    auto* const function = library_ != nullptr ? find_function<Function>(library_, name) : nullptr;
    if (function == nullptr) fail(ErrorCode::unavailable, nvshmem_file, " has no ", name);
    return function;
  }

  void* library_ = open_library(nvshmem_file);
  std::mutex mutex_;
  MPI_Group members_ = MPI_GROUP_NULL;  // Until Seam has joined.
  int gpu_ = 0;
  std::optional<Error> failure_;

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name to declare.
#define SEAM_NVSHMEM_ENTRY(member, name) decltype(&name) member = find<decltype(name)>(#name)
  SEAM_NVSHMEM_ENTRY(unique_id_, nvshmemx_get_uniqueid);
  SEAM_NVSHMEM_ENTRY(set_id_, nvshmemx_set_attr_uniqueid_args);
  SEAM_NVSHMEM_ENTRY(init_, nvshmemx_hostlib_init_attr);
  SEAM_NVSHMEM_ENTRY(finalize_, nvshmemx_hostlib_finalize);
  SEAM_NVSHMEM_ENTRY(status_, nvshmemx_init_status);
  SEAM_NVSHMEM_ENTRY(my_pe_, nvshmem_my_pe);
  SEAM_NVSHMEM_ENTRY(n_pes_, nvshmem_n_pes);
  SEAM_NVSHMEM_ENTRY(align_, nvshmem_align);
  SEAM_NVSHMEM_ENTRY(ptr_, nvshmem_ptr);
  SEAM_NVSHMEM_ENTRY(put_signal_, nvshmemx_putmem_signal_nbi_on_stream);
  SEAM_NVSHMEM_ENTRY(quiet_, nvshmemx_quiet_on_stream);
  SEAM_NVSHMEM_ENTRY(signal_, nvshmemx_signal_op_on_stream);
  SEAM_NVSHMEM_ENTRY(wait_, nvshmemx_signal_wait_until_on_stream);
#undef SEAM_NVSHMEM_ENTRY
};

}  // namespace

SymmetricHeap& nvshmem_heap(const Communicator& comm) {
  Nvshmem* nvshmem = nullptr;
  comm.collectively([&] {
    static auto* const only = new Nvshmem;  // Never destroyed: a static handle may outlast it.
    nvshmem = only;
  });
  nvshmem->join(comm);
  return nvshmem->heap;
}

Availability probe_nvshmem(const Device& device, bool asked) {
  if (device.backend() != Backend::cuda) return {"NVSHMEM needs backend=cuda"};
  // In older drivers, a stream cannot wait for a flag in the kind of memory that NVSHMEM takes.
  if (int driver = 0; cudaDriverGetVersion(&driver) != cudaSuccess || driver < 12050) {
    return {"NVSHMEM needs a driver for CUDA 12.5 or later"};
  }
  if (asked && open_library(nvshmem_file) == nullptr) {
    return {concat(nvshmem_file, " was not found; add its folder to LD_LIBRARY_PATH")};
  }
  // Starting it would settle, for the whole process, which ranks it can serve.
  return {{}, true, "NVSHMEM, on a communicator of all its PEs"};
}

}  // namespace seam::detail
