// The one exception type that Seam throws.
#pragma once

#include <seam/export.h>

#include <stdexcept>
#include <string>

namespace seam {

/// The numbers are fixed: the C and Fortran interfaces return them as status codes.
enum class ErrorCode {
  invalid_argument = 1,  ///< A bad array, index, count or combination of them.
  invalid_option = 2,    ///< An unknown key or value.
  mismatch = 3,          ///< Ranks disagree where they must agree.
  unavailable = 4,       ///< This build or machine lacks what was asked for.
  limit_exceeded = 5,    ///< Past one of `seam::limits`.
  out_of_memory = 6,
  timeout = 7,        ///< A rank did not answer in time. The handle is unusable.
  invalid_state = 8,  ///< A moved-from or failed handle, or steps in the wrong order.
  mpi = 9,
  device = 10,
  file = 11,
};

class SEAM_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace seam
