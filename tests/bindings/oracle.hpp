// Ids and values that every rank can compute for every other, and gather-scatter by brute force.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <random>
#include <vector>

#include "support/world.hpp"

namespace seam::test {

/// Rank 2 has no points. With `flags`, some ids are negative and some groups have only those.
inline std::vector<std::int64_t> sample_ids(int rank, bool flags) {
  std::mt19937 random(static_cast<unsigned>(rank) + 1);
  std::vector<std::int64_t> ids(rank == 2 ? 0 : 30 + static_cast<std::size_t>(rank));
  for (std::int64_t& id : ids) {
    id = static_cast<std::int64_t>(random() % 45) << 33;
    if (random() % 3 == 0 && flags) id = -id;
  }
  return ids;
}

/// From 1 to 6, so that sums and products are exact in every type.
inline int sample_value(int rank, std::size_t point, int component) {
  return 1 + (rank * 5 + static_cast<int>(point * point % 11) + component) % 6;
}

template <class T>
std::vector<T> sample_values(std::size_t points, int component = 0) {
  std::vector<T> u;
  u.reserve(points);
  for (std::size_t i = 0; i < points; ++i) {
    u.push_back(static_cast<T>(sample_value(world_rank(), i, component)));
  }
  return u;
}

template <class T, class Op>
std::vector<T> brute_force(bool flags, bool transpose, T identity, Op op, int component = 0) {
  const auto ids = sample_ids(world_rank(), flags);
  auto u = sample_values<T>(ids.size(), component);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (ids[i] == 0 || (transpose && ids[i] < 0)) continue;
    u[i] = identity;
    for (int rank = 0; rank < world_size(); ++rank) {
      const auto others = sample_ids(rank, flags);
      for (std::size_t j = 0; j < others.size(); ++j) {
        if (std::abs(others[j]) != std::abs(ids[i]) || (!transpose && others[j] < 0)) continue;
        u[i] = op(u[i], static_cast<T>(sample_value(rank, j, component)));
      }
    }
  }
  return u;
}

inline std::vector<double> brute_force_sum(int component = 0) {
  return brute_force(false, false, 0.0, std::plus(), component);
}

}  // namespace seam::test
