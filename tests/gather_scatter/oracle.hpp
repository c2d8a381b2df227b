// Gather-scatter by brute force. Every rank makes all ranks' ids and values from a seed, so the
// oracle needs no messages.
#pragma once

#include <cstdint>
#include <map>
#include <seam/seam.hpp>
#include <vector>

#include "support/reference_fold.hpp"

namespace seam::test {

using Ids = std::vector<std::int64_t>;

/// Lone points, pairs, ids on every rank, one id many times, zeros, huge ids and an empty rank.
std::vector<Ids> random_ids(int ranks, std::uint64_t seed, bool flagged);

class Oracle {
 public:
  explicit Oracle(std::vector<Ids> ids);

  [[nodiscard]] const Ids& ids(int rank) const { return ids_[static_cast<std::size_t>(rank)]; }
  [[nodiscard]] std::size_t unique_count() const { return groups_.size(); }
  [[nodiscard]] Ids multiplicity(int rank) const;
  [[nodiscard]] Ids owned_points(int rank) const;
  [[nodiscard]] Ids compact_index(int rank) const;
  [[nodiscard]] std::vector<int> sharers(std::int64_t id) const;

  [[nodiscard]] std::size_t input_length(Action action, int rank) const;
  [[nodiscard]] std::size_t output_length(Action action, int rank) const;

  /// What `output`, on `rank`, becomes when every rank passes its `inputs`.
  [[nodiscard]] Bits result(Action action, Op op, Reduction reduction, Shape shape,
                            const std::vector<Bits>& inputs, int rank, Bits output) const;

 private:
  struct Group {
    std::map<int, std::vector<std::size_t>> points;  // By rank.
    int owner = -1;
    std::map<int, std::size_t> entry;  // In each rank's compact vector.
  };

  [[nodiscard]] std::vector<std::size_t> givers(Action action, const Group& group, int rank) const;
  [[nodiscard]] std::vector<std::size_t> takers(Action action, const Group& group, int rank) const;
  [[nodiscard]] std::vector<std::size_t> unflagged(const Group& group, int rank) const;

  std::vector<Ids> ids_;
  std::map<std::int64_t, Group> groups_;
  std::vector<Ids> owned_;
  std::vector<std::size_t> compact_lengths_;
};

}  // namespace seam::test
