#include <cstdlib>

#include "bench/peers/contender.hpp"

// Last, because it defines macros with names such as `gs`, `uint` and `inline`.
#include <gslib.h>

namespace seam::bench {
namespace {

static_assert(sizeof(slong) == sizeof(std::int64_t), "gslib must be built with 64-bit ids");

/// The ids of the points, all flagged, and then those of the compact vector.
std::vector<std::int64_t> with_compact_vector(Ids ids) {
  std::vector<std::int64_t> all;
  for (const std::int64_t id : ids) all.push_back(-std::abs(id));
  for (const std::int64_t id : ids) {
    if (id > 0) all.push_back(id);
  }
  return all;
}

class GslibSummer final : public Summer {
 public:
  GslibSummer(MPI_Comm world, Ids ids, Work work, gs_method method)
      : work_(work), points_(ids.size()) {
    const auto all = has_compact(work) ? with_compact_vector(ids) : std::vector<std::int64_t>();
    if (has_compact(work)) ids = all;
    comm_init(&comm_, world);
    handle_ = gs_setup(reinterpret_cast<const slong*>(ids.data()), static_cast<uint>(ids.size()),
                       &comm_, /*unique=*/0, method, /*verbose=*/0);
  }
  ~GslibSummer() override {
    gs_free(handle_);
    buffer_free(&room_);
    comm_free(&comm_);
  }

  void run(const Operand& u) override {
    const unsigned transpose = work_ == Work::gather || work_ == Work::transposed ? 1 : 0;
    if (work_ == Work::gather) u.zero_from(points_);
    if (u.inner > 1) {
      gs_vec(u.data, static_cast<unsigned>(u.inner), gs_double, gs_add, transpose, handle_, &room_);
    } else if (u.arrays > 1) {
      arrays_.clear();
      for (int k = 0; k < u.arrays; ++k) arrays_.push_back(u.array(k));
      gs_many(arrays_.data(), static_cast<unsigned>(u.arrays), gs_double, gs_add, transpose,
              handle_, &room_);
    } else {
      gs(u.data, gs_double, gs_add, transpose, handle_, &room_);
    }
  }

 private:
  Work work_;
  std::size_t points_;
  comm comm_{};
  gs_data* handle_ = nullptr;
  buffer room_{};
  std::vector<void*> arrays_;
};

Contender gslib_with(const char* name, gs_method method) {
  return {"gslib", name, [method](MPI_Comm world, Ids ids, Work work) {
            return std::make_unique<GslibSummer>(world, ids, work, method);
          }};
}

}  // namespace

// The methods go one by one, since gslib's own choice among them always prints.
std::vector<Contender> gslib_contenders() {
  return {gslib_with("pairwise", gs_pairwise), gslib_with("crystal", gs_crystal_router),
          gslib_with("allreduce", gs_all_reduce)};
}

}  // namespace seam::bench
