// Options as text: one table serves parsing, printing, merging and help.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <type_traits>

#include "base/fail.hpp"
#include "base/settings.hpp"

namespace seam {
namespace {

using detail::concat;
using detail::fail;

// An enum's values are listed in the order of its enumerators.
constexpr std::string_view backend_names = "host, cuda, hip, kokkos";
constexpr std::string_view route_names = "auto, pairwise, crystal, node";
constexpr std::string_view path_names = "auto, staged, mapped, direct, nccl";
constexpr std::string_view same_node_names = "auto, off, copy, write";
constexpr std::string_view reduction_names = "ordered, reproducible, atomic";
constexpr std::string_view boundary_names = "per_dimension, fused, auto";
constexpr std::string_view switch_names = "off, on";

constexpr int max_threads = 4096;

constexpr std::array<detail::OptionHelp, 14> help{{
    {"backend", backend_names, "where fields live and kernels run"},
    {"route", route_names, "which ranks a word passes through"},
    {"send", path_names, "how a message leaves device memory"},
    {"receive", path_names, "how a message enters device memory"},
    {"same_node", same_node_names, "how ranks of one node reach each other"},
    {"reduction", reduction_names, "the order in which copies are combined"},
    {"boundary", boundary_names, "how a lattice operator's boundary is launched"},
    {"threads", "1 to 4096", "OpenMP threads of the host kernels"},
    {"tune_cache", "a file name", "the file that keeps the tuner's choices"},
    {"timeout", "seconds, or 0 for none", "how long to wait for another rank"},
    {"check", switch_names, "compare every call's arguments across ranks"},
    {"verbose", switch_names, "report the tuner's work"},
    {"ranks_per_node", "0 or more", "split nodes into groups this large"},
    {"max_sharers", "2 or more", "an id on more ranks is reduced at one of them"},
}};

// Calls `visit(help, member of Options, member of Settings)` for every option.
template <class Visit>
void for_each_option(Visit&& visit) {
  using detail::Settings;
  const auto* entry = help.data();
  visit(*entry++, &Options::backend, &Settings::backend);
  visit(*entry++, &Options::route, &Settings::route);
  visit(*entry++, &Options::send, &Settings::send);
  visit(*entry++, &Options::receive, &Settings::receive);
  visit(*entry++, &Options::same_node, &Settings::same_node);
  visit(*entry++, &Options::reduction, &Settings::reduction);
  visit(*entry++, &Options::boundary, &Settings::boundary);
  visit(*entry++, &Options::threads, &Settings::threads);
  visit(*entry++, &Options::tune_cache, &Settings::tune_cache);
  visit(*entry++, &Options::timeout, &Settings::timeout);
  visit(*entry++, &Options::check, &Settings::check);
  visit(*entry++, &Options::verbose, &Settings::verbose);
  visit(*entry++, &Options::ranks_per_node, &Settings::ranks_per_node);
  visit(*entry, &Options::max_sharers, &Settings::max_sharers);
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
void check_range(const detail::OptionHelp& option, const T& value) {
  bool valid = true;
  if constexpr (is_named<T>) {
    valid = name_in(option.values, value) != "?";
  } else if constexpr (std::is_floating_point_v<T>) {
    valid = std::isfinite(value) && value >= 0;
  } else if constexpr (std::is_integral_v<T>) {
    if (option.key == "threads") valid = value >= 1 && value <= max_threads;
    if (option.key == "ranks_per_node") valid = value >= 0;
    if (option.key == "max_sharers") valid = value >= 2;
  }
  if (!valid) reject(option, text_of(option, value));
}

template <class T>
T value_of(const detail::OptionHelp& option, std::string_view text) {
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

// NCCL moves a message from end to end, so naming it on one side names it on both.
void pair_nccl(Options& options) {
  if (options.send != Path::nccl && options.receive != Path::nccl) return;
  for (std::optional<Path>* side : {&options.send, &options.receive}) {
    if (side->value_or(Path::automatic) == Path::automatic) *side = Path::nccl;
    if (*side != Path::nccl) {
      fail(ErrorCode::invalid_option, "nccl sets both send and receive, so it cannot go with ",
           to_string(**side), "; leave the other one out");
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

Options parse_options(std::string_view text) {
  Options options;
  while (!text.empty()) {
    const std::string_view item = take_item(text);
    if (item.empty()) continue;
    const std::size_t equals = item.find('=');
    if (equals == std::string_view::npos) {
      fail(ErrorCode::invalid_option, "option \"", item, "\" has no value; write key=value");
    }
    detail::set_option(options, trimmed(item.substr(0, equals)), trimmed(item.substr(equals + 1)));
  }
  return options;
}

std::string to_string(const Options& options) {
  std::string text;
  for_each_option([&](const detail::OptionHelp& option, auto member, auto /*setting*/) {
    if (!(options.*member)) return;
    text += concat(text.empty() ? "" : ",", option.key, "=", text_of(option, *(options.*member)));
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
                description.stream_ordered ? ", stream-ordered" : "",
                description.tuned ? ", tuned" : "", description.cached ? ", cached" : "", ")");
}

namespace detail {

std::span<const OptionHelp> option_help() { return help; }

void set_option(Options& options, std::string_view key, std::string_view value) {
  bool known = false;
  for_each_option([&](const OptionHelp& option, auto member, auto /*setting*/) {
    if (option.key != key) return;
    using T = typename std::remove_reference_t<decltype(options.*member)>::value_type;
    options.*member = value_of<T>(option, value);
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
  pair_nccl(given);
  pair_nccl(fallback);
  // The environment only fills gaps, and half of NCCL fills none.
  if (fallback.send == Path::nccl && (given.send || given.receive)) {
    fallback.send = fallback.receive = std::nullopt;
  }

  Settings settings;
  for_each_option([&](const OptionHelp& option, auto member, auto setting) {
    settings.*setting = (given.*member).value_or((fallback.*member).value_or(settings.*setting));
    check_range(option, settings.*setting);
  });
  // Only then do a lattice operator's bits not depend on the ranks.
  if (settings.reduction == Reduction::reproducible && !given.boundary && !fallback.boundary) {
    settings.boundary = Boundary::fused;
  }
  return settings;
}

std::string shared_settings(const Settings& settings) {
  Options shared;
  for_each_option([&](const OptionHelp& /*option*/, auto member, auto setting) {
    shared.*member = settings.*setting;
  });
  // Each rank has its own threads, and only rank 0 prints or reads the cache.
  shared.threads.reset();
  shared.verbose.reset();
  shared.tune_cache.reset();
  return to_string(shared);
}

}  // namespace detail
}  // namespace seam
