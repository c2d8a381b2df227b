// Options as text: one table serves parsing, printing, merging and help.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <set>
#include <tuple>
#include <type_traits>

#include "base/fail.hpp"
#include "base/openmp.hpp"
#include "base/settings.hpp"

namespace seam {
namespace {

using detail::concat;
using detail::fail;
using detail::Settings;

// An enum's values are listed in the order of its enumerators.
constexpr std::string_view backend_names = "host, cuda, hip, kokkos, gpu";
constexpr std::string_view route_names = "auto, pairwise, crystal, node";
constexpr std::string_view path_names = "auto, staged, mapped, direct, nccl, nvshmem";
constexpr std::string_view same_node_names = "auto, off, copy, write";
constexpr std::string_view reduction_names = "ordered, reproducible, atomic";
constexpr std::string_view boundary_names = "per_dimension, fused, auto";
constexpr std::string_view schedule_names = "auto, stepwise, pipelined";
constexpr std::string_view progress_names = "auto, off, thread";
constexpr std::string_view switch_names = "off, on";
constexpr std::string_view candidates_help =
    "names joined by +: staged, mapped, direct, nccl, nvshmem, copy, write, pairwise, crystal, "
    "node, stepwise, pipelined, thread";

template <class T>
struct Option : detail::OptionHelp {
  std::optional<T> Options::* given;
  T Settings::* setting;
  int least = 0;  // The range of an integer.
  int most = std::numeric_limits<int>::max();
};

// The compiler deduces T, and so checks that the two members agree.
template <class T>
Option(detail::OptionHelp, std::optional<T> Options::*, T Settings::*, int = 0, int = 0)
    -> Option<T>;

// clang-format off
constexpr std::tuple table{
    Option{{"backend", backend_names, "where fields live and kernels run"},
           &Options::backend, &Settings::backend},
    Option{{"route", route_names, "which ranks a word passes through"},
           &Options::route, &Settings::route},
    Option{{"send", path_names, "how a message leaves device memory"},
           &Options::send, &Settings::send},
    Option{{"receive", path_names, "how a message enters device memory"},
           &Options::receive, &Settings::receive},
    Option{{"same_node", same_node_names, "how ranks of one node reach each other"},
           &Options::same_node, &Settings::same_node},
    Option{{"reduction", reduction_names, "the order in which copies are combined"},
           &Options::reduction, &Settings::reduction},
    Option{{"boundary", boundary_names, "how a lattice operator's boundary is launched"},
           &Options::boundary, &Settings::boundary},
    Option{{"threads", "1 to 4096, or auto", "OpenMP threads of the host kernels"},
           &Options::threads, &Settings::threads, 1, 4096},
    Option{{"tune_cache", "a file name", "the file that keeps the tuner's choices"},
           &Options::tune_cache, &Settings::tune_cache},
    Option{{"timeout", "seconds, or 0 for none", "how long to wait for another rank"},
           &Options::timeout, &Settings::timeout},
    Option{{"check", switch_names, "compare every call's arguments across ranks"},
           &Options::check, &Settings::check},
    Option{{"verbose", switch_names, "report the tuner's work"},
           &Options::verbose, &Settings::verbose},
    Option{{"ranks_per_node", "0 or more", "split nodes into groups this large"},
           &Options::ranks_per_node, &Settings::ranks_per_node},
    Option{{"max_sharers", "2 or more", "an id on more ranks is reduced at one of them"},
           &Options::max_sharers, &Settings::max_sharers, 2},
    Option{{"schedule", schedule_names, "whether the steps of a GPU call overlap"},
           &Options::schedule, &Settings::schedule},
    Option{{"progress", progress_names, "whether a thread of Seam's moves the messages"},
           &Options::progress, &Settings::progress},
    Option{{"candidates", candidates_help, "what the tuner may try"},
           &Options::candidates, &Settings::candidates},
};
// clang-format on

constexpr auto help = std::apply(
    [](const auto&... option) { return std::array{detail::OptionHelp(option)...}; }, table);

template <class Visit>
void for_each_option(Visit&& visit) {
  std::apply([&](const auto&... option) { (visit(option), ...); }, table);
}

template <class T>
constexpr bool is_named = std::is_enum_v<T> || std::is_same_v<T, bool>;

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blank = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blank), text.size()));
  return text.substr(0, text.find_last_not_of(blank) + 1);
}

// Removes and returns the text before the next comma.
std::string_view take_item(std::string_view& list) {
  const std::string_view item = list.substr(0, list.find(','));
  list.remove_prefix(std::min(item.size() + 1, list.size()));
  return trimmed(item);
}

template <class T>
std::string_view name_in(std::string_view names, T value) {
  for (int position = 0; !names.empty(); ++position) {
    const std::string_view name = take_item(names);
    if (position == static_cast<int>(value)) return name;
  }
  return "?";
}

template <class T>
std::string text_of(const detail::OptionHelp& option, const T& value) {
  if constexpr (is_named<T>) {
    return std::string(name_in(option.values, value));
  } else {
    return concat(value);
  }
}

[[noreturn]] void reject(const detail::OptionHelp& option, std::string_view value) {
  fail(ErrorCode::invalid_option, "option ", option.key, " cannot be \"", value,
       "\"; valid values: ", option.values);
}

template <class T>
void check_range(const Option<T>& option, const T& value) {
  bool valid = true;
  if constexpr (is_named<T>) {
    valid = name_in(option.values, value) != "?";
  } else if constexpr (std::is_floating_point_v<T>) {
    valid = std::isfinite(value) && value >= 0;
  } else if constexpr (std::is_integral_v<T>) {
    valid = value >= option.least && value <= option.most;
  }
  if (!valid) reject(option, text_of(option, value));
}

template <class T>
T value_of(const Option<T>& option, std::string_view text) {
  if constexpr (std::is_same_v<T, std::string>) {
    return std::string(text);
  } else if constexpr (is_named<T>) {
    std::string_view names = option.values;
    for (int position = 0; !names.empty(); ++position) {
      if (take_item(names) == text) return static_cast<T>(position);
    }
    reject(option, text);
  } else {
    T value{};
    const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
    if (result.ec != std::errc{} || result.ptr != text.data() + text.size()) reject(option, text);
    check_range(option, value);
    return value;
  }
}

// One spelling for all lists of the same names. Where a value can have commas, they part names too.
std::string sorted_candidates(std::string_view list) {
  std::string spaced(list);
  std::ranges::replace_if(spaced, [](char c) { return c == '+' || c == ' '; }, ',');
  std::set<std::string_view> given;
  for (std::string_view rest = spaced; !rest.empty();) given.insert(take_item(rest));
  given.erase("");

  std::string sorted;
  for (auto known = candidates_help.substr(candidates_help.find(':') + 1); !known.empty();) {
    const std::string_view name = take_item(known);
    if (given.erase(name) > 0) sorted += concat(sorted.empty() ? "" : "+", name);
  }
  if (!given.empty()) reject({"candidates", candidates_help, {}}, *given.begin());
  return sorted;
}

// Two words stand for values that depend on the build and on the process.
std::string spelled_out(std::string_view key, std::string_view value) {
  if (key == "candidates") return sorted_candidates(value);
#if defined(SEAM_WITH_HIP)
  if (key == "backend" && value == "gpu") return "hip";
#else
  if (key == "backend" && value == "gpu") return "cuda";
#endif
  if (key == "threads" && value == "auto") return concat(detail::openmp_threads());
  return std::string(value);
}

Options environment_options() {
  const char* const text = std::getenv("SEAM_OPTIONS");
  try {
    Options options = parse_options(text != nullptr ? text : "");
    options.backend.reset();  // It says what the caller's pointers mean.
    return options;
  } catch (const Error& error) {
    fail(error.code(), "in SEAM_OPTIONS: ", error.what());
  }
}

// NCCL and NVSHMEM move a message from end to end, so naming one on one side names it on both.
void pair_sides(Options& options) {
  const Path send = options.send.value_or(Path::automatic);
  const Path path = detail::has_own_library(send) ? send : options.receive.value_or(send);
  if (!detail::has_own_library(path)) return;
  for (std::optional<Path>* side : {&options.send, &options.receive}) {
    if (side->value_or(Path::automatic) == Path::automatic) *side = path;
    if (*side != path) {
      fail(ErrorCode::invalid_option, to_string(path),
           " sets both send and receive, so it cannot go with ", to_string(**side),
           "; leave the other one out");
    }
  }
}

}  // namespace

std::string_view to_string(Backend value) { return name_in(backend_names, value); }
std::string_view to_string(Route value) { return name_in(route_names, value); }
std::string_view to_string(Path value) { return name_in(path_names, value); }
std::string_view to_string(SameNode value) { return name_in(same_node_names, value); }
std::string_view to_string(Reduction value) { return name_in(reduction_names, value); }
std::string_view to_string(Boundary value) { return name_in(boundary_names, value); }
std::string_view to_string(Schedule value) { return name_in(schedule_names, value); }
std::string_view to_string(Progress value) { return name_in(progress_names, value); }

Options parse_options(std::string_view text) {
  Options options;
  while (!text.empty()) {
    const std::string_view item = take_item(text);
    if (item.empty()) continue;
    const std::size_t equals = item.find('=');
    if (equals == std::string_view::npos) {
      fail(ErrorCode::invalid_option, "option \"", item, "\" has no value; write key=value",
           options.candidates ? ", and join candidates by +" : "");
    }
    detail::set_option(options, trimmed(item.substr(0, equals)), trimmed(item.substr(equals + 1)));
  }
  return options;
}

std::string to_string(const Options& options) {
  std::string text;
  for_each_option([&](const auto& option) {
    if (const auto& value = options.*option.given) {
      text += concat(text.empty() ? "" : ",", option.key, "=", text_of(option, *value));
    }
  });
  return text;
}

std::string to_string(const Description& description) {
  const Options path{.backend = description.backend,
                     .route = description.route,
                     .send = description.send,
                     .receive = description.receive,
                     .same_node = description.same_node,
                     .reduction = description.reduction};
  return concat(to_string(path), " (stages: ", description.stages,
                ", messages: ", description.messages,
                description.schedule == Schedule::pipelined ? ", pipelined" : "",
                description.progress == Progress::thread ? ", progress thread" : "",
                description.stream_ordered ? ", stream-ordered" : "",
                description.tuned ? ", tuned" : "", description.cached ? ", cached" : "", ")");
}

namespace detail {

std::span<const OptionHelp> option_help() { return help; }

void set_option(Options& options, std::string_view key, std::string_view value) {
  bool known = false;
  for_each_option([&](const auto& option) {
    if (option.key != key) return;
    options.*option.given = value_of(option, spelled_out(key, value));
    known = true;
  });
  if (known) return;
  std::string keys;
  for (const OptionHelp& option : help) keys += concat(keys.empty() ? "" : ", ", option.key);
  fail(ErrorCode::invalid_option, "unknown option \"", key, "\"; valid keys: ", keys);
}

Settings resolve(const Options& options) {
  Options given = options;
  Options fallback = environment_options();
  pair_sides(given);
  pair_sides(fallback);
  // The environment only fills gaps, and half of such a pair fills none.
  if (has_own_library(fallback.send.value_or(Path::automatic)) && (given.send || given.receive)) {
    fallback.send = fallback.receive = std::nullopt;
  }

  Settings settings;
  for_each_option([&](const auto& option) {
    auto& setting = settings.*option.setting;
    setting = (given.*option.given).value_or((fallback.*option.given).value_or(setting));
    check_range(option, setting);
  });
  settings.candidates = sorted_candidates(settings.candidates);
  if (!given.progress && !fallback.progress) settings.progress = Progress::automatic;
  if (settings.progress == Progress::automatic && !settings.lists(Progress::thread)) {
    settings.progress = Progress::off;
  }
  // Only then do a lattice operator's bits not depend on the ranks.
  if (settings.reduction == Reduction::reproducible && !given.boundary && !fallback.boundary) {
    settings.boundary = Boundary::fused;
  }
  return settings;
}

std::string shared_settings(const Settings& settings) {
  Options shared;
  for_each_option([&](const auto& option) { shared.*option.given = settings.*option.setting; });
  // Each rank has its own threads, and only rank 0 prints or reads the cache.
  shared.threads.reset();
  shared.verbose.reset();
  shared.tune_cache.reset();
  return to_string(shared);
}

}  // namespace detail
}  // namespace seam
