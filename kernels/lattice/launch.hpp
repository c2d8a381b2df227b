// The lattice kernels, as a back end's `Kernels::run_sites` takes them.
#pragma once

#include <variant>

#include "kernels/arguments.hpp"
#include "kernels/lattice/fields.hpp"
#include "kernels/lattice/links.hpp"
#include "kernels/lattice/pack.hpp"
#include "kernels/lattice/sources.hpp"
#include "kernels/lattice/unrolled_wilson.hpp"

namespace seam::detail {

/// A launch's part in an exchange whose flags the kernels pass themselves. docs/kernels.md has the
/// rules. Gates are numbered as the faces that travel, and those of one message use the first's.
struct SiteGates {
  const Gate* sends = nullptr;  ///< A pack passes these.
  /// A pack does not end before these are open. Any other kernel passes them as it ends.
  const Gate* receives = nullptr;
  unsigned faces = 0;
  unsigned char send_gate[8] = {};  ///< By face.
  unsigned receives_in_use = 0;     ///< A bit for each gate.
  GateState* state = nullptr;
  /// Set for a pack and the launch after it, if that needs no ghost zone. They may run together.
  bool overlapped = false;
};

struct SiteKernel {
  std::variant<
      qcd::Convert, qcd::FillRandom, qcd::FillSource, qcd::SetPoint, qcd::LoadLinks,
      qcd::ExpandLinks, qcd::MeasureLinks, qcd::PackSites, qcd::PackWilson<double>,
      qcd::PackWilson<float>, qcd::WilsonHop<double, false>, qcd::WilsonHop<float, false>,
      qcd::WilsonHop<float, true>, qcd::StaggeredHop<double, false>,
      qcd::StaggeredHop<float, false>, qcd::StaggeredHop<float, true>, qcd::FifthHop<double, false>,
      qcd::FifthHop<float, false>, qcd::FifthHop<float, true>,
      qcd::TwistingWilsonHop<double, false>, qcd::TwistingWilsonHop<float, false>,
      qcd::TwistingWilsonHop<float, true>, qcd::UnrolledWilsonHop<double, false, 18, true>,
      qcd::UnrolledWilsonHop<double, false, 12, true>,
      qcd::UnrolledWilsonHop<float, false, 18, true>,
      qcd::UnrolledWilsonHop<float, false, 12, true>,
      qcd::UnrolledWilsonHop<float, false, 12, false>,
      qcd::UnrolledWilsonHop<float, false, 8, true>, qcd::UnrolledWilsonHop<float, true, 18, true>,
      qcd::UnrolledWilsonHop<float, true, 18, false>, qcd::UnrolledWilsonHop<float, true, 12, true>,
      qcd::UnrolledWilsonHop<float, true, 12, false>, qcd::UnrolledWilsonHop<float, true, 8, true>>
      which;
  SiteGates gates{};  ///< Only if `Device::passes_site_gates`.
};

}  // namespace seam::detail
