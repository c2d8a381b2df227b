// Kokkos for the tests, without its headers.
#pragma once

#include <memory>

#include "backend/device.hpp"

namespace seam::test {

void start_kokkos();
void stop_kokkos();

/// On the default execution space.
std::shared_ptr<detail::Device> make_kokkos_device();

}  // namespace seam::test
