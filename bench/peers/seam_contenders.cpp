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

Contender seam_with(Route route, Options options) {
  options.route = route;
  return {"seam", std::string(to_string(route)), [options](MPI_Comm comm, Ids ids) {
            return std::make_unique<SeamSummer>(comm, ids, options);
          }};
}

}  // namespace

std::vector<Contender> seam_contenders(const Options& options) {
  std::vector<Contender> contenders{seam_with(options.route.value_or(Route::automatic), options)};
  if (options.route) return contenders;
  // These go through MPI, as the peers' methods do, which also leaves nothing to tune.
  Options plain = options;
  plain.same_node = options.same_node.value_or(SameNode::off);
  contenders.push_back(seam_with(Route::pairwise, plain));
  contenders.push_back(seam_with(Route::crystal, plain));
  return contenders;
}

}  // namespace seam::bench
