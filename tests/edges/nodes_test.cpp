// All three clients across nodes that MPI itself takes for separate machines: see nodes.sh.
#include <cstdlib>

#include "edges/cases.hpp"
#include "gather_scatter/state.hpp"
#include "runtime/access.hpp"

namespace seam::test {
namespace {

class AcrossNodes : public testing::Test {
 protected:
  void SetUp() override {
    const char* const list = std::getenv("SEAM_TEST_NODES");
    if (list == nullptr) GTEST_SKIP() << "nodes.sh launches this";
    node_of_rank_ = list;
    std::erase(node_of_rank_, ',');
  }

  // Every route, with and without shared memory and the progress thread, and the tuner's choice.
  static std::vector<Options> policies() {
    std::vector<Options> all(1);
    for (const Route route : {Route::pairwise, Route::crystal, Route::node}) {
      all.push_back({.route = route, .same_node = SameNode::off, .max_sharers = 2});
      all.push_back({.route = route, .same_node = SameNode::write});
      all.push_back({.route = route, .same_node = SameNode::write, .progress = Progress::thread});
    }
    return all;
  }

  std::string node_of_rank_;
  Rig rig_;
};

TEST_F(AcrossNodes, SeamFindsTheRanksOfItsNode) {
  std::vector<int> beside;
  for (std::size_t rank = 0; rank < node_of_rank_.size(); ++rank) {
    if (node_of_rank_[rank] == node_of_rank_[std::size_t(world_rank())])
      beside.push_back(int(rank));
  }
  const GatherScatter gs = rig_.gather_scatter(Ids{1});
  EXPECT_EQ(detail::Access::state(gs).context.node.ranks, beside);
  EXPECT_LT(std::ssize(beside), world_size());
}

TEST_F(AcrossNodes, GatherScatterMatchesTheOracle) {
  const Oracle oracle(random_ids(world_size(), 1, true));
  // The wide one takes MPI's protocol for long messages.
  for (const Shape shape : {Shape{Type::float32, 1}, Shape{Type::complex128, 200}}) {
    std::vector<Bits> inputs(static_cast<std::size_t>(world_size()));
    for (std::size_t r = 0; r < inputs.size(); ++r) {
      inputs[r] = random_values(shape.type, oracle.ids(int(r)).size() * shape.scalars(), r, false);
    }
    const Bits& mine = inputs[std::size_t(world_rank())];
    const Bits expected = oracle.result(Action::apply, Op::sum, Reduction::ordered, shape, inputs,
                                        world_rank(), mine);
    for (const Options& options : policies()) {
      GatherScatter gs = rig_.gather_scatter(oracle.ids(world_rank()), options);
      PlacedField split(rig_, shape, Arrangement::strided, mine);
      PlacedField whole(rig_, shape, Arrangement::interleaved, mine);
      Pending pending = gs.start(split.field());
      gs.apply(whole.field());
      pending.finish();
      EXPECT_TRUE(split.holds(expected)) << to_string(options);
      EXPECT_TRUE(whole.holds(expected)) << to_string(options);
    }
  }
}

TEST_F(AcrossNodes, AnExchangeAndAHaloReachTheirNeighbours) {
  for (const Options& options : policies()) {
    SCOPED_TRACE(to_string(options));
    std::vector<int> u{world_rank(), -1};
    ring(rig_, options).apply(u, u);
    EXPECT_EQ(u[1], previous_rank());

    const lattice::Spinor field(row_of_boxes(rig_, options), {.spins = 1});
    field.load(std::vector<double>(std::size_t{16} * 6, world_rank()));
    const lattice::PendingHalo halo = lattice::exchange(field);
    std::vector<double> zone(std::size_t{8} * 6);
    halo.store(3, lattice::Side::backward, zone);
    EXPECT_EQ(zone, std::vector<double>(zone.size(), previous_rank()));
    halo.store(3, lattice::Side::forward, zone);
    EXPECT_EQ(zone, std::vector<double>(zone.size(), next_rank()));
  }
}

}  // namespace
}  // namespace seam::test
