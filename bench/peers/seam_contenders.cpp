#include <seam/gather_scatter.hpp>

#include "bench/peers/contender.hpp"

namespace seam::bench {
namespace {

class SeamSummer final : public Summer {
 public:
  SeamSummer(MPI_Comm comm, Ids ids, const Options& options) : handle_(comm, ids, options) {
    handle_.prepare(Type::float64);
  }

  void sum(const Operand& u) override {
    handle_.apply(u.arrays > 1 ? strided(u.data, u.arrays, u.points)
                               : interleaved(u.data, u.inner));
  }

 private:
  GatherScatter handle_;
};

}  // namespace

std::vector<Contender> seam_contenders(const Options& options) {
  std::vector<Contender> contenders;
  for (const Route route : {Route::automatic, Route::pairwise, Route::crystal}) {
    Options chosen = options;
    chosen.route = options.route.value_or(route);
    contenders.push_back(
        {"seam", std::string(to_string(*chosen.route)), [chosen](MPI_Comm comm, Ids ids) {
           return std::make_unique<SeamSummer>(comm, ids, chosen);
         }});
    if (options.route) break;
  }
  return contenders;
}

}  // namespace seam::bench
