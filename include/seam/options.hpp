// What a handle is set up with, and what it reports about itself.
#pragma once

#include <seam/export.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace seam {

/// Where fields live and kernels run.
enum class Backend { host, cuda, hip, kokkos };

/// Which ranks a word passes through on its way.
enum class Route { automatic, pairwise, crystal, node };

/// How a message leaves or enters device memory.
enum class Path { automatic, staged, mapped, direct, nccl, nvshmem };

/// How ranks of one node reach each other.
enum class SameNode { automatic, off, copy, write };

/// The order in which the copies of a point are combined.
enum class Reduction { ordered, reproducible, atomic };

/// How a lattice operator's boundary work is launched.
enum class Boundary { per_dimension, fused, automatic };

/// How a GPU call's steps follow each other: each after the one before, or overlapping, with the
/// kernels passing the messages on one by one.
enum class Schedule { automatic, stepwise, pipelined };

/// Who moves messages through MPI: the caller inside its calls, or a thread of Seam's at any time.
enum class Progress { automatic, off, thread };

/// Unset fields are filled from the environment variable SEAM_OPTIONS (`backend` never is), and
/// then from the defaults. Fields are only ever appended.
struct Options {
  std::optional<Backend> backend{};
  std::optional<Route> route{};
  std::optional<Path> send{};
  std::optional<Path> receive{};
  std::optional<SameNode> same_node{};
  std::optional<Reduction> reduction{};
  std::optional<Boundary> boundary{};
  std::optional<int> threads{};             ///< OpenMP threads of the host kernels. Default 1.
  std::optional<std::string> tune_cache{};  ///< File that keeps the tuner's choices.
  std::optional<double> timeout{};          ///< Seconds to wait for a rank. Default 0: for ever.
  std::optional<bool> check{};              ///< Compare every call's arguments across ranks.
  std::optional<bool> verbose{};            ///< Rank 0 reports the tuner's work on stderr.
  std::optional<int> ranks_per_node{};      ///< Splits nodes into groups this large. 0: whole.
  std::optional<int> max_sharers{};         ///< An id on more ranks is reduced at one. Default 32.
  std::optional<Schedule> schedule{};
  std::optional<Progress> progress{};       ///< Default off. A thread needs MPI_THREAD_MULTIPLE.
  std::optional<std::string> candidates{};  ///< What the tuner may try, as in "staged+nccl+write".
};

/// Reads `key=value,key=value`. An unknown key or value is an error that lists the valid ones.
/// `backend=gpu` is this build's GPU back end, and `threads=auto` the caller's OpenMP thread count.
SEAM_API Options parse_options(std::string_view text);

/// The fields that are set, as `parse_options` reads them unless `tune_cache` has a comma.
SEAM_API std::string to_string(const Options& options);

SEAM_API std::string_view to_string(Backend value);
SEAM_API std::string_view to_string(Route value);
SEAM_API std::string_view to_string(Path value);
SEAM_API std::string_view to_string(SameNode value);
SEAM_API std::string_view to_string(Reduction value);
SEAM_API std::string_view to_string(Boundary value);
SEAM_API std::string_view to_string(Schedule value);
SEAM_API std::string_view to_string(Progress value);

/// The path that the latest call or `prepare` took. Before the first, the options as given.
struct Description {
  Backend backend = Backend::host;
  Route route = Route::automatic;
  Path send = Path::automatic;
  Path receive = Path::automatic;
  SameNode same_node = SameNode::automatic;
  Reduction reduction = Reduction::ordered;
  bool stream_ordered = false;  ///< No rank's host waits, so a GPU graph can capture the call.
  bool tuned = false;           ///< The tuner timed candidates for this choice.
  bool cached = false;          ///< The choice came from the tuning cache.
  int stages = 0;               ///< Stages that this rank takes part in.
  int messages = 0;             ///< Messages that this rank sends in one call.
  Schedule schedule = Schedule::automatic;
  Progress progress = Progress::off;
};

/// One line, for a log.
SEAM_API std::string to_string(const Description& description);

/// What this rank has done through one handle. Tuning is not counted.
struct Counters {
  std::uint64_t calls = 0;
  std::uint64_t messages = 0;  ///< Sent, forwarded ones included.
  std::uint64_t bytes = 0;     ///< In those messages.
  double seconds_waiting = 0;  ///< The host's time in blocking waits, but for the briefest.
};

namespace limits {
inline constexpr std::size_t points_per_rank = 2'147'483'647;
/// A word is one point's components. The limit holds for each message and each buffer.
inline constexpr std::size_t words_per_message = 2'147'483'647;
inline constexpr int components = 65'536;
inline constexpr int operations_in_flight = 256;
}  // namespace limits

}  // namespace seam
