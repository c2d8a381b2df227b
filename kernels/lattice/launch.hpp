// Runs a lattice kernel for each of its sites and copies.
#pragma once

#include <seam/field.hpp>

#include "kernels/lattice/fields.hpp"
#include "kernels/lattice/hops.hpp"
#include "kernels/lattice/pack.hpp"

// clang-format off
/// Applies a macro to each kernel, so that host and GPU instantiate the same list.
#define SEAM_LATTICE_KERNELS(each)                                                             \
  each(Convert) each(FillRandom) each(SetPoint) each(LoadLinks) each(MeasureLinks)             \
  each(PackSites) each(PackWilson<double>) each(PackWilson<float>)                             \
  each(WilsonHop<double, false>) each(WilsonHop<float, false>) each(WilsonHop<float, true>)    \
  each(StaggeredHop<double, false>) each(StaggeredHop<float, false>)                           \
  each(StaggeredHop<float, true>)                                                              \
  each(FifthHop<double, false>) each(FifthHop<float, false>) each(FifthHop<float, true>)
// clang-format on

namespace seam::detail::qcd {

template <class Kernel>
void run_on_host(const Kernel& kernel, int threads);

template <class Kernel>
void run_on_gpu(const Kernel& kernel, Stream stream);

}  // namespace seam::detail::qcd
