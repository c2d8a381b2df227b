// Sums whose results are known, for the tests of a transport.
#pragma once

#include "gather_scatter/oracle.hpp"
#include "gather_scatter/state.hpp"
#include "runtime/access.hpp"

namespace seam::test {

/// This rank's random field of one round, and what the oracle makes of all ranks' fields.
struct Sum {
  Bits before;
  Bits after;
};

inline Sum sum_of_round(const Oracle& oracle, std::size_t round) {
  std::vector<Bits> inputs;
  inputs.reserve(static_cast<std::size_t>(world_size()));
  for (int rank = 0; rank < world_size(); ++rank) {
    inputs.push_back(
        random_values(Type::float64, oracle.ids(rank).size(), round * 100 + unsigned(rank), false));
  }
  const Bits& mine = inputs[static_cast<std::size_t>(world_rank())];
  return {mine, oracle.result(Action::apply, Op::sum, Reduction::ordered, {}, inputs, world_rank(),
                              mine)};
}

/// Such a field on the device.
class CheckedSum {
 public:
  CheckedSum(const Rig& rig, const Oracle& oracle, std::size_t round)
      : sum_(sum_of_round(oracle, round)), field_(rig, sum_.before) {}

  [[nodiscard]] double* field() const { return reinterpret_cast<double*>(field_.data()); }
  [[nodiscard]] bool is_right() const { return field_.read() == sum_.after; }

 private:
  Sum sum_;
  DeviceVector<std::uint64_t> field_;
};

/// Rank 1 misses the first call of a handle that has a timeout, and one point on each rank. The
/// others must blame `culprit`, and find their field as it was.
inline void expect_timeout_without_rank_one(const Rig& rig, GatherScatter& gs,
                                            const std::string& culprit) {
  DeviceVector<double> u(rig, {5});
  gs.prepare(Type::float64);
  detail::Communicator& comm = detail::Access::state(gs).context.comm;
  comm.set_timeout(0.2);
  if (world_rank() == 1) {
    comm.abandon();  // As if it had died.
  } else {
    EXPECT_TRUE(fails(ErrorCode::timeout, {culprit}, [&] { gs.apply(u, Op::sum, rig.stream()); }));
    EXPECT_EQ(u.read(), std::vector{5.0});
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

}  // namespace seam::test
