// The lattice kernels, as a back end's `Kernels::run_sites` takes them.
#pragma once

#include <variant>

#include "kernels/arguments.hpp"
#include "kernels/lattice/deferred_wilson.hpp"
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
  /// A pack does not end before these are open. The kernel beside it may look at them, and
  /// any other passes them as it ends.
  const Gate* receives = nullptr;
  unsigned faces = 0;
  unsigned char send_gate[8] = {};  ///< By face.
  unsigned receives_in_use = 0;     ///< A bit for each gate.
  GateState* state = nullptr;
  /// Set for a pack and the launch after it, if that can do without the zones. They may run
  /// together.
  bool overlapped = false;
};

namespace qcd {

template <class... Unrolled, class... Deferred>
std::variant<Convert, FillRandom, FillSource, SetPoint, LoadLinks, ExpandLinks, MeasureLinks,
             PackSites, PackWilson<double>, PackWilson<float>, PackHalfSpinors<double, false>,
             PackHalfSpinors<float, false>, PackHalfSpinors<float, true>, WilsonHop<double, false>,
             WilsonHop<float, false>, WilsonHop<float, true>, StaggeredHop<double, false>,
             StaggeredHop<float, false>, StaggeredHop<float, true>, FifthHop<double, false>,
             FifthHop<float, false>, FifthHop<float, true>, WilsonBoundary<double, false>,
             WilsonBoundary<float, false>, WilsonBoundary<float, true>,
             TwistingWilsonHop<double, false>, TwistingWilsonHop<float, false>,
             TwistingWilsonHop<float, true>, MixedWilsonHop, Unrolled..., Deferred...>
    any_kernel(KernelList<Unrolled...>, KernelList<Deferred...>);

}  // namespace qcd

struct SiteKernel {
  decltype(qcd::any_kernel(qcd::UnrolledWilsonHops{}, qcd::DeferredWilsonHops{})) which;
  SiteGates gates{};  ///< Only if `Device::passes_site_gates`.
};

}  // namespace seam::detail
