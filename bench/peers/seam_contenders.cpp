#include <optional>
#include <seam/gather_scatter.hpp>
#include <utility>

#include "bench/peers/contender.hpp"

namespace seam::bench {
namespace {

class SeamSummer final : public Summer {
 public:
  SeamSummer(MPI_Comm comm, Ids ids, Work work, const Options& options)
      : handle_(comm, ids, options), work_(work), points_(ids.size()) {
    constexpr Action actions[] = {Action::apply, Action::gather, Action::scatter, Action::apply,
                                  Action::apply_transposed};
    handle_.prepare(Type::float64, 1, 1, {}, actions[static_cast<int>(work)]);
  }

  void run(const Operand& u) override {
    const auto from = [&](std::size_t point) {
      return u.arrays > 1
                 ? strided(u.data + point, u.arrays, u.points)
                 : interleaved(u.data + point * static_cast<std::size_t>(u.inner), u.inner);
    };
    if (work_ == Work::gather) return handle_.gather(from(0), from(points_));
    if (work_ == Work::scatter) return handle_.scatter(from(points_), from(0));
    handle_.apply(from(0), {.transpose = work_ == Work::transposed});
  }

 private:
  GatherScatter handle_;
  Work work_;
  std::size_t points_;
};

Contender seam_with(std::string method, const Options& options) {
  return {"seam", std::move(method), [options](MPI_Comm comm, Ids ids, Work work) {
            return std::make_unique<SeamSummer>(comm, ids, work, options);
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
