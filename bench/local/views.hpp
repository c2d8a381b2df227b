// Seam through Kokkos Views.
#pragma once

#include "bench/local/schemes.hpp"

namespace seam::bench {

/// As `for_each_peer_scheme`, for the native kernels behind Views and then the Kokkos kernels.
void for_each_view_path(detail::Device& device, const Problem& problem, Options options,
                        void* field, Stream stream, const SchemeVisitor& visit);

}  // namespace seam::bench
