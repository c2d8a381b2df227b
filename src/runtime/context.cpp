#include "runtime/context.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "base/hash.hpp"
#include "runtime/shared_context.hpp"

namespace seam::detail {
namespace {

// The communicator needs it before a bad option can be reported through that communicator.
double timeout_of(const Options& options) {
  try {
    return resolve(options).timeout;
  } catch (const Error&) {
    return 0;
  }
}

}  // namespace

Context::Context(MPI_Comm parent, const Options& options, std::shared_ptr<Device> given)
    : TransportContext(parent, timeout_of(options)) {
  SharedContext* shared = nullptr;
  std::string kind;
  comm.collectively([&] {
    shared = &SharedContext::of(parent);
    transports = all_transports();
    settings = resolve(options);
    device = given ? std::move(given) : make_device(settings.backend, settings.threads);
    if (device->backend() == Backend::kokkos &&
        options.backend.value_or(Backend::kokkos) != Backend::kokkos) {
      fail(ErrorCode::invalid_option, "backend=", to_string(settings.backend),
           " cannot run on this Kokkos execution space in this build; leave it unset, or use "
           "kokkos");
    }
    settings.backend = device->backend();
    kind = concat(to_string(settings.backend), device->uses_host_memory() ? " host " : " ",
                  device->location(), " ", device->why_no_sharing());
    int thread_level = MPI_THREAD_SINGLE;
    check_mpi(MPI_Query_thread(&thread_level), "MPI_Query_thread");
    has_threads = thread_level == MPI_THREAD_MULTIPLE;
    // A timeout ends all that is queued in a session, which must not be another handle's.
    const bool shares = comm.timeout() <= 0 && !device->uses_host_memory();
    sessions = shares ? shared->join_sessions(thread_level) : std::make_shared<Sessions>();
  });
  comm.require_same(shared_settings(settings), "options");
  if (!shared->node) shared->node = find_node(comm);
  node = shared->node->group_of(comm.rank(), settings.ranks_per_node);
  const std::uint64_t devices =
      comm.sum(hash_combine(static_cast<std::uint64_t>(comm.rank()), hash_text(kind)));
  find_transports(*shared, devices);
  find_progress_thread(*shared);
  find_pairs(*shared, devices);
  require_a_candidate();

  description = {.backend = settings.backend,
                 .route = settings.route,
                 .send = settings.send,
                 .receive = settings.receive,
                 .same_node = settings.same_node,
                 .reduction = settings.reduction,
                 .schedule = settings.schedule,
                 .progress = settings.progress};
}

bool Context::is_asked_for(const Transport& transport) const {
  return transport.path != Path::automatic
             ? transport.path == settings.send || transport.path == settings.receive
             : transport.same_node == settings.same_node;
}

// The tuner may try it, though `auto` alone might not.
bool Context::is_listed(const Transport& transport) const {
  if (transport.path == Path::automatic) return settings.lists(transport.same_node);
  const bool send_open = settings.send == Path::automatic;
  const bool receive_open = settings.receive == Path::automatic;
  return settings.lists(transport.path) &&
         (has_own_library(transport.path) ? send_open && receive_open : send_open || receive_open);
}

// Collective. What one rank lacks, all go without, unless there is a substitute for that one.
std::vector<Availability> Context::probe_transports() const {
  std::vector<Availability> found;
  std::vector<std::uint64_t> counts;  // For each: the ranks that lack it, and those in doubt.
  comm.collectively([&] {
    for (const Transport& transport : transports) {
      const Availability& here = found.emplace_back(
          transport.probe(*device, is_asked_for(transport) || is_listed(transport)));
      counts.push_back(here.obstacle.empty() ? 0 : 1);
      counts.push_back(here.on_request ? 1 : 0);
    }
  });
  comm.reduce(counts, MPI_SUM);
  for (std::size_t row = 0; row < found.size(); ++row) {
    Availability& joint = found[row];
    const std::uint64_t lacking = counts[2 * row];
    joint.on_request = counts[2 * row + 1] > 0;
    if (lacking == 0) continue;
    const bool lacks = !joint.obstacle.empty();
    joint.obstacle = first_remark(comm, joint.obstacle);
    const Path substitute = transports[row].substitute;
    if (substitute == Path::automatic || std::cmp_equal(lacking, comm.size())) continue;
    joint.replaced = lacks;
    joint.remark = concat(lacking, " of ", comm.size(), " ranks take ", to_string(substitute),
                          " instead: ", std::exchange(joint.obstacle, {}));
  }
  return found;
}

// Collective.
void Context::find_transports(SharedContext& shared, std::uint64_t devices) {
  // A library is looked for only when it is asked for, so the answers depend on that too.
  std::uint64_t libraries = 0;
  for (const Transport& transport : transports) {
    const bool wanted = is_asked_for(transport) || is_listed(transport);
    libraries = 2 * libraries + (has_own_library(transport.path) && wanted ? 1 : 0);
  }
  std::vector<Availability>& known = shared.availability[hash_combine(devices, libraries)];
  if (comm.any(known.empty())) known = probe_transports();
  for (std::size_t row = 0; row < transports.size(); ++row) {
    transports[row].availability = known[row];
    if (known[row].obstacle.empty() || !is_asked_for(transports[row])) continue;
    const Transport& lacking = transports[row];
    const bool received = lacking.path != Path::automatic && lacking.path != settings.send;
    fail(ErrorCode::unavailable,
         received ? concat("receive=", to_string(lacking.path)) : lacking.name(),
         " is not available: ", known[row].obstacle, "; leave it at auto");
  }
}

// Collective. The tuner does without a thread that is only a candidate.
void Context::find_progress_thread(SharedContext& shared) {
  if (settings.progress == Progress::off) return;
  try {
    comm.collectively([&] {
      if (!has_threads) {
        fail(ErrorCode::unavailable,
             "progress=thread needs MPI_THREAD_MULTIPLE; ask MPI_Init_thread for that level");
      }
      if (settings.backend == Backend::kokkos) {
        fail(ErrorCode::unavailable, "progress=thread needs backend=host, cuda or hip");
      }
      progress_thread = shared.join_progress_thread();
    });
  } catch (const Error& error) {
    if (settings.progress == Progress::thread || error.code() != ErrorCode::unavailable) throw;
    report(concat("thread is no candidate: ", error.what()));
    settings.progress = Progress::off;
    progress_thread.reset();
  }
}

// One list may serve several machines, so it is enough that one of its paths works.
void Context::require_a_candidate() const {
  std::string obstacles;
  bool any_works = false;
  for (const Transport& transport : transports) {
    if (!is_listed(transport)) continue;
    const std::string& obstacle = transport.availability.obstacle;
    if (!obstacle.empty()) report(concat(transport.name(), " is no candidate: ", obstacle));
    if (transport.path == Path::automatic) continue;
    any_works |= obstacle.empty();
    obstacles += concat("; ", to_string(transport.path), ": ", obstacle);
  }
  if (any_works || obstacles.empty()) return;
  fail(ErrorCode::unavailable, "no path in candidates=", settings.candidates, " is available",
       obstacles);
}

// Collective. Within a machine, GPU-aware MPI opens the peer's GPU memory as the same-node paths
// do, but where it cannot it ends the job.
void Context::find_pairs(SharedContext& shared, std::uint64_t devices) {
  Availability& direct =
      std::ranges::find(transports, Path::direct, &Transport::path)->availability;
  const bool asked = is_asked_for(transport(Path::direct)) || is_listed(transport(Path::direct));
  const bool open = settings.send == Path::automatic || settings.receive == Path::automatic;
  const bool may_be_direct = !device->uses_host_memory() && direct.obstacle.empty() &&
                             (asked || (open && !direct.on_request));
  // A back end that cannot try it has only the caller's word.
  const bool trusts = asked && !device->why_no_sharing().empty();
  const bool tries = !trusts && (may_be_direct || settings.same_node != SameNode::off);
  const std::uint64_t key = hash_combine(devices, tries ? 1 : 0);
  if (comm.any(!shared.neighbours.contains(key) || shared.neighbours[key].provisional)) {
    shared.neighbours[key] = meet_neighbours(comm, *shared.node, *device, !direct.replaced, tries);
  }
  const Neighbours& neighbours = shared.neighbours[key];
  on_same_gpu = neighbours.on_same_gpu;

  if (may_be_direct) {
    indirect = neighbours.indirect;
    if (!neighbours.obstacle.empty()) {
      direct.remark += "; through host memory between ranks of a node that cannot share GPU memory";
    }
  }

  std::ranges::set_intersection(neighbours.strangers, node.ranks, std::back_inserter(strangers));
  std::array<std::uint64_t, 3> totals{on_same_gpu.size(), strangers.size(), node.ranks.size() - 1};
  comm.reduce(totals, MPI_SUM);
  const auto [turns, apart, pairs] = totals;  // A pair counts at both ends.
  shares_gpu = turns > 0;
  if (apart == 0) return;
  for (Transport& within : transports) {
    Availability& sharing = within.availability;
    if (within.same_node == SameNode::automatic || !sharing.obstacle.empty()) continue;
    if (apart == pairs) sharing.obstacle = neighbours.obstacle;
    sharing.remark += concat(", for ", (pairs - apart) / 2, " of ", pairs / 2,
                             " pairs of ranks: ", neighbours.obstacle);
  }
  // A caller who asks for a path that no pair can take gets the error of the first that tries.
  any_strangers = apart < pairs;
  if (!any_strangers) strangers.clear();
}

void Context::excuse_idle_ranks(bool idle) {
  if (settings.route != Route::pairwise || comm.size() == 1 || !comm.any(idle)) return;
  // These are rank 0's, which may be idle.
  settings.tune_cache = comm.broadcast(settings.tune_cache, 0);
  settings.verbose = comm.any(comm.rank() == 0 && settings.verbose);
  // An outside library may need all ranks to open its session, which outlasts this empty channel.
  if (settings.send != Path::automatic) transport(settings.send).connect({*this, {}});
  for (Transport& listed : transports) {
    std::string& obstacle = listed.availability.obstacle;
    if (!has_own_library(listed.path) || !is_listed(listed) || !obstacle.empty()) continue;
    try {
      listed.connect({*this, {}});
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unavailable) throw;
      obstacle = error.what();
      require_a_candidate();
    }
  }
  comm.excuse(idle);
}

void Context::require_usable() const {
  if (!failure) job_failure.rethrow();
  if (failure || comm.is_abandoned()) {
    fail(ErrorCode::invalid_state, "this handle is unusable after an earlier failure (",
         failure ? failure->what() : "a timeout", "); make a new one");
  }
  if (mpi_is_finalised()) {
    fail(ErrorCode::invalid_state, "MPI has been finalised; the handle can only be destroyed");
  }
}

}  // namespace seam::detail
