// The subcommands of `seam-bench`.
#pragma once

#include <memory>

#include "tools/support/program.hpp"

namespace seam::bench {

std::unique_ptr<tool::Command> make_local_command();
std::unique_ptr<tool::Command> make_actions_command();
std::unique_ptr<tool::Command> make_exchange_command();
std::unique_ptr<tool::Command> make_overlap_command();
std::unique_ptr<tool::Command> make_lattice_command();
std::unique_ptr<tool::Command> make_field_command();
std::unique_ptr<tool::Command> make_peers_command();
std::unique_ptr<tool::Command> make_transform_command();
std::unique_ptr<tool::Command> make_dot_command();

}  // namespace seam::bench
