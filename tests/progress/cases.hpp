// What the tests of the progress thread have in common.
#pragma once

#include <chrono>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "support/rig.hpp"

namespace seam::test {

inline Options threaded(const std::string& text) {
  return parse_options("progress=thread,route=pairwise,send=staged,receive=staged,same_node=off," +
                       text);
}

inline int previous_rank() { return (world_rank() + world_size() - 1) % world_size(); }

/// Point 0 goes to point 1 of the next rank.
inline Exchange ring_of(const Rig& rig, const Options& options) {
  return rig.exchange({{(world_rank() + 1) % world_size(), {0}}}, {{previous_rank(), {1}}},
                      options);
}

/// The folders that /proc has for this process's progress threads.
inline std::vector<std::filesystem::path> progress_threads() {
  std::vector<std::filesystem::path> found;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    std::ifstream(task.path() / "comm") >> name;
    if (name == "seam-progress") found.push_back(task.path());
  }
  return found;
}

/// For what takes a moment, such as a joined thread's leaving /proc. Gives up after a minute.
template <class Condition>
bool comes_true(Condition&& condition) {
  for (int attempt = 0; attempt < 6000; ++attempt) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

}  // namespace seam::test
