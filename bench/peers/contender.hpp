// One gather-scatter library with one of its methods, behind the interface that `peers` times.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <seam/options.hpp>
#include <span>
#include <string>
#include <vector>

namespace seam::bench {

/// All but `sum` take ids with one unflagged copy each, which owns its group.
enum class Work {
  sum,         ///< Every copy becomes the sum of all copies.
  gather,      ///< The compact vector, with an entry for each owner, takes the sums.
  scatter,     ///< Every copy takes its entry of the compact vector.
  flagged,     ///< Every copy takes its owner's value.
  transposed,  ///< Every owner takes the sum.
};

constexpr bool has_compact(Work work) { return work == Work::gather || work == Work::scatter; }

/// Doubles in `arrays` arrays, end to end, with `inner` components to a point. One of the two is 1.
/// A compact vector follows the points in each array, since gslib takes only one.
struct Operand {
  double* data = nullptr;
  std::size_t points = 0;  ///< With the compact vector's entries.
  int arrays = 1;
  int inner = 1;

  [[nodiscard]] double* array(int k) const { return data + static_cast<std::size_t>(k) * points; }

  /// For libraries that can only add to what is there.
  void zero_from(std::size_t point) const {
    const auto width = static_cast<std::size_t>(inner);
    for (int k = 0; k < arrays; ++k) {
      std::fill(array(k) + point * width, array(k) + points * width, 0.0);
    }
  }
};

class Summer {
 public:
  Summer() = default;
  Summer(const Summer&) = delete;
  Summer& operator=(const Summer&) = delete;
  virtual ~Summer() = default;

  /// Collective. Does the work that it was set up for.
  virtual void run(const Operand& u) = 0;
};

using Ids = std::span<const std::int64_t>;

struct Contender {
  std::string library;
  std::string method;
  /// Collective. Everything from the ids to being ready for the work on scalars.
  std::function<std::unique_ptr<Summer>(MPI_Comm, Ids, Work)> set_up;
};

// Each list begins with the library's usual method.
std::vector<Contender> seam_contenders(const Options& options);
std::vector<Contender> gslib_contenders();
/// PETSc stays initialised while one of these lives.
std::vector<Contender> petsc_contenders();

}  // namespace seam::bench
