// One gather-scatter library with one of its methods, behind the interface that `peers` times.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <seam/options.hpp>
#include <span>
#include <string>
#include <vector>

namespace seam::bench {

/// Doubles in `arrays` arrays, end to end, with `inner` components to a point. One of the two is 1.
struct Operand {
  double* data = nullptr;
  std::size_t points = 0;
  int arrays = 1;
  int inner = 1;

  [[nodiscard]] double* array(int k) const { return data + static_cast<std::size_t>(k) * points; }
};

class Summer {
 public:
  Summer() = default;
  Summer(const Summer&) = delete;
  Summer& operator=(const Summer&) = delete;
  virtual ~Summer() = default;

  /// Collective. Every copy becomes the sum of all copies.
  virtual void sum(const Operand& u) = 0;
};

using Ids = std::span<const std::int64_t>;

struct Contender {
  std::string library;
  std::string method;
  /// Collective. Everything from the ids to being ready for a scalar sum.
  std::function<std::unique_ptr<Summer>(MPI_Comm, Ids)> set_up;
};

// Each list begins with the library's usual method.
std::vector<Contender> seam_contenders(const Options& options);
std::vector<Contender> gslib_contenders();
/// PETSc stays initialised while one of these lives.
std::vector<Contender> petsc_contenders();

}  // namespace seam::bench
