#include <gtest/gtest.h>

#include <algorithm>
#include <numbers>

#include "lattice/reference.hpp"
#include "lattice/state.hpp"
#include "support/world.hpp"

namespace seam::lattice::reference {
namespace {

using detail::qcd::all_cuts;
using detail::qcd::Cut;

constexpr GaugeFormat twisted_edges{.boundary_phase = {1.0, i, Complex(0.6, -0.8), -1.0},
                                    .anisotropy = 1.25};

GaugeFormat spanning(int length, GaugeFormat format) {
  format.length = length;
  return format;
}

// Both operators on fixed fields, with the links' phases and anisotropy.
struct Problem {
  explicit Problem(const Lattice& on, Precision precision = Precision::float64)
      : lattice(on),
        format{precision == Precision::float64 ? precision : Precision::float32, 1,
               twisted_edges.boundary_phase, twisted_edges.anisotropy},
        fat(make_gauge(on, noise(extents, 9, 1), format)),
        long_links(make_gauge(on, noise(extents, 9, 2), spanning(3, format))),
        in{Spinor(on, {.precision = precision}), Spinor(on, {.spins = 1, .precision = precision})} {
    for (const Spinor& field : in) field.set_random(5);
  }

  // Operator 0 is Wilson and 1 is staggered.
  [[nodiscard]] Spinor apply(int which, const Hop& hop = {}) const {
    Spinor out(lattice, in[which].format());
    out.set_random(6);  // Nothing of this may be left.
    if (which == 0) wilson_hop(out, fat, in[0], hop);
    if (which == 1) staggered_hop(out, fat, long_links, in[1], hop);
    return out;
  }

  [[nodiscard]] Function expected(int which) const {
    const Spinor whole(Lattice(MPI_COMM_SELF, {extents}), {.spins = in[which].format().spins});
    whole.set_random(5);
    const Function links = with_phases(noise(extents, 9, 1), extents, format);
    if (which == 0) return wilson(links, function_of(whole), false);
    return staggered(links, with_phases(noise(extents, 9, 2), extents, spanning(3, format)),
                     function_of(whole));
  }

  Lattice lattice;
  Coordinates extents = lattice.geometry().extents;
  GaugeFormat format;
  Gauge fat;
  Gauge long_links;
  Spinor in[2];
};

// Only adding the boundary dimension by dimension may change the rounding.
void expect_as_on_one_rank(const Problem& split, const Function (&plain)[2]) {
  for (int which = 0; which < 2; ++which) {
    const Values expected = sample(plain[which], split.lattice, {});
    for (const Cut cut : all_cuts) {
      force(split.lattice, cut);
      EXPECT_LE(distance(values_of(split.apply(which)), expected),
                rounds_by_dimension(cut) ? 1e-13 : 0)
          << "operator " << which << ", cut " << cut_name(cut);
    }
  }
}

TEST(Hops, AllMasksOfForcedDimensions) {
  if (test::world_size() > 1) GTEST_SKIP() << "one rank is enough";
  const Problem plain(TestLattice(MPI_COMM_WORLD, {{4, 6, 8, 10}}, options()));
  const Function results[] = {function_of(plain.apply(0)), function_of(plain.apply(1))};
  for (int which = 0; which < 2; ++which) {
    EXPECT_LT(distance(sample(results[which], plain.lattice, {}),
                       sample(plain.expected(which), plain.lattice, {})),
              1e-13);
  }
  for (Dimensions mask = 1; mask <= all_dimensions; ++mask) {
    SCOPED_TRACE(mask);
    const Geometry geometry{.extents = plain.extents, .forced = mask};
    expect_as_on_one_rank(Problem(TestLattice(MPI_COMM_WORLD, geometry, options())), results);
  }
}

TEST(Hops, EachDimensionReallySplit) {
  if (test::world_size() == 1) GTEST_SKIP() << "needs two ranks";
  for (const Geometry& geometry :
       {stacked({4, 2, 6, 2}, 0), stacked({2, 6, 2, 4}, 1), stacked({6, 2, 4, 2}, 2),
        stacked({2, 4, 2, 8}, 3), spread({2, 4, 4, 4})}) {
    const Problem plain(TestLattice(MPI_COMM_SELF, {geometry.extents}, options()));
    expect_as_on_one_rank(Problem(TestLattice(MPI_COMM_WORLD, geometry, options())),
                          {function_of(plain.apply(0)), function_of(plain.apply(1))});
  }
}

TEST(Hops, EqualBitsOnEveryTransport) {
  Values first[2];
  for (const std::string& transport : transports()) {
    const TestLattice lattice(MPI_COMM_WORLD, stacked({4, 2, 4, 4}, 3, 0b1101), options(transport));
    const Problem problem(lattice, Precision::float32);
    for (int which = 0; which < 2; ++which) {
      const Values result = values_of(problem.apply(which));
      if (first[which].empty()) {
        first[which] = result;
        EXPECT_LT(distance(result, sample(problem.expected(which), lattice, {})), 2e-5);
      }
      EXPECT_EQ(distance(result, first[which]), 0) << transport;
    }
  }
}

TEST(Hops, EveryPrecisionAndWire) {
  const TestLattice lattice(MPI_COMM_WORLD, spread({4, 4, 4, 4}, 0b1001), options());
  using enum Precision;
  Values expected[2];
  for (const auto& pair : {std::pair{float64, float32}, std::pair{float32, fixed16},
                           std::pair{fixed16, fixed16}, std::pair{fixed8, float64}}) {
    const Problem problem(lattice, pair.first);
    for (int which = 0; which < 2; ++which) {
      if (expected[which].empty()) expected[which] = sample(problem.expected(which), lattice, {});
      const Spinor out = problem.apply(which, {.wire = pair.second});
      // Results reach about 20, and an edge site is rounded up to five times.
      EXPECT_LT(distance(values_of(out), expected[which]),
                80 * tolerance(std::max(pair.first, pair.second)));
    }
  }
}

// With unit links, D exp(ipx) u = sum_mu (2 cos p_mu - 2i gamma_mu sin p_mu) exp(ipx) u.
TEST(Hops, PlaneWavesPinTheProjectorSigns) {
  const TestLattice lattice(MPI_COMM_WORLD, spread({6, 4, 4, 4}, all_dimensions), options());
  const Coordinates extents = lattice.geometry().extents;
  const Gauge unit =
      make_gauge(lattice, [](Coordinates, int) { return Values{1, 0, 0, 0, 1, 0, 0, 0, 1}; },
                 {.boundary_phase = {1.0, 1.0, 1.0, -1.0}});
  const double windings[] = {1, -1, 3, 0.5};
  double p[4];
  for (std::size_t mu = 0; mu < 4; ++mu) p[mu] = 2 * std::numbers::pi * windings[mu] / extents[mu];
  const auto wave = [&](const Values& spinor) {
    return [&p, spinor](Coordinates x, int /*slice*/) {
      return std::exp(i * (p[0] * x[0] + p[1] * x[1] + p[2] * x[2] + p[3] * x[3])) * spinor;
    };
  };
  const Values u = noise(extents, 12, 1)({}, 0);
  const Spinor in = make_spinor(lattice, {}, wave(u));
  const Spinor out(lattice);
  for (const bool dagger : {false, true}) {
    Values v(12);
    for (int mu = 0; mu < 4; ++mu) {
      v = v + 2 * std::cos(p[mu]) * u + (dagger ? 2 : -2) * std::sin(p[mu]) * i * (gamma(mu) * u);
    }
    wilson_hop(out, unit, in, {.dagger = dagger});
    EXPECT_LT(distance(values_of(out), sample(wave(v), lattice, {})), 1e-12);
  }
}

Complex inner_product(const Values& a, const Values& b) {
  Complex sum = 0;
  for (std::size_t k = 0; k < a.size(); ++k) sum += std::conj(a[k]) * b[k];
  MPI_Allreduce(MPI_IN_PLACE, &sum, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

TEST(Hops, DaggerIsTheAdjointAndGammaFiveGivesIt) {
  const TestLattice lattice(MPI_COMM_WORLD, spread({4, 4, 4, 4}, 0b0011), options());
  const Problem problem(lattice);
  const Function phi = noise(problem.extents, 12, 7);
  const Function g5_phi = [&](Coordinates site, int s) { return gamma(4) * phi(site, s); };
  const Spinor out(lattice);
  wilson_hop(out, problem.fat, make_spinor(lattice, {}, phi), {.dagger = true});
  const Values adjoint = values_of(out);
  EXPECT_LT(std::abs(inner_product(adjoint, values_of(problem.in[0])) -
                     inner_product(sample(phi, lattice, {}), values_of(problem.apply(0)))),
            1e-10);

  wilson_hop(out, problem.fat, make_spinor(lattice, {}, g5_phi));
  Values swapped = values_of(out);
  for (auto site = swapped.begin(); site != swapped.end(); site += 12)
    std::rotate(site, site + 6, site + 12);
  EXPECT_LT(distance(swapped, adjoint), 1e-13);

  EXPECT_EQ(
      distance(values_of(problem.apply(1, {.dagger = true})), -1 * values_of(problem.apply(1))), 0);
}

TEST(Hops, DomainWallOnEitherKindOfParity) {
  const TestLattice lattice(MPI_COMM_WORLD, spread({4, 2, 2, 2}, 0b1001), options());
  const Coordinates extents = lattice.geometry().extents;
  const Function links = noise(extents, 9, 1);
  const Function psi = noise(extents, 12, 2);
  const Function x = noise(extents, 12, 3);
  const Gauge gauge = make_gauge(lattice, links);
  for (int choice = 0; choice < 6; ++choice) {
    SCOPED_TRACE(choice);
    force(lattice, all_cuts[choice / 2]);
    const bool dagger = choice >= 3;
    const SpinorFormat whole{.slices = 4, .five_d_parity = choice % 2 == 1};
    SpinorFormat part = whole;
    part.parity = static_cast<Parity>(choice % 3);
    const Spinor in = make_spinor(lattice, whole, psi);
    const Spinor out = make_spinor(lattice, part, x);
    wilson_hop(out, gauge, in, {.a = -0.3, .x = &out, .dagger = dagger});
    fifth_hop(out, 0.1, in, {.a = 0.7, .x = &out, .dagger = dagger});
    const Function expected =
        xpay(xpay(x, -0.3, wilson(links, psi, dagger)), 0.7, fifth(psi, 4, 0.1, dagger));
    EXPECT_LT(distance(values_of(out), sample(expected, lattice, part)), 1e-13);
  }
}

TEST(Hops, ADimensionThatIsSwitchedOffLosesItsHopsAcrossTheEdge) {
  const TestLattice lattice(MPI_COMM_WORLD, spread({4, 2, 2, 4}, 0b1101), options());
  const Coordinates extents = lattice.geometry().extents;
  const Function links = noise(extents, 9, 1);
  const Function psi = noise(extents, 12, 2);
  const Gauge gauge = make_gauge(lattice, links);
  const Spinor field = make_spinor(lattice, {}, psi);
  for (const Dimensions on : {0b0101U, 0b0000U, 0b1111U}) {
    const Box& box = lattice.box();
    const HopFilter counts = [&](Coordinates site, int mu, int step) {
      const int local = site[static_cast<std::size_t>(mu)] % box.extents[mu] + step;
      return ((box.partitioned & ~on) >> mu & 1) == 0 || (local >= 0 && local < box.extents[mu]);
    };
    const Values expected =
        sample(wilson(links, psi, false, counts), lattice, {.parity = Parity::odd});
    for (const Cut cut : all_cuts) {
      force(lattice, cut);
      field.odd().set_random(1);
      wilson_hop(field.odd(), gauge, field, {.dimensions = on});
      EXPECT_LT(distance(values_of(field.odd()), expected), 1e-13) << on;
    }
  }
}

TEST(Hops, GaugeFieldFromQdpOrderWithOpenTime) {
  const TestLattice lattice(MPI_COMM_WORLD, spread({4, 2, 2, 2}, 0b1001),
                            options(test::world_size() == 1 ? "threads=2" : ""));
  const Coordinates extents = lattice.geometry().extents;
  const Function links = noise(extents, 9, 1);
  std::vector<std::complex<float>> arrays[4];
  for (int mu = 0; mu < 4; ++mu) {
    const Values values =
        sample([&](Coordinates site, int) { return links(site, mu); }, lattice, {});
    arrays[mu] = {values.begin(), values.end()};
  }
  const GaugeFormat format{.boundary_phase = {i, 1.0, -1.0, 0.0}, .anisotropy = 2};
  const Gauge gauge(lattice, separate(arrays[0], arrays[1], arrays[2], arrays[3]), format);
  const Function stored = with_phases(links, extents, format);
  const Plaquette expected = plaquette(stored, extents);
  const Plaquette measured = gauge.plaquette();
  EXPECT_NEAR(measured.spatial, expected.spatial, 1e-14);
  EXPECT_NEAR(measured.temporal, expected.temporal, 1e-14);
  EXPECT_NEAR(measured.mean, expected.mean, 1e-14);

  const Function unit = [](Coordinates, int) { return Values{1, 0, 0, 0, 1, 0, 0, 0, 1}; };
  const Values units = sample(unit, lattice, {.slices = 4});
  const Complex traces = inner_product(units, sample(stored, lattice, {.slices = 4}));
  EXPECT_NEAR(gauge.link_trace(), (traces / inner_product(units, units)).real(), 1e-14);
}

TEST(Hops, BadArgumentsNameTheCause) {
  const TestLattice lattice(MPI_COMM_WORLD, stacked({2, 2, 2, 4}, 3), options());
  const Problem problem(lattice);
  const Gauge& links = problem.fat;
  const Spinor& in = problem.in[0];
  const Spinor out(lattice);
  const Spinor single(lattice, {.precision = Precision::float32, .slices = 3});
  const auto refuses = [](const char* words, const std::function<void()>& call) {
    expect_error(ErrorCode::invalid_argument, words, call);
  };
  refuses("shares memory", [&] { wilson_hop(in, links, in); });
  refuses("other parity", [&] { wilson_hop(out.even(), links, in.even()); });
  refuses("has 1 spins", [&] { wilson_hop(out, links, problem.in[1]); });
  refuses("differ in their precision", [&] { wilson_hop(single, links, in); });
  refuses("links in float32", [&] { wilson_hop(single.even(), links, single.odd()); });
  refuses("length 3", [&] { wilson_hop(out, problem.long_links, in); });
  refuses("different lattices",
          [&] { wilson_hop(out, links, Spinor(Lattice(MPI_COMM_SELF, {{2, 2, 2, 4}}))); });
  const Spinor shifted = single.component(1, 2);
  refuses("overlaps", [&] {
    fifth_hop(single.component(0, 2), 0, Spinor(lattice, shifted.format()), {.x = &shifted});
  });

  // A gauge field is set up together, so one rank's fault reaches all.
  const Values array(test::world_rank() == 0 ? 7 : 32 * 36);
  refuses("has 7 values", [&] { const Gauge gauge(lattice, array); });
  refuses("anisotropy", [&] { const Gauge gauge(lattice, array, {.anisotropy = 0}); });
  const TestLattice thin(MPI_COMM_WORLD, stacked({2, 2, 2, 2}, 3, 0b1000), options());
  refuses("deeper than", [&] { make_gauge(thin, noise({2, 2, 2, 2}, 9, 1), {.length = 3}); });
}

// Version 1.0's bits: a GPU rounds a fixed-point site's lower spins before it projects, and the
// host all four. Each site here gets one hop over a unit link, and its norm shows that sum's last
// bit.
TEST(Hops, FixedPointSpinsAreRoundedWhereTheyAlwaysWere) {
  const TestLattice lattice(MPI_COMM_SELF, {.extents = {8, 8, 8, 8}}, options());
  const bool on_host = detail::qcd::state_of(lattice).device().uses_host_memory();
  const Function unit = [](Coordinates, int) { return Values{1, 0, 0, 0, 1, 0, 0, 0, 1}; };
  const Function sparse = [dense = noise({8, 8, 8, 8}, 12, 1)](Coordinates x, int) {
    return ((x[0] | x[1] | x[2] | x[3]) & 3) == 0 ? dense(x, 0) : Values(12);
  };
  const auto largest = [](const Values& site) { return distance(site, Values(12)); };
  const Gauge links = make_gauge(lattice, unit, {Precision::float32});
  for (const auto& [precision, steps] :
       {std::pair{Precision::fixed16, 32767.0F}, {Precision::fixed8, 127.0F}}) {
    const Spinor in = make_spinor(lattice, {.precision = precision}, sparse);
    const Spinor out(lattice, in.format());
    wilson_hop(out, links, in);

    const Function rounded = [&, exact = function_of(in)](Coordinates x, int) {
      Values site = exact(x, 0);
      for (std::size_t k = on_host ? 0 : 6; k < 12; ++k) site[k] = std::complex<float>(site[k]);
      return site;
    };
    const Function expected = wilson(unit, rounded, false);
    const Function result = function_of(out);
    for (int source = 0; source < 16; ++source) {
      const Coordinates from{source << 2 & 4, source << 1 & 4, source & 4, source >> 1 & 4};
      for (int hop = 0; hop < 6; ++hop) {
        const Coordinates x = moved(from, hop / 2, hop % 2 == 0 ? 1 : 7);
        const float norm = static_cast<float>(largest(expected(x, 0))) / steps;
        EXPECT_EQ(largest(result(x, 0)), double{norm} * steps);
      }
    }
  }
}

}  // namespace
}  // namespace seam::lattice::reference
