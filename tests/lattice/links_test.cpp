// The formats of links, their view, and the twists of the Wilson term.
#include <gtest/gtest.h>

#include <algorithm>
#include <limits>

#include "lattice/reference.hpp"
#include "lattice/state.hpp"
#include "support/world.hpp"

namespace seam::lattice::reference {
namespace {

using detail::qcd::all_cuts;
using detail::qcd::Cut;

const Values unit_matrix{1, 0, 0, 0, 1, 0, 0, 0, 1};

std::vector<GaugeFormat> link_formats(GaugeFormat format = {}) {
  std::vector<GaugeFormat> all;
  for (const Precision precision : {Precision::float64, Precision::float32, Precision::fixed16}) {
    for (const int numbers : {18, 12, 8}) {
      format.precision = precision;
      format.numbers = numbers;
      all.push_back(format);
    }
  }
  return all;
}

// Every kind of edge: twisted, open, and antiperiodic.
GaugeFormat with_edges(int length = 1) {
  return {
      .length = length, .boundary_phase = {i, 0.0, Complex(0.6, -0.8), -1.0}, .anisotropy = 1.25};
}

std::string name_of(const GaugeFormat& format) {
  return detail::concat(format.numbers, " numbers in precision ",
                        static_cast<int>(format.precision));
}

// Of an entry of an SU(3) matrix.
double link_error(const GaugeFormat& format) {
  return (format.numbers == 18 ? 1 : format.numbers == 12 ? 4 : 10) * tolerance(format.precision);
}

// Kernels of the host back end may have been deferred, and those of the others run elsewhere.
bool reads_views_here() { return test::backend() == Backend::host; }

// Compares every link that the view offers, those from behind the box included.
void expect_view(const Gauge& gauge, const Function& links) {
  const Lattice& lattice = gauge.lattice();
  const Function kept = with_phases(links, lattice.geometry().extents, gauge.format());
  const LinkView view = gauge.view();
  Values loaded;
  Values expected;
  for (int number = 0; number < 8 * view.box.half_volume(); ++number) {
    const int mu = number % 4;
    Site site = view.box.site(number / 4 % 2, number / 8);
    for (int back = site.x[mu] == 0 ? gauge.format().length : 0; back >= 0; --back, --site.x[mu]) {
      double matrix[18];
      view.load(mu, site, matrix);
      for (int k = 0; k < 18; k += 2) loaded.emplace_back(matrix[k], matrix[k + 1]);
      Coordinates global = lattice.origin();
      for (int nu = 0; nu < 4; ++nu) global = moved(global, nu, site.x[nu]);
      std::ranges::copy(kept(global, mu), std::back_inserter(expected));
    }
  }
  EXPECT_LT(distance(loaded, expected), link_error(gauge.format())) << name_of(gauge.format());
}

TEST(Links, TheViewGivesEveryFormatWithItsHalo) {
  if (!reads_views_here()) GTEST_SKIP() << "the example reads the view on a GPU";
  // Long links go round z more than once.
  const TestLattice lattice(MPI_COMM_WORLD, stacked({4, 2, 2, 4}, 3, 0b0001), options());
  const Function links = special_unitary(lattice.geometry().extents, 1);
  for (const int length : {1, 3}) {
    for (const GaugeFormat& format : link_formats(with_edges(length))) {
      expect_view(make_gauge(lattice, links, format), links);
    }
  }
}

// The matrices at which other ways to keep 8 numbers divide by zero, and those close to them.
TEST(Links, EightNumbersHoldTheEdgesOfTheGroup) {
  if (test::world_size() > 1) GTEST_SKIP() << "one rank is enough";
  const TestLattice lattice(MPI_COMM_WORLD, {{4, 4, 2, 2}}, options());
  const Complex third = std::polar(1.0, std::acos(-0.5));
  const std::vector<Values> edges{unit_matrix,
                                  third * unit_matrix,
                                  {-1, 0, 0, 0, -1, 0, 0, 0, 1},
                                  {-1, 0, 0, 0, 1, 0, 0, 0, -1},
                                  {1, 0, 0, 0, -1, 0, 0, 0, -1},
                                  {i, 0, 0, 0, -i, 0, 0, 0, 1},
                                  {1, 0, 0, 0, 0, i, 0, i, 0},
                                  {0, 1, 0, 0, 0, 1, 1, 0, 0},
                                  {0, 0, -1, 0, 1, 0, 1, 0, 0}};
  const Function shake = noise(lattice.geometry().extents, 9, 3);
  const Function links = [&](Coordinates site, int mu) {
    for (std::size_t nu = 0; nu < 4; ++nu) site[nu] &= lattice.geometry().extents[nu] - 1;
    constexpr double sizes[] = {0, 1e-12, 1e-7, 1e-3};
    const int which = site[0] + 4 * site[1] + 16 * site[2];
    const Values& edge = edges[static_cast<std::size_t>(which) % edges.size()];
    return orthonormalised(edge + sizes[mu] * shake(site, mu));
  };
  const Function psi = noise(lattice.geometry().extents, 12, 2);
  const Values expected = sample(wilson(links, psi, false), lattice, {});
  for (const GaugeFormat& format : link_formats()) {
    if (format.numbers != 8) continue;
    const Gauge gauge = make_gauge(lattice, links, format);
    if (reads_views_here()) expect_view(gauge, links);
    const Spinor out(lattice, {.precision = format.precision});
    wilson_hop(out, gauge, make_spinor(lattice, out.format(), psi));
    EXPECT_LT(distance(values_of(out), expected), 15 * link_error(format)) << name_of(format);
  }
}

TEST(Links, TheUnitFieldIsExactInFloatingPoint) {
  const TestLattice lattice(MPI_COMM_WORLD, spread({2, 2, 2, 2}), options());
  for (const GaugeFormat& format : link_formats()) {
    const Gauge gauge = make_gauge(lattice, [](Coordinates, int) { return unit_matrix; }, format);
    const double error = format.precision == Precision::fixed16 ? 1e-6 : 0;
    EXPECT_NEAR(gauge.plaquette().mean, 1, error) << name_of(format);
    EXPECT_NEAR(gauge.link_trace(), 1, error) << name_of(format);
  }
}

TEST(Links, BothHopsInEveryFormatAndCut) {
  const TestLattice lattice(MPI_COMM_WORLD, stacked({4, 2, 2, 4}, 3, 0b1001), options());
  const Coordinates extents = lattice.geometry().extents;
  const Function links = special_unitary(extents, 1);
  const Function long_links = special_unitary(extents, 2);
  const Function psi = noise(extents, 12, 3);
  const Function chi = noise(extents, 3, 4);
  const Function kept = with_phases(links, extents, with_edges());
  const Values wilson_results[] = {sample(xpay(psi, -0.5, wilson(kept, psi, false)), lattice, {}),
                                   sample(xpay(psi, -0.5, wilson(kept, psi, true)), lattice, {})};
  const Values staggered_result =
      sample(staggered(kept, with_phases(long_links, extents, with_edges(3)), chi), lattice, {});
  const Plaquette plaquettes = plaquette(kept, extents);

  using enum Precision;
  for (GaugeFormat format : link_formats(with_edges())) {
    SCOPED_TRACE(name_of(format));
    const Gauge gauge = make_gauge(lattice, links, format);
    EXPECT_NEAR(gauge.plaquette().spatial, plaquettes.spatial, link_error(format));
    EXPECT_NEAR(gauge.plaquette().temporal, plaquettes.temporal, link_error(format));
    format.length = 3;
    const Gauge long_gauge = make_gauge(lattice, long_links, format);
    for (const Precision precision : {float64, float32, fixed16, fixed8}) {
      if ((precision == float64) != (format.precision == float64)) continue;
      const double error = 15 * link_error(format) + 30 * tolerance(precision);
      const Spinor in = make_spinor(lattice, {.precision = precision}, psi);
      const Spinor out(lattice, in.format());
      const Spinor one_spin = make_spinor(lattice, {.spins = 1, .precision = precision}, chi);
      const Spinor hopped(lattice, one_spin.format());
      bool dagger = format.numbers == 12;
      for (const Cut cut : all_cuts) {
        SCOPED_TRACE(detail::concat(cut_name(cut), ", spinors ", static_cast<int>(precision)));
        force(lattice, cut);
        dagger = !dagger;
        wilson_hop(out, gauge, in, {.a = -0.5, .x = &in, .dagger = dagger});
        EXPECT_LT(distance(values_of(out), wilson_results[dagger]), error);
        staggered_hop(hopped, gauge, long_gauge, one_spin);
        EXPECT_LT(distance(values_of(hopped), staggered_result), error);
      }
    }
  }
}

TEST(Links, ManyRightHandSides) {
  if (test::world_size() > 2) GTEST_SKIP() << "two ranks are enough";
  const TestLattice lattice(MPI_COMM_WORLD, stacked({6, 2, 2, 4}, 3, 0b0100), options());
  const Function links = special_unitary(lattice.geometry().extents, 1);
  const Function psi = noise(lattice.geometry().extents, 12, 2);
  for (const Precision precision : {Precision::float32, Precision::fixed16}) {
    const Gauge gauge = make_gauge(lattice, links, {.precision = precision, .numbers = 12});
    for (const SpinorFormat& format :
         {SpinorFormat{.precision = precision, .parity = Parity::odd, .slices = 12},
          SpinorFormat{.precision = precision, .slices = 3}}) {
      const Spinor out(lattice, format);
      wilson_hop(out, gauge,
                 make_spinor(lattice, {.precision = precision, .slices = format.slices}, psi));
      EXPECT_LT(distance(values_of(out), sample(wilson(links, psi, false), lattice, format)),
                90 * tolerance(precision));
    }
  }
}

// One rank has kernels of its own, one of which takes two slices at a time. Real phases let the
// unrolled kernels run.
TEST(Links, NeitherAHaloNorOtherSlicesChangeTheBitsOfAFusedCut) {
  if (test::world_size() > 1) GTEST_SKIP() << "one rank is enough";
  const Coordinates extents{4, 2, 4, 6};
  const TestLattice alone(MPI_COMM_WORLD, {extents}, options());
  const TestLattice forced(MPI_COMM_WORLD, {.extents = extents, .forced = 0b1101},
                           options("boundary=fused"));
  const Function links = special_unitary(extents, 1);
  const Function psi = noise(extents, 12, 2);
  for (const GaugeFormat& format :
       link_formats({.boundary_phase = {-1.0, 1.0, 0.0, -1.0}, .anisotropy = 1.25})) {
    SCOPED_TRACE(name_of(format));
    const auto hopped = [&](const Lattice& lattice, int slices) {
      const Spinor in =
          make_spinor(lattice, {.precision = format.precision, .slices = slices}, psi);
      const Spinor out(lattice, in.format());
      wilson_hop(out, make_gauge(lattice, links, format), in, {.a = -0.5, .x = &in});
      return values_of(out.component(0, 2));
    };
    const Values result = hopped(alone, 2);
    const Function exact = xpay(psi, -0.5, wilson(with_phases(links, extents, format), psi, false));
    const double error = 15 * link_error(format) + 30 * tolerance(format.precision);
    EXPECT_LT(distance(result, sample(exact, alone, {.slices = 2})), error);
    EXPECT_EQ(distance(hopped(alone, 3), result), 0);
    // A face in fixed point is rounded again.
    EXPECT_LE(distance(hopped(forced, 2), result),
              format.precision == Precision::fixed16 ? error : 0);
  }
}

TEST(Links, FixedPointKeepsItsRangeAndItsNaNs) {
  if (test::world_size() > 1) GTEST_SKIP() << "one rank is enough";
  const TestLattice lattice(MPI_COMM_WORLD, {{4, 2, 2, 2}}, options());
  const Function links = noise(lattice.geometry().extents, 9, 1);
  const Function psi = noise(lattice.geometry().extents, 12, 2);
  const Values expected = sample(wilson(links, psi, false), lattice, {});
  const Spinor out(lattice, {.precision = Precision::fixed16});
  const auto hop = [&](double link_size, double spinor_size) {
    const Function scaled = [&](Coordinates site, int mu) { return link_size * links(site, mu); };
    const Function in = [&](Coordinates site, int s) { return spinor_size * psi(site, s); };
    wilson_hop(out, make_gauge(lattice, scaled, {.precision = Precision::fixed16}),
               make_spinor(lattice, out.format(), in));
    return values_of(out);
  };
  for (const auto& [link, spinor] : {std::pair{1e3, 1e30}, {1e-3, 1e-25}, {1e20, 1e-20}}) {
    EXPECT_LT(distance(1 / (link * spinor) * hop(link, spinor), expected), 1e-3) << link;
  }
  EXPECT_EQ(distance(hop(0, 1), 0 * expected), 0);
  EXPECT_TRUE(std::isnan(hop(1, std::numeric_limits<double>::quiet_NaN())[0].real()));
}

TEST(Links, WhatAFormatCannotHoldIsRefusedOnAllRanks) {
  const TestLattice lattice(MPI_COMM_WORLD, stacked({2, 2, 2, 2}, 3), options());
  const int last = lattice.geometry().extents[3] - 1;
  const auto spoilt = [&](const Values& matrix) -> Function {
    return [=](Coordinates site, int mu) {
      return site == Coordinates{1, 0, 1, last} && mu == 3 ? matrix : unit_matrix;
    };
  };
  const auto refuses = [&](const std::string& words, const Values& matrix, GaugeFormat format) {
    expect_error(ErrorCode::invalid_argument, words,
                 [&] { make_gauge(lattice, spoilt(matrix), format); });
  };
  const std::string link = detail::concat("the link in t at site (1, 0, 1, ", last, ") ");
  for (GaugeFormat format : link_formats()) {
    if (format.numbers != 18 || format.precision == Precision::fixed16) {
      refuses(link + "has a number that is not finite",
              std::numeric_limits<double>::quiet_NaN() * unit_matrix, format);
    }
    if (format.numbers == 18) continue;
    refuses(link + "is not unitary", 1.0001 * unit_matrix, format);
    refuses(link + "is not unitary", {1, 0, 0, 0, 1, 0, 0.1, 0, 1}, format);
    refuses(link + "has a determinant that differs from 1 by 2", -1 * unit_matrix, format);
    refuses(link + "has a determinant", {1, 0, 0, 0, 1, 0, 0, 0, std::polar(1.0, 1e-3)}, format);

    // An open boundary makes the link irrelevant.
    format.boundary_phase[3] = 0;
    EXPECT_NEAR(make_gauge(lattice, spoilt(Values(9)), format).link_trace(), 1 - 0.25 / (last + 1),
                1e-6);
  }
  refuses("18, 12 or 8 numbers, not 9", unit_matrix, {.numbers = 9});
  refuses("fixed16", unit_matrix, {.precision = Precision::fixed8});

  const Gauge fixed = make_gauge(lattice, spoilt(unit_matrix), {.precision = Precision::fixed16});
  expect_error(ErrorCode::invalid_argument, "need links in float64",
               [&] { wilson_hop(Spinor(lattice), fixed, Spinor(lattice)); });
}

TEST(Twists, AfterTheHopOrBeforeItsAdjoint) {
  const TestLattice lattice(MPI_COMM_WORLD, stacked({4, 2, 2, 2}, 3, 0b1001), options());
  const Coordinates extents = lattice.geometry().extents;
  const Function links = special_unitary(extents, 1);
  const Function psi = noise(extents, 12, 2);
  const Function x = noise(extents, 12, 3);
  const GaugeFormat formats[] = {{.numbers = 12},
                                 {.precision = Precision::float32},
                                 {.precision = Precision::fixed16, .numbers = 8}};
  for (int choice = 0; choice < 4; ++choice) {
    const bool dagger = choice % 2 == 1;
    const bool doublet = choice >= 2;
    const Twist twist{0.8, 0.3, doublet ? -0.45 : 0, doublet};
    const Twist x_twist{1.1, -0.2, doublet ? 0.35 : 0, doublet};
    const Function hopped = dagger ? wilson(links, twisted(psi, twist, true), true)
                                   : twisted(wilson(links, psi, false), twist, false);
    const Values expected =
        sample(xpay(twisted(x, x_twist, dagger), -0.4, hopped), lattice, {.slices = 2});
    for (const GaugeFormat& format : formats) {
      const Gauge gauge = make_gauge(lattice, links, format);
      const Spinor in = make_spinor(lattice, {.precision = format.precision, .slices = 2}, psi);
      const Spinor base = make_spinor(lattice, in.format(), x);
      for (const Cut cut : all_cuts) {
        force(lattice, cut);
        // A doublet reads the other flavour of `x`, which therefore cannot be `out`.
        const Spinor out = make_spinor(lattice, in.format(), x);
        wilson_hop(out, gauge, in,
                   {.a = -0.4,
                    .x = doublet ? &base : &out,
                    .dagger = dagger,
                    .twist = twist,
                    .x_twist = x_twist});
        EXPECT_LT(distance(values_of(out), expected), 30 * link_error(format))
            << choice << ", " << name_of(format) << ", " << cut_name(cut);
      }
    }
  }
}

TEST(Twists, BadOnesNameTheCause) {
  const TestLattice lattice(MPI_COMM_WORLD, stacked({2, 2, 2, 4}, 3), options());
  const Function links = noise(lattice.geometry().extents, 9, 1);
  const Gauge gauge = make_gauge(lattice, links);
  const Gauge long_gauge = make_gauge(lattice, links, {.length = 3});
  const Spinor in(lattice, {.slices = 2});
  const Spinor out(lattice, in.format());
  const Twist doublet{.doublet = true};
  const auto refuses = [](const char* words, const std::function<void()>& call) {
    expect_error(ErrorCode::invalid_argument, words, call);
  };
  refuses("needs a doublet", [&] { wilson_hop(out, gauge, in, {.twist = Twist{.c = 1}}); });
  refuses("even number of slices",
          [&] { wilson_hop(out.component(0), gauge, in.component(0), {.twist = doublet}); });
  refuses("no `x`", [&] { wilson_hop(out, gauge, in, {.x_twist = Twist{}}); });
  refuses("other flavour", [&] { wilson_hop(out, gauge, in, {.x = &out, .x_twist = doublet}); });
  refuses("only the Wilson term", [&] { fifth_hop(out, 0, in, {.twist = Twist{}}); });
  const Spinor chi(lattice, {.spins = 1});
  refuses("only the Wilson term",
          [&] { staggered_hop(chi.even(), gauge, long_gauge, chi.odd(), {.twist = Twist{}}); });
}

}  // namespace
}  // namespace seam::lattice::reference
