// The binary formats of Nek5000 and Neko.
#include <cmath>
#include <numbers>
#include <random>

#include "mesh/checks.hpp"
#include "mesh/writers.hpp"

namespace seam::test {
namespace {

TEST(Re2, ReadsEveryVersionInBothByteOrders) {
  int k = 0;
  for (const Grid& grid : awkward_grids()) {
    for (int version = 1; version <= 4; ++version, ++k) {
      const Re2Style style{
          .version = version, .big_endian = k % 3 == 0, .sections = 1 + k % 5, .curves = k % 7};
      EXPECT_TRUE(reads_as(re2_file(grid, style), grid)) << "case " << k;
    }
  }
}

TEST(Re2, TakesAnyStatedNumberOfSections) {
  const Grid grid({2, 2, 2});
  EXPECT_TRUE(reads_as(re2_file(grid, {.version = 4, .sections = 0}), grid));
  const Grid periodic({2, 2, 2}, {true});
  EXPECT_TRUE(reads_as(
      replaced(re2_file(periodic, {.version = 4, .sections = 2}), "   2 this", "  -2 this"),
      periodic));
}

TEST(Re2, TakesPeriodicityFromTheSecondSectionIfThereIsASolid) {
  const Grid grid({3, 3, 3}, {true, true, false}, 2);
  const mesh::Mesh mesh = mesh::parse(re2_file(grid, {.sections = 2, .solid_elements = 9}));
  EXPECT_TRUE(numbers_like(mesh, grid));
  EXPECT_EQ(mesh.notes,
            std::vector<std::string>{"the 18 fluid and 9 solid elements are numbered as one mesh"});
}

TEST(Re2, JoinsAnElementToItselfForALowerCaseP) {
  const Grid grid({3, 2, 1}, {true, false, true}, 4);
  EXPECT_TRUE(reads_as(re2_file(grid, {.lower_case_periodic = true}), grid));
}

TEST(Re2, MergesRoundedCornersWhereSizesVaryAMillionfold) {
  Grid grid({7, 7, 7}, {true, false, false}, 8);
  grid.place = [](GridNode n) {
    return Point{std::pow(10, n[0] - 7), std::pow(10, n[1] - 7), std::pow(10, n[2] - 7)};
  };
  std::mt19937 random(1);
  const auto round_off = [&](Point p, GridNode) {
    for (double& x : p) x *= 1 + std::uniform_real_distribution(-2e-6, 2e-6)(random);
    return p;
  };
  for (const int version : {1, 2}) {
    EXPECT_TRUE(reads_as(re2_file(grid, {.version = version, .disturb = round_off}), grid));
  }
}

TEST(Re2, KeepsThinSlantedLayersApart) {
  Grid grid({2, 4, 2}, {true, false, true}, 9);
  grid.place = [](GridNode n) { return Point{n[0] - 1e-7 * n[1], n[0] + 1e-7 * n[1], 1.0 * n[2]}; };
  EXPECT_TRUE(reads_as(re2_file(grid), grid));
}

TEST(Re2, JoinsTheEndsOfASector) {
  for (const double turns : {0.05, 0.25, 0.5, 0.75, 1.0}) {
    for (const int layers : {0, 2}) {
      Grid grid({2, 6, layers}, {false, true, layers > 0}, 7);
      grid.place = [turns](GridNode n) {
        const double angle = 2 * std::numbers::pi * turns * n[1] / 6;
        return Point{(1 + n[0]) * std::cos(angle), (1 + n[0]) * std::sin(angle), 1.0 * n[2]};
      };
      EXPECT_TRUE(reads_as(re2_file(grid), grid)) << turns << " turns";
      EXPECT_TRUE(reads_as(nmsh_file(grid), grid)) << turns << " turns";
    }
  }
}

TEST(Re2, RefusesPeriodicFacesOfDifferentShapes) {
  Grid grid({3, 2, 2}, {true});
  grid.place = [](GridNode n) { return Point{1.0 * n[0], n[1] * (1.0 + n[0]), 1.0 * n[2]}; };
  EXPECT_TRUE(is_refused(re2_file(grid), "no translation or rotation"));
}

TEST(Connectivity, ReadsCo2AndMa2) {
  for (const Grid& grid : {Grid({3, 4, 3}, {true, true, true}, 1), Grid({3, 1, 0}, {true}, 2)}) {
    for (const bool big_endian : {false, true}) {
      EXPECT_TRUE(reads_as(co2_file(grid, big_endian), grid));
      EXPECT_TRUE(reads_as(co2_file(grid, big_endian, 2), grid));
      EXPECT_TRUE(reads_as(ma2_file(grid, big_endian), grid));
    }
    EXPECT_EQ(mesh::parse(co2_file(grid)).format, "Nek5000 .co2");
    EXPECT_EQ(mesh::parse(ma2_file(grid)).format, "Nek5000 .ma2");
  }
}

TEST(Connectivity, SaysWhatItCannotExpress) {
  EXPECT_TRUE(is_refused(co2_file(Grid({3, 3, 2}, {false, false, true}, 1)), "two elements thick"));
  EXPECT_TRUE(is_refused(ma2_file(Grid({2, 1, 0}, {true})), "two elements thick"));
  EXPECT_TRUE(is_refused(ma2_file(Grid({3, 3, 1}, {false, false, true})), "one element thick"));
}

TEST(Nmsh, ReadsThinPeriodicMeshesDespiteGarbageAndSurplus) {
  int k = 0;
  for (const Grid& grid : awkward_grids()) {
    ++k;
    const NmshStyle style{.big_endian = k % 3 == 0, .curves = k % 2, .surplus_bytes = 37 * (k % 5)};
    EXPECT_TRUE(reads_as(nmsh_file(grid, style), grid)) << "case " << k;
  }
}

TEST(Nmsh, FallsBackOnGeometryIfZoneIdsDisagree) {
  const Grid grid({2, 1, 1}, {true}, 3);
  const std::size_t first_zone_id = 8 + 2 * 228 + 4 + 16;
  EXPECT_TRUE(reads_as(nmsh_file(grid).replace(first_zone_id, 4, "junk"), grid));
}

TEST(Nmsh, ReadsEarlyLayouts) {
  const Grid grid({3, 2, 1}, {true, true, true}, 3);
  EXPECT_TRUE(reads_as(nmsh_file(grid, {.curve_count = false}), grid));
  EXPECT_TRUE(reads_as(nmsh_file(grid, {.zone_ids = false}), grid));
  EXPECT_TRUE(reads_as(nmsh_file(grid, {.zone_ids = false, .curve_count = false}), grid));

  const mesh::Mesh without_zones = mesh::parse(nmsh_file(grid, {.zones = false}));
  EXPECT_TRUE(numbers_like(without_zones, Grid({3, 2, 1}, {}, 3)));
  EXPECT_EQ(without_zones.notes.size(), 1);
}

}  // namespace
}  // namespace seam::test
