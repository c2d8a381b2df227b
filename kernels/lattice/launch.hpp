// The lattice kernels, as a back end's `Kernels::run_sites` takes them.
#pragma once

#include <variant>

#include "kernels/lattice/fields.hpp"
#include "kernels/lattice/hops.hpp"
#include "kernels/lattice/links.hpp"
#include "kernels/lattice/pack.hpp"
#include "kernels/lattice/sources.hpp"

namespace seam::detail {

struct SiteKernel {
  std::variant<qcd::Convert, qcd::FillRandom, qcd::FillSource, qcd::SetPoint, qcd::LoadLinks,
               qcd::ExpandLinks, qcd::MeasureLinks, qcd::PackSites, qcd::PackWilson<double>,
               qcd::PackWilson<float>, qcd::WilsonHop<double, false>, qcd::WilsonHop<float, false>,
               qcd::WilsonHop<float, true>, qcd::StaggeredHop<double, false>,
               qcd::StaggeredHop<float, false>, qcd::StaggeredHop<float, true>,
               qcd::FifthHop<double, false>, qcd::FifthHop<float, false>,
               qcd::FifthHop<float, true>>
      which;
};

}  // namespace seam::detail
