#include "bench/peers/contender.hpp"

// Last, because it defines macros with names such as `gs`, `uint` and `inline`.
#include <gslib.h>

namespace seam::bench {
namespace {

static_assert(sizeof(slong) == sizeof(std::int64_t), "gslib must be built with 64-bit ids");

class GslibSummer final : public Summer {
 public:
  GslibSummer(MPI_Comm world, Ids ids, gs_method method) {
    comm_init(&comm_, world);
    handle_ = gs_setup(reinterpret_cast<const slong*>(ids.data()), static_cast<uint>(ids.size()),
                       &comm_, /*unique=*/0, method, /*verbose=*/0);
  }
  ~GslibSummer() override {
    gs_free(handle_);
    buffer_free(&work_);
    comm_free(&comm_);
  }

  void sum(const Operand& u) override {
    if (u.inner > 1) {
      gs_vec(u.data, static_cast<unsigned>(u.inner), gs_double, gs_add, 0, handle_, &work_);
    } else if (u.arrays > 1) {
      arrays_.clear();
      for (int k = 0; k < u.arrays; ++k) arrays_.push_back(u.array(k));
      gs_many(arrays_.data(), static_cast<unsigned>(u.arrays), gs_double, gs_add, 0, handle_,
              &work_);
    } else {
      gs(u.data, gs_double, gs_add, 0, handle_, &work_);
    }
  }

 private:
  comm comm_{};
  gs_data* handle_ = nullptr;
  buffer work_{};
  std::vector<void*> arrays_;
};

Contender gslib_with(const char* name, gs_method method) {
  return {"gslib", name, [method](MPI_Comm world, Ids ids) {
            return std::make_unique<GslibSummer>(world, ids, method);
          }};
}

}  // namespace

// The methods go one by one, since gslib's own choice among them always prints.
std::vector<Contender> gslib_contenders() {
  return {gslib_with("pairwise", gs_pairwise), gslib_with("crystal", gs_crystal_router),
          gslib_with("allreduce", gs_all_reduce)};
}

}  // namespace seam::bench
