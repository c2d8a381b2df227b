#include "gather_scatter/oracle.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <random>

namespace seam::test {

std::vector<Ids> random_ids(int ranks, std::uint64_t seed, bool flagged) {
  std::mt19937_64 random(seed);
  const auto below = [&](int bound) {
    return static_cast<std::int64_t>(random() % unsigned(bound));
  };
  const std::int64_t empty_rank = ranks > 1 && seed % 3 == 0 ? below(ranks) : -1;
  std::vector<Ids> all(static_cast<std::size_t>(ranks));
  for (std::int64_t rank = 0; rank < ranks; ++rank) {
    if (rank == empty_rank) continue;
    Ids& ids = all[static_cast<std::size_t>(rank)];
    for (std::int64_t k = 60 + below(40); k > 0; --k) ids.push_back(100 + below(40 * ranks));
    for (int k = 0; k < 50; ++k) ids.push_back(((rank + 1) << 40) + below(25));
    ids.insert(ids.end(), {0, 0, 1, 2, 2, std::numeric_limits<std::int64_t>::max()});
    if (below(3) == 0) ids.insert(ids.end(), 70, below(2) == 0 ? 3 : 10 + rank);
    std::shuffle(ids.begin(), ids.end(), random);
    for (std::int64_t& id : ids) {
      if (flagged && below(3) == 0) id = -id;
    }
  }
  return all;
}

Oracle::Oracle(std::vector<Ids> ids) : ids_(std::move(ids)), owned_(ids_.size()) {
  const int ranks = static_cast<int>(ids_.size());
  for (int rank = 0; rank < ranks; ++rank) {
    for (std::size_t point = 0; point < this->ids(rank).size(); ++point) {
      const std::int64_t id = std::abs(this->ids(rank)[point]);
      if (id != 0) groups_[id].points[rank].push_back(point);
    }
  }
  for (auto& [id, group] : groups_) {
    std::vector<int> candidates;
    for (const auto& held : group.points) {
      if (!unflagged(group, held.first).empty()) candidates.push_back(held.first);
    }
    if (!candidates.empty())
      group.owner = candidates[static_cast<std::size_t>(id) % candidates.size()];
  }
  for (int rank = 0; rank < ranks; ++rank) {
    std::size_t entries = 0;
    for (const bool ghosts : {false, true}) {
      for (std::size_t point = 0; point < this->ids(rank).size(); ++point) {
        const std::int64_t id = this->ids(rank)[point];
        if (id == 0) continue;
        Group& group = groups_[std::abs(id)];
        const bool counts = ghosts ? group.owner >= 0 : group.owner == rank && id > 0;
        if (!counts || group.entry.contains(rank)) continue;
        group.entry[rank] = entries++;
        if (!ghosts)
          owned_[static_cast<std::size_t>(rank)].push_back(static_cast<std::int64_t>(point));
      }
    }
    compact_lengths_.push_back(entries);
  }
}

Ids Oracle::multiplicity(int rank) const {
  Ids copies;
  for (const std::int64_t id : ids(rank)) {
    copies.push_back(0);
    if (id == 0) continue;
    for (const auto& held : groups_.at(std::abs(id)).points)
      copies.back() += std::ssize(held.second);
  }
  return copies;
}

Ids Oracle::owned_points(int rank) const { return owned_[static_cast<std::size_t>(rank)]; }

Ids Oracle::compact_index(int rank) const {
  Ids index;
  for (const std::int64_t id : ids(rank)) {
    const bool listed = id != 0 && groups_.at(std::abs(id)).owner >= 0;
    index.push_back(listed ? static_cast<std::int64_t>(groups_.at(std::abs(id)).entry.at(rank))
                           : -1);
  }
  return index;
}

std::vector<int> Oracle::sharers(std::int64_t id) const {
  std::vector<int> ranks;
  if (id == 0) return ranks;
  for (const auto& held : groups_.at(std::abs(id)).points) ranks.push_back(held.first);
  return ranks;
}

std::size_t Oracle::input_length(Action action, int rank) const {
  if (action == Action::scatter) return owned_points(rank).size();
  if (action == Action::update_ghosts || action == Action::reduce_ghosts)
    return compact_lengths_[static_cast<std::size_t>(rank)];
  return ids(rank).size();
}

std::size_t Oracle::output_length(Action action, int rank) const {
  if (action == Action::gather || action == Action::gather_owned) return owned_points(rank).size();
  return action == Action::scatter ? ids(rank).size() : input_length(action, rank);
}

std::vector<std::size_t> Oracle::unflagged(const Group& group, int rank) const {
  std::vector<std::size_t> points = group.points.at(rank);
  std::erase_if(points, [&](std::size_t point) { return ids(rank)[point] < 0; });
  return points;
}

std::vector<std::size_t> Oracle::givers(Action action, const Group& group, int rank) const {
  if (action == Action::apply) return unflagged(group, rank);
  if (action == Action::apply_transposed || action == Action::gather ||
      action == Action::apply_ignoring_flags)
    return group.points.at(rank);
  if (action == Action::gather_owned) {
    if (rank != group.owner) return {};
    return {unflagged(group, rank).front()};
  }
  if (action == Action::reduce_ghosts || rank == group.owner) return {group.entry.at(rank)};
  return {};
}

std::vector<std::size_t> Oracle::takers(Action action, const Group& group, int rank) const {
  if (action == Action::apply || action == Action::apply_ignoring_flags)
    return group.points.at(rank);
  if (action == Action::apply_transposed) return unflagged(group, rank);
  if (group.owner < 0) return {};
  if (action == Action::scatter) return group.points.at(rank);
  if (action == Action::update_ghosts || rank == group.owner) return {group.entry.at(rank)};
  return {};
}

Bits Oracle::result(Action action, Op op, Reduction reduction, Shape shape,
                    const std::vector<Bits>& inputs, int rank, Bits output) const {
  const std::size_t scalars = shape.scalars();
  for (const auto& [id, group] : groups_) {
    if (!group.points.contains(rank)) continue;
    const std::vector<std::size_t> targets = takers(action, group, rank);
    for (std::size_t scalar = 0; scalar < scalars && !targets.empty(); ++scalar) {
      std::vector<Bits> by_rank;
      for (const auto& held : group.points) {
        Bits& given = by_rank.emplace_back();
        for (const std::size_t entry : givers(action, group, held.first)) {
          given.push_back(inputs[static_cast<std::size_t>(held.first)][entry * scalars + scalar]);
        }
      }
      const std::uint64_t bits = reference_fold(shape.type, op, reduction, by_rank);
      for (const std::size_t entry : targets) output[entry * scalars + scalar] = bits;
    }
  }
  return output;
}

}  // namespace seam::test
