// Whether the MPI library that is running takes GPU pointers.
#pragma once

#include <string>

namespace seam::detail {

/// Local. Empty if it says that it does.
std::string why_mpi_is_not_gpu_aware();

/// Before version 5, Open MPI says yes if it was built with CUDA, even where that is switched off.
bool mpi_reports_only_its_build();

}  // namespace seam::detail
