// Whether the MPI library that is running takes GPU pointers.
#pragma once

#include <string>

namespace seam::detail {

/// Local. Empty if it does. When in doubt the answer is no, since a wrong yes is a crash.
std::string why_mpi_is_not_gpu_aware();

}  // namespace seam::detail
