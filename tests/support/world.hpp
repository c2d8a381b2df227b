// What a test under MPI can ask about its launch.
#pragma once

#include <seam/options.hpp>

namespace seam::test {

int world_rank();
int world_size();

/// The host, or under --gpu the build's GPU back end.
Backend backend();

}  // namespace seam::test
