#include "exchange/tune_cache.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <random>
#include <system_error>

#include "base/fail.hpp"

namespace seam::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view cache_heading = "seam-tune-cache";
constexpr unsigned long long cache_version = 1;
constexpr std::uintmax_t max_cache_bytes = std::uintmax_t{64} << 20;

// Removes and returns the next run of characters that are not separators.
std::string_view take_token(std::string_view& text, std::string_view separators) {
  text.remove_prefix(std::min(text.find_first_not_of(separators), text.size()));
  const std::string_view token = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(token.size());
  return token;
}

bool is_printable(std::string_view text) {
  return !text.empty() &&
         std::all_of(text.begin(), text.end(), [](char c) { return c > ' ' && c <= '~'; });
}

// Nothing, if the path is something that must not be replaced.
std::optional<TuneCache> read_cache(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (status.type() == fs::file_type::not_found) return TuneCache{};
  const std::uintmax_t bytes = fs::file_size(path, error);
  if (!fs::is_regular_file(status) || error || bytes > max_cache_bytes) return std::nullopt;
  std::string text(bytes, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.read(text.data(), static_cast<std::streamsize>(bytes))) return std::nullopt;
  return parse_tune_cache(text);
}

// A rename replaces whatever has the new name, so the name is first claimed with an empty file.
std::error_code set_aside(const fs::path& path) {
  for (int number = 1;; ++number) {
    const std::string name =
        concat(path.string(), ".damaged", number > 1 ? concat(".", number) : "");
    const int claim = ::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (claim < 0 && errno == EEXIST) continue;
    if (claim < 0) return {errno, std::generic_category()};
    ::close(claim);
    std::error_code error;
    fs::rename(path, name, error);
    if (error) ::unlink(name.c_str());
    return error;
  }
}

}  // namespace

TuneCache parse_tune_cache(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  std::string_view line = take_token(text, "\r\n");
  if (line.empty()) return {};

  const std::string_view heading = take_token(line, " \t");
  const std::string_view number = take_token(line, " \t");
  unsigned long long version = 0;
  std::from_chars(number.data(), number.data() + number.size(), version);
  if (heading != cache_heading || version == 0) return {TuneCache::State::unrecognised};
  if (version > cache_version) return {TuneCache::State::newer};

  TuneCache cache;
  while (!(line = take_token(text, "\r\n")).empty()) {
    const std::string_view key = take_token(line, " \t");
    const std::string_view choice = take_token(line, " \t");
    if (is_printable(key) && is_printable(choice) && take_token(line, " \t").empty()) {
      cache.choices[std::string(key)] = choice;
    }
  }
  return cache;
}

std::string format_tune_cache(const TuneCache& cache) {
  std::string text = concat(cache_heading, " ", cache_version, "\n");
  for (const auto& entry : cache.choices) text += concat(entry.first, " ", entry.second, "\n");
  return text;
}

std::optional<std::string> find_in_tune_cache(const std::string& path, const std::string& key) {
  const std::optional<TuneCache> cache = read_cache(path);
  if (!cache || !cache->choices.contains(key)) return std::nullopt;
  return cache->choices.at(key);
}

std::string store_in_tune_cache(const std::string& path, const std::string& key,
                                const std::string& choice) {
  std::error_code error;
  const fs::path target = fs::weakly_canonical(path, error);  // Follows a link, to keep it.
  if (error) return error.message();
  std::optional<TuneCache> cache = read_cache(target);
  if (!cache) return "it is not a readable file of a plausible size";
  if (cache->state == TuneCache::State::newer) return "it has a newer format";
  if (cache->state == TuneCache::State::unrecognised) {
    error = set_aside(target);
    if (error) return error.message();
  }
  cache->choices[key] = choice;

  const fs::path draft = concat(target.string(), ".", getpid(), "-", std::random_device{}());
  std::ofstream file(draft, std::ios::binary);
  file << format_tune_cache(*cache);
  file.close();
  if (file) fs::rename(draft, target, error);
  if (file && !error) return {};
  fs::remove(draft, error);
  return "it cannot be written";
}

}  // namespace seam::detail
