#include "base/fail.hpp"

#include <array>
#include <charconv>
#include <new>
#include <stdexcept>

namespace seam::detail {

void append(std::string& text, double part) {
  std::array<char, 32> digits{};
  text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), part).ptr);
}

Error current_error() {
  constexpr const char* no_memory = "out of host memory; use more ranks or a smaller problem";
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorCode::out_of_memory, no_memory};
  } catch (const std::length_error&) {
    return {ErrorCode::out_of_memory, no_memory};
  } catch (const std::exception& error) {
    return {ErrorCode::invalid_state, error.what()};
  } catch (...) {
    return {ErrorCode::invalid_state, "a callback threw an exception of unknown type"};
  }
}

}  // namespace seam::detail
