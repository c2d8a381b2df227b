#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "bench/commands.hpp"

int main(int argc, char** argv) {
  using namespace seam::bench;
  const std::initializer_list<seam::tool::Subcommand> subcommands{
      {"local", "One rank's sum beside the floor and the peers' GPU schemes (the default)",
       make_local_command},
      {"actions", "Every action, and planar averages, beside their floors", make_actions_command},
      {"exchange", "A message to the next rank, through each transport", make_exchange_command},
      {"overlap", "The parts of a sum across ranks, and what hides behind other work",
       make_overlap_command},
      {"lattice", "A lattice hopping term beside a copy, under each halo policy",
       make_lattice_command},
      {"field", "Making, filling and copying a spinor field", make_field_command},
      {"transform", "A sum with hanging faces or rotated sides, beside the plain one",
       make_transform_command},
      {"dot", "Inner products beside the time to read their fields", make_dot_command},
      {"peers", "The host back end beside gslib and PetscSF", make_peers_command},
  };

  std::vector<char*> words(argv, argv + argc);
  const std::string_view first = argc > 1 ? argv[1] : "";
  const bool named = std::any_of(subcommands.begin(), subcommands.end(),
                                 [&](const auto& subcommand) { return first == subcommand.name; });
  std::string fallback = "local";
  if (!named && first != "--help" && first != "-h" && first != "--version") {
    words.insert(words.begin() + 1, fallback.data());
  }
  const auto count = static_cast<int>(words.size());
  words.push_back(nullptr);
  return seam::tool::run_program(
      count, words.data(), "seam-bench",
      "Times Seam beside its floor and its peers, and checks each result.", subcommands);
}
