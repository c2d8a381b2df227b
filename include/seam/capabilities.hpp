// What this build can do on this machine.
#pragma once

#include <seam/export.h>

#include <string>
#include <string_view>
#include <vector>

namespace seam {

struct Capability {
  std::string name;  ///< As an option, such as "backend=cuda" or "send=direct".
  bool available = false;
  std::string detail;  ///< What was found, or why it does not work.
};

/// Local; MPI must be initialised. Transports are judged for the current device, if there is one.
SEAM_API std::vector<Capability> capabilities();

/// "major.minor.patch"
SEAM_API std::string_view version();

}  // namespace seam
