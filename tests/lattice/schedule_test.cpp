// How the built-in operators' launches, flags and copies are arranged must not show in a result.
#include <gtest/gtest.h>

#include <chrono>
#include <thread>

#include "lattice/reference.hpp"
#include "lattice/state.hpp"
#include "lattice/user_kernel.hpp"
#include "support/deferred_device.hpp"
#include "support/world.hpp"

namespace seam::lattice::reference {
namespace {

using detail::qcd::all_cuts;
using detail::qcd::Cut;
using detail::qcd::state_of;

// The Wilson and the staggered term, twice in a row, so that the second halo depends on the first.
struct TwoSteps {
  TwoSteps(const Lattice& on, Precision spinors)
      : lattice(on), precision(spinors), fat(links(1)), long_links(links(3)) {}

  [[nodiscard]] Gauge links(int length) const {
    return make_gauge(lattice, noise(lattice.geometry().extents, 9, length),
                      {std::min(precision, Precision::float32), length});
  }

  [[nodiscard]] Values run(std::size_t cut, Hop hop = {}) const {
    force(lattice, all_cuts[cut]);
    Values all;
    for (const int spins : {4, 1}) {
      const Spinor field(lattice, {.spins = spins, .precision = precision, .slices = 2});
      field.set_random(cut);
      for (const Spinor& out : {field.even(), field.odd()}) {
        hop.a = 0.3;
        hop.x = &out;
        hop.dagger = !hop.dagger;
        if (spins == 4) wilson_hop(out, fat, field, hop);
        if (spins == 1) staggered_hop(out, fat, long_links, field, hop);
      }
      const Values values = values_of(field);
      all.insert(all.end(), values.begin(), values.end());
    }
    return all;
  }

  Lattice lattice;
  Precision precision;
  Gauge fat;
  Gauge long_links;
};

// Through MPI, each dimension has a launch of its own, and the Hops tests check that path.
TEST(Schedules, FlagsInTheKernelsAndCopiesOfTheTFacesKeepTheBits) {
  if (test::world_size() > 2) GTEST_SKIP() << "two ranks are enough";
  const Geometry geometry = stacked({4, 4, 4, 4}, 3, all_dimensions);
  const Lattice plain = gpu_like_lattice(geometry, "schedule=stepwise");
  const Lattice others[] = {
      gpu_like_lattice(geometry, "same_node=write,schedule=pipelined"),
      gpu_like_lattice(geometry, "send=mapped,receive=mapped,schedule=pipelined")};
  for (const Precision precision : {Precision::float64, Precision::float32, Precision::fixed16}) {
    const TwoSteps oracle(plain, precision);
    const TwoSteps steps[] = {{others[0], precision}, {others[1], precision}};
    for (std::size_t cut = 0; cut < 3; ++cut) {
      SCOPED_TRACE(detail::concat("precision ", static_cast<int>(precision), ", cut ", cut));
      const Values expected = oracle.run(cut);
      EXPECT_EQ(distance(steps[0].run(cut), expected), 0);
      if (cut != 0) continue;
      EXPECT_EQ(distance(steps[1].run(cut), expected), 0);
      state_of(others[0]).copies_t = true;
      EXPECT_EQ(distance(steps[0].run(cut), expected), 0);
      EXPECT_TRUE(state_of(others[0]).copied_t);
      state_of(others[0]).copies_t = false;
    }
  }
}

// The stepwise schedule has an interior and a boundary kernel. Under the pipelined one, a GPU's
// interior adds the ghost hops itself unless the other rank is late.
TEST(Schedules, OnePassCanRoundAsPerDimensionDoes) {
  if (test::world_size() > 2) GTEST_SKIP() << "two ranks are enough";
  const Geometry geometry = stacked({6, 2, 6, 4}, 3, all_dimensions);
  const Lattice stepwise = gpu_like_lattice(geometry, "same_node=write,schedule=stepwise");
  const Lattice pipelined = gpu_like_lattice(geometry, "same_node=write,schedule=pipelined");
  const Function links = special_unitary(stepwise.geometry().extents, 1);
  for (const auto& [precision, numbers] : {std::pair{Precision::float64, 18},
                                           {Precision::float64, 12},
                                           {Precision::float32, 18},
                                           {Precision::float32, 12},
                                           {Precision::float32, 8}}) {
    const GaugeFormat format{precision, 1, {1.0, 0.0, -1.0, -1.0}, 1.3, numbers};
    const Gauge gauges[] = {make_gauge(stepwise, links, format),
                            make_gauge(pipelined, links, format)};
    const auto results = [&](const Lattice& lattice, const Gauge& gauge, Cut cut, bool late) {
      force(lattice, cut);
      const Spinor in(lattice, {.precision = format.precision, .slices = 2});
      const Spinor out(lattice, in.format());
      in.set_random(1);
      Values all;
      for (const Hop& hop : {Hop{}, Hop{.a = 0.3, .x = &out, .dagger = true, .dimensions = 0b1100},
                             Hop{.a = -0.7, .x = &in, .x_twist = Twist{1, 0.4}}}) {
        if (late) std::this_thread::sleep_for(std::chrono::milliseconds(3));
        wilson_hop(out, gauge, in, hop);
        EXPECT_EQ(state_of(lattice).latest_cut, cut);
        const Values values = values_of(out);
        all.insert(all.end(), values.begin(), values.end());
      }
      return all;
    };
    SCOPED_TRACE(detail::concat(numbers, " numbers, precision ", static_cast<int>(precision)));
    const Values expected = results(stepwise, gauges[0], Cut::per_dimension, false);
    for (const bool late : {false, test::world_rank() == 1})
      EXPECT_EQ(distance(results(pipelined, gauges[1], Cut::per_dimension, late), expected), 0);
    EXPECT_EQ(distance(results(pipelined, gauges[1], Cut::deferred, false), expected), 0);
    EXPECT_EQ(pipelined.boundary(), Boundary::per_dimension);
    EXPECT_GT(distance(results(stepwise, gauges[0], Cut::single_pass, false), expected), 0);
  }
}

// More pieces than the last launch has blocks. A piece that stayed marked after a late halo would
// get its ghost hops twice in a later call.
TEST(Schedules, LateAndTimelyHalosFollowEachOtherOnALargeField) {
  if (test::backend() != Backend::cuda && test::backend() != Backend::hip)
    GTEST_SKIP() << "needs a GPU";
  if (test::world_size() > 2) GTEST_SKIP() << "two ranks are enough";
  const auto result = [](const std::string& schedule) {
    const Lattice lattice =
        gpu_like_lattice(stacked({8, 8, 8, 8}, 3, 0b1000), "same_node=write,schedule=" + schedule);
    force(lattice, Cut::per_dimension);
    const Gauge gauge =
        make_gauge(lattice, noise(lattice.geometry().extents, 9, 1), {Precision::float32});
    const Spinor in(lattice, {.precision = Precision::float32, .slices = 19});
    const Spinor out(lattice, in.format());
    in.set_random(1);
    for (int call = 0; call < 12; ++call) {
      if (call % 4 == 1 + test::world_rank())
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
      wilson_hop(out, gauge, in, {.a = 0.3, .x = &out, .dagger = call % 3 == 0});
    }
    return values_of(out);
  };
  const Values expected = result("stepwise");
  EXPECT_EQ(distance(result("pipelined"), expected), 0);
}

#ifdef SEAM_WITH_GPU
// A replay cannot be told whether its halo will be late, so all of that must be decided on the GPU.
TEST(Schedules, AGraphOfTheWilsonTermReplaysWithLateAndTimelyHalos) {
  if (test::backend() != Backend::cuda && test::backend() != Backend::hip)
    GTEST_SKIP() << "needs a GPU";
  if (test::world_size() > 2) GTEST_SKIP() << "two ranks are enough";
  constexpr int calls = 8;
  const auto result = [](const std::string& schedule, bool replayed) {
    const Lattice lattice =
        gpu_like_lattice(stacked({8, 4, 4, 4}, 3, 0b1001), "same_node=write,schedule=" + schedule);
    force(lattice, Cut::per_dimension);
    const Gauge gauge = make_gauge(lattice, noise(lattice.geometry().extents, 9, 1));
    const Spinor in(lattice, {.slices = 3});
    const Spinor out(lattice, in.format());
    detail::Device& device = state_of(lattice).device();
    const detail::OwnedStream stream(device);
    const auto hop = [&] { wilson_hop(out, gauge, in, {.a = 0.3, .x = &out, .stream = stream}); };
    const auto before = [&](int call) {
      in.set_random(call, stream);
      if (call % 4 != 1 + test::world_rank()) return;
      device.synchronize(stream);
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    };
    before(calls);
    hop();
    if (replayed) {
      replay_on_gpu(hop, before, calls, Stream(stream).native());
    } else {
      for (int call = 0; call < calls; ++call) {
        before(call);
        hop();
      }
      device.synchronize(stream);
    }
    return values_of(out);
  };
  const Values expected = result("stepwise", false);
  EXPECT_EQ(distance(result("pipelined", true), expected), 0);
}
#endif

// A doublet whose twist does nothing takes the general kernel, and so does an interior with these
// phases.
TEST(Schedules, TheBoundaryKernelHasTheGeneralOnesBits) {
  if (test::world_size() > 2) GTEST_SKIP() << "two ranks are enough";
  const Lattice lattice = gpu_like_lattice(stacked({4, 2, 4, 4}, 3, all_dimensions),
                                           "same_node=write,schedule=pipelined");
  force(lattice, Cut::per_dimension);
  const Function links = special_unitary(lattice.geometry().extents, 1);
  for (const Precision precision : {Precision::float64, Precision::float32, Precision::fixed16}) {
    // A GPU's compiler may fuse the two interiors' conversions differently.
    if (precision == Precision::fixed16 && test::backend() != Backend::host) continue;
    const Spinor in(lattice, {.precision = precision, .slices = 2});
    const Spinor out(lattice, in.format());
    in.set_random(1);
    for (const int numbers : {12, 8}) {
      const Gauge gauge =
          make_gauge(lattice, links, {precision, 1, {i, 1.0, -1.0, -1.0}, 1.3, numbers});
      const auto result = [&](bool doublet) {
        wilson_hop(out, gauge, in, {.a = 0.3, .x = &in, .twist = Twist{.doublet = doublet}});
        return values_of(out);
      };
      EXPECT_EQ(distance(result(false), result(true)), 0) << numbers << " numbers";
    }
  }
}

TEST(Schedules, KernelsPassTheFlagsOfFacesThatShareAMessage) {
  if (test::backend() != Backend::host) GTEST_SKIP() << "the host stands in for a GPU";
  for (const bool on_node : {true, false}) {
    std::string launches;
    const auto note = [&](const detail::SiteGates& gates) {
      if (gates.sends != nullptr) launches += gates.receives != nullptr ? "send+await " : "send ";
      if (gates.sends == nullptr) launches += gates.overlapped ? "look " : "release ";
    };
    const Lattice lattice(
        MPI_COMM_WORLD, spread({2, 2, 2, 2}, all_dimensions),
        options(on_node ? "same_node=write" : "send=mapped,receive=mapped,schedule=pipelined"),
        test::make_deferred_device({.at_site_gates = note}));
    const Function links = noise(lattice.geometry().extents, 9, 1);
    const Function psi = noise(lattice.geometry().extents, 12, 2);
    const Gauge gauge = make_gauge(lattice, links);
    const Spinor out(lattice);
    launches.clear();
    wilson_hop(out, gauge, make_spinor(lattice, {}, psi));
    EXPECT_EQ(launches, on_node ? "send+await look release " : "send ");
    EXPECT_LT(distance(values_of(out), sample(wilson(links, psi, false), lattice, {})), 1e-13);
  }
}

// The other rank's pack runs out of patience, and its last block takes up what was left.
TEST(Schedules, ARankThatKeepsItsZonesLongOnlyDelaysTheNextPack) {
  if (test::world_size() != 2) GTEST_SKIP() << "for two ranks";
  const Lattice lattice =
      gpu_like_lattice(stacked({8, 8, 8, 2}, 3, 0b0001), "same_node=write,schedule=pipelined");
  const Spinor field(lattice, {.spins = 1});
  const auto zone_after = [&](int seed, bool lingers) {
    field.set_random(static_cast<std::uint64_t>(seed));
    const PendingHalo pending = exchange(field);
    if (lingers) std::this_thread::sleep_for(std::chrono::milliseconds(50));
    Values zone(8 * 8 * 8 * 3);
    pending.store(3, Side::forward, zone);
    return zone;
  };
  const Values expected[] = {zone_after(0, false), zone_after(1, false)};
  for (int round = 0; round < 4; ++round)
    EXPECT_EQ(distance(zone_after(round % 2, test::world_rank() == 0), expected[round % 2]), 0);
}

TEST(Schedules, TheTunerTriesCopiesOnlyIfItRunsAnyway) {
  if (test::backend() != Backend::host || test::world_size() > 2)
    GTEST_SKIP() << "the host stands in for a GPU";
  for (const bool tunes : {false, true}) {
    const Spinor* watched = nullptr;
    bool copied = false;
    const auto device = test::make_deferred_device({.at_copy = [&](const void*, const void* from) {
      copied |= watched != nullptr && from == watched->view().data[0];
    }});
    const Spinor field(Lattice(MPI_COMM_WORLD, stacked({2, 2, 2, 2}, 3, 0b1000),
                               options(tunes ? "receive=auto" : ""), device));
    watched = &field;
    prepare(field);
    EXPECT_EQ(field.lattice().describe().tuned, tunes);
    EXPECT_EQ(copied, tunes);
  }
}

TEST(Schedules, ExtraWorkRunsOnceACallAndItsErrorLeavesNoRankWaiting) {
  if (test::world_size() > 2) GTEST_SKIP() << "two ranks are enough";
  const Geometry geometry = stacked({2, 2, 2, 4}, 3, 0b1000);
  const TwoSteps steps(gpu_like_lattice(geometry, "same_node=write,schedule=pipelined"),
                       Precision::float32);
  int calls = 0;
  for (std::size_t cut = 0; cut < 3; ++cut)
    EXPECT_EQ(distance(steps.run(cut, {.extra = [&](Stream) { ++calls; }}), steps.run(cut)), 0);
  EXPECT_EQ(calls, 3 * 4);

  const TwoSteps tuned_steps(TestLattice(MPI_COMM_WORLD, geometry, options("boundary=auto")),
                             Precision::float64);
  const Spinor in(tuned_steps.lattice);
  const Spinor out(tuned_steps.lattice);
  calls = 0;
  const auto extra = [&](Stream) {
    if (++calls == 1 && test::world_rank() == 0) throw std::domain_error("the caller's");
  };
  const auto hop = [&](Dimensions dimensions) {
    wilson_hop(out, tuned_steps.fat, in, {.dimensions = dimensions, .extra = extra});
  };
  if (test::world_rank() == 0) {
    EXPECT_THROW(hop(all_dimensions), std::domain_error);
  } else {
    hop(all_dimensions);
  }
  EXPECT_TRUE(tuned_steps.lattice.describe().tuned);
  hop(all_dimensions);
  hop(0);
  EXPECT_EQ(calls, 3);
}

}  // namespace
}  // namespace seam::lattice::reference
