// A gauge field is a spinor field of the links' words, with a slice for each dimension.
#pragma once

#include <vector>

#include "lattice/state.hpp"

namespace seam::detail::qcd {

struct GaugeState {
  Spinor links;
  lattice::GaugeFormat format;
  std::vector<Buffer> buffers{};  ///< The rest of what the view points to.
  LinkView view{};
};

}  // namespace seam::detail::qcd
