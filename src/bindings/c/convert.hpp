// Between the C interface's plain values and the C++ interface's.
#pragma once

#include <seam/seam.h>

#include <functional>
#include <seam/field.hpp>
#include <seam/options.hpp>

#include "base/fail.hpp"

namespace seam::c {

/// C's constants have the values of the enumerators.
template <class Enum>
Enum to_enum(int value, Enum last, const char* name) {
  if (value < 0 || value > static_cast<int>(last)) {
    detail::fail(ErrorCode::invalid_argument, value, " is not a ", name);
  }
  return static_cast<Enum>(value);
}

inline Type to_type(seam_type type) { return to_enum(type, Type::complex128, "seam_type"); }
inline Op to_op(seam_op op) { return to_enum(op, Op::replace, "seam_op"); }

Field to_field(const seam_field& field);
std::function<void(Stream)> to_overlap(seam_overlap overlap, void* context);

seam_description to_c(const Description& description);
seam_counters to_c(const Counters& counters);

}  // namespace seam::c
