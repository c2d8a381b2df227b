// Raising errors with a message put together from parts.
#pragma once

#include <concepts>
#include <seam/error.hpp>
#include <string>
#include <string_view>

namespace seam::detail {

inline void append(std::string& text, std::string_view part) { text += part; }

template <std::integral Number>
void append(std::string& text, Number part) {
  text += std::to_string(part);
}

/// The shortest form that reads back exactly, in any locale.
void append(std::string& text, double part);

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

template <class... Parts>
[[noreturn]] void fail(ErrorCode code, const Parts&... parts) {
  throw Error(code, concat(parts...));
}

/// The exception being handled, as an Error. Call it inside a catch block.
Error current_error();

/// Runs `step`, so that whatever it throws leaves as an Error. Public entry points use it.
template <class Step>
decltype(auto) guarded(Step&& step) {
  try {
    return step();
  } catch (const std::bad_alloc&) {
    throw current_error();
  } catch (const std::length_error&) {
    throw current_error();
  }
}

}  // namespace seam::detail
