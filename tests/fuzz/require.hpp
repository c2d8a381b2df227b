// What every fuzz target checks with.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <seam/error.hpp>
#include <string_view>

namespace seam::test {

inline void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

inline void require_one_line(const Error& error) {
  const std::string_view message = error.what();
  require(!message.empty() && message.find('\n') == message.npos, "a refusal is one line");
}

inline std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace seam::test
