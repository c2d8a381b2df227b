#include "tools/support/program.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <optional>
#include <thread>

#include "backend/device.hpp"
#include "base/node.hpp"
#include "base/settings.hpp"
#include "tools/support/command_line.hpp"
#include "tools/support/kokkos.hpp"
#include "tools/support/terminal.hpp"

namespace seam::tool {
namespace {

constexpr int exit_check_failed = 1;
constexpr int exit_error = 2;

void print_error(const char* program, std::string message) {
  std::replace_if(message.begin(), message.end(), [](unsigned char c) { return c < ' '; }, ' ');
  show_status("");
  std::fprintf(stderr, "%s: %s\n", program, message.c_str());
}

/// How a command ended on one rank. The layout is that of MPI_2INT.
struct Outcome {
  int status = 0;
  int rank = 0;
};

/// Ends all ranks with the worst status, and has one of them print its error. A rank that failed
/// may have left the others waiting for it elsewhere, so it does not wait long for them.
int conclude(const char* program, MPI_Comm comm, int status, const std::string& error) {
  constexpr double patience = 3;
  Outcome own{status};
  Outcome worst;
  MPI_Comm_rank(comm, &own.rank);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(&own, &worst, 1, MPI_2INT, MPI_MAXLOC, comm, &request);

  const detail::Deadline deadline(status == exit_error ? patience : 0);
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;) {
    if (deadline.passed()) {
      print_error(program, detail::concat("on rank ", own.rank, ": ", error));
      // MPICH's launcher drops output that it has not yet forwarded when the abort reaches it.
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
      MPI_Abort(MPI_COMM_WORLD, exit_error);
    }
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  if (worst.status == exit_error && worst.rank == own.rank) print_error(program, error);
  return worst.status;
}

bool execute(const Invocation& invocation) {
  const detail::Communicator comm(MPI_COMM_WORLD);
  Session session{comm, invocation.options, invocation.json};
  if (!invocation.command) {
    session.report({}, invocation.answer);
    return true;
  }
  if (session.backend() == Backend::kokkos) {
#ifdef SEAM_WITH_KOKKOS
    session.kokkos = start_kokkos();
#else
    detail::fail(ErrorCode::unavailable,
                 "this build has no kokkos back end; rebuild Seam with -DSEAM_ENABLE_KOKKOS=ON");
#endif
  } else if (session.backend() != Backend::host) {
    select_node_gpu(comm);
  }
  return invocation.command->run(session);
}

// That level slows some MPIs down, and changes what `auto` offers.
int thread_level_for(const Options& options) {
  try {
    if (detail::resolve(options).progress != Progress::off) return MPI_THREAD_MULTIPLE;
  } catch (const Error&) {
    return MPI_THREAD_FUNNELED;  // The command reports it, if it uses the options.
  }
  return MPI_THREAD_FUNNELED;
}

}  // namespace

std::shared_ptr<detail::Device> Session::make_device() const {
  std::shared_ptr<detail::Device> device = kokkos;
  comm.collectively([&] {
    const detail::Settings settings = detail::resolve(options);
    if (!device) device = detail::make_device(settings.backend, settings.threads);
  });
  return device;
}

void Session::on_root(const std::function<void()>& step) const {
  std::string failure;
  try {
    if (is_root()) step();
  } catch (...) {
    const Error error = detail::current_error();
    failure = static_cast<char>(error.code()) + std::string(error.what());
  }
  failure = comm.broadcast(failure, 0);
  if (!failure.empty()) throw Error(static_cast<ErrorCode>(failure[0]), failure.substr(1));
}

void Session::report(const Json& object, std::string_view text) const {
  if (!is_root()) return;
  show_status("");
  // A file's name need not be UTF-8.
  const std::string output =
      json ? object.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n" : std::string(text);
  if (std::fputs(output.c_str(), stdout) == EOF || std::fflush(stdout) == EOF) {
    detail::fail(ErrorCode::file, "cannot write to standard output");
  }
}

void Session::progress(std::string_view step) const {
  if (is_root() && !options.verbose.value_or(false)) show_status(detail::concat(step, "..."));
}

void select_node_gpu(const detail::Communicator& comm) {
  const std::vector<int> ranks = detail::find_node(comm).ranks;
  const auto place = std::find(ranks.begin(), ranks.end(), comm.rank()) - ranks.begin();
  comm.collectively([&] {
    const int gpus = detail::gpu_count();
    if (gpus > 0) detail::select_gpu(static_cast<int>(place % gpus));
  });
}

int run_program(int argc, char** argv, const char* name, const char* summary,
                std::initializer_list<Subcommand> subcommands) {
  std::optional<Invocation> invocation;
  std::string error;
  try {
    invocation = parse_command_line(argc, argv, name, summary, subcommands);
  } catch (...) {
    error = detail::current_error().what();
  }
  int provided = 0;
  MPI_Init_thread(&argc, &argv, thread_level_for(invocation ? invocation->options : Options{}),
                  &provided);
  // Its own communicator, so that the last step cannot pair with a collective left unfinished.
  MPI_Comm ending = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &ending);

  int status = exit_error;
  try {
    if (invocation) status = execute(*invocation) ? 0 : exit_check_failed;
  } catch (...) {
    error = detail::current_error().what();
  }
  invocation.reset();  // A command may hold on to what needs MPI.
  status = conclude(name, ending, status, error);
  MPI_Comm_free(&ending);
  MPI_Finalize();
  return status;
}

}  // namespace seam::tool
