// PetscSF at its best: one copy of each id is the root, in place in the field, and only the other
// copies are leaves. A sum reduces the leaves into the roots and broadcasts the roots back; a
// flagged sum is one of those halves. For gather and scatter the roots are the compact vector.
#include <petscsf.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <map>

#include "base/fail.hpp"
#include "bench/peers/contender.hpp"

namespace seam::bench {
namespace {

void check_petsc(PetscErrorCode code) {
  if (code != 0) detail::fail(ErrorCode::unavailable, "PETSc failed with error ", int{code});
}

struct PetscRuntime {
  PetscRuntime() { check_petsc(PetscInitializeNoArguments()); }
  PetscRuntime(const PetscRuntime&) = delete;
  PetscRuntime& operator=(const PetscRuntime&) = delete;
  ~PetscRuntime() { static_cast<void>(PetscFinalize()); }
};

/// A forest in which each point with an id is a leaf of the unflagged copy that PETSc picks
/// for that id, or of its entry in the compact vector.
PetscSF match_ids(MPI_Comm comm, Ids ids, bool compact) {
  std::int64_t largest = ids.empty() ? 0 : *std::max_element(ids.begin(), ids.end());
  MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_INT64_T, MPI_MAX, comm);
  if (largest >= std::numeric_limits<PetscInt>::max()) {
    detail::fail(ErrorCode::limit_exceeded, "the ids are too large for this PETSc's indices");
  }
  std::vector<PetscInt> points;
  std::vector<PetscInt> leaf_ids;
  std::vector<PetscInt> roots;
  std::vector<PetscInt> root_ids;
  for (auto* list : {&points, &leaf_ids, &roots, &root_ids}) list->reserve(ids.size());
  for (std::size_t point = 0; point < ids.size(); ++point) {
    if (ids[point] == 0) continue;
    points.push_back(static_cast<PetscInt>(point));
    leaf_ids.push_back(static_cast<PetscInt>(std::abs(ids[point])));
    if (ids[point] < 0) continue;
    roots.push_back(static_cast<PetscInt>(compact ? ids.size() + roots.size() : point));
    root_ids.push_back(leaf_ids.back());
  }
  const auto id_count = static_cast<PetscInt>(largest + 1);
  PetscLayout layout = nullptr;
  PetscSF matches = nullptr;
  check_petsc(PetscLayoutCreateFromSizes(comm, PETSC_DECIDE, id_count, 1, &layout));
  check_petsc(PetscSFCreateByMatchingIndices(
      layout, static_cast<PetscInt>(roots.size()), root_ids.data(), roots.data(), 0,
      static_cast<PetscInt>(points.size()), leaf_ids.data(), points.data(), 0, nullptr, &matches));
  check_petsc(PetscLayoutDestroy(&layout));
  return matches;
}

/// The same without the points that are their own root.
PetscSF forest_of_copies(MPI_Comm comm, Ids ids, bool compact) {
  PetscSF matches = match_ids(comm, ids, compact);
  const auto owners = std::ranges::count_if(ids, [](std::int64_t id) { return id > 0; });
  PetscInt count = 0;
  const PetscInt* points = nullptr;
  const PetscSFNode* roots = nullptr;
  check_petsc(PetscSFGetGraph(matches, nullptr, &count, &points, &roots));
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  std::vector<PetscInt> kept_points;
  std::vector<PetscSFNode> kept_roots;
  for (PetscInt k = 0; k < count; ++k) {
    const PetscInt point = points != nullptr ? points[k] : k;
    if (roots[k].rank == rank && roots[k].index == point) continue;
    kept_points.push_back(point);
    kept_roots.push_back(roots[k]);
  }
  check_petsc(PetscSFDestroy(&matches));

  PetscSF forest = nullptr;
  check_petsc(PetscSFCreate(comm, &forest));
  check_petsc(PetscSFSetGraph(forest,
                              static_cast<PetscInt>(std::ssize(ids) + (compact ? owners : 0)),
                              static_cast<PetscInt>(kept_points.size()), kept_points.data(),
                              PETSC_COPY_VALUES, kept_roots.data(), PETSC_COPY_VALUES));
  return forest;
}

class PetscSummer final : public Summer {
 public:
  PetscSummer(MPI_Comm comm, Ids ids, Work work, PetscSFType type)
      : forest_(forest_of_copies(comm, ids, has_compact(work))), work_(work), points_(ids.size()) {
    check_petsc(PetscSFSetType(forest_, type));
    check_petsc(PetscSFSetUp(forest_));
  }
  ~PetscSummer() override {
    static_cast<void>(PetscSFDestroy(&forest_));
    for (auto& entry : units_) MPI_Type_free(&entry.second);
  }

  void run(const Operand& u) override {
    if (work_ == Work::gather) u.zero_from(points_);
    if (work_ != Work::scatter && work_ != Work::flagged) {
      move(u, PetscSFReduceBegin, PetscSFReduceEnd, MPI_SUM);
    }
    if (work_ != Work::gather && work_ != Work::transposed) {
      move(u, PetscSFBcastBegin, PetscSFBcastEnd, MPI_REPLACE);
    }
  }

 private:
  using Step = decltype(&PetscSFBcastBegin);

  /// The arrays' messages are in flight together.
  void move(const Operand& u, Step begin, Step end, MPI_Op op) {
    MPI_Datatype unit = unit_of(u.inner);
    for (const Step step : {begin, end}) {
      for (int k = 0; k < u.arrays; ++k)
        check_petsc(step(forest_, unit, u.array(k), u.array(k), op));
    }
  }

  MPI_Datatype unit_of(int inner) {
    if (inner == 1) return MPI_DOUBLE;
    const auto [entry, is_new] = units_.try_emplace(inner);
    if (is_new) {
      MPI_Type_contiguous(inner, MPI_DOUBLE, &entry->second);
      MPI_Type_commit(&entry->second);
    }
    return entry->second;
  }

  PetscSF forest_;
  Work work_;
  std::size_t points_;
  std::map<int, MPI_Datatype> units_;
};

}  // namespace

std::vector<Contender> petsc_contenders() {
  const auto runtime = std::make_shared<PetscRuntime>();
  std::vector<Contender> contenders;
  for (const PetscSFType type : {PETSCSFBASIC, PETSCSFNEIGHBOR}) {
    contenders.push_back({"petsc", type, [runtime, type](MPI_Comm comm, Ids ids, Work work) {
                            return std::make_unique<PetscSummer>(comm, ids, work, type);
                          }});
  }
  return contenders;
}

}  // namespace seam::bench
