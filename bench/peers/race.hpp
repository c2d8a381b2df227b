// Sets up, verifies and times each contender on one mesh at one order.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "bench/peers/contender.hpp"
#include "tools/support/mesh_input.hpp"

namespace seam::bench {

struct RaceLayout {
  const char* name;
  int arrays;
  int inner;
};

inline constexpr std::array<RaceLayout, 3> race_layouts{
    {{"scalar", 1, 1}, {"interleaved", 1, 3}, {"separate", 3, 1}}};

/// A time for each of `race_layouts`.
using LayoutSeconds = std::array<double, race_layouts.size()>;

struct RaceRules {
  Work work = Work::sum;
  int order = 7;
  mesh::Interiors interiors = mesh::Interiors::numbered;
  int samples = 9;
  int setups = 1;
  int threads = 1;
  bool cpu_time = false;  ///< For one rank and thread.
};

struct Finisher {
  std::string library;
  std::string method;
  bool verified = true;
  double setup_seconds = 0;
  std::optional<double> setup_bytes_per_point{};  ///< All ranks' peaks over all ranks' points.
  LayoutSeconds apply_seconds{};
};

struct Race {
  std::uint64_t points = 0;  ///< On all ranks.
  LayoutSeconds floor_seconds{};
  std::vector<Finisher> finishers{};
};

/// Collective.
Race run_race(const tool::Session& session, const tool::MeshShare& share, const RaceRules& rules,
              const std::vector<Contender>& contenders);

}  // namespace seam::bench
