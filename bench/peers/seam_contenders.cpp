#include <optional>
#include <seam/gather_scatter.hpp>
#include <utility>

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

Contender seam_with(std::string method, const Options& options) {
  return {"seam", std::move(method), [options](MPI_Comm comm, Ids ids) {
            return std::make_unique<SeamSummer>(comm, ids, options);
          }};
}

}  // namespace

std::vector<Contender> seam_contenders(const Options& options) {
  const auto with = [&](Route route, std::optional<SameNode> same_node) {
    Options fixed = options;
    fixed.route = route;
    fixed.same_node = same_node;
    return seam_with(std::string(to_string(route)) + (same_node == SameNode::off ? "-mpi" : ""),
                     fixed);
  };
  if (options.route) return {with(*options.route, options.same_node)};
  std::vector<Contender> contenders{with(Route::automatic, options.same_node),
                                    with(Route::crystal, options.same_node)};
  if (options.same_node) return contenders;
  // These go through MPI, as the peers' methods do, which also leaves nothing to tune.
  contenders.push_back(with(Route::pairwise, SameNode::off));
  contenders.push_back(with(Route::crystal, SameNode::off));
  return contenders;
}

}  // namespace seam::bench
