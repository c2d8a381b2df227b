// Seam against numbers that Chroma and MILC recorded for public gauge fields.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <seam/lattice.hpp>
#include <string>

#include "read_box.hpp"
#include "solver.hpp"
#include "support/world.hpp"

namespace seam::test {
namespace {

using namespace seam::lattice;

class OutsideReferences : public testing::Test {
 protected:
  void SetUp() override {
    const char* const data = std::getenv("SEAM_TEST_DATA");
    if (data == nullptr) GTEST_SKIP() << "SEAM_TEST_DATA is not set";
    folder_ = std::string(data) + "/lattices/";
  }

  [[nodiscard]] gauge::File open(const char* name,
                                 gauge::Content content = gauge::Content::links) const {
    return gauge::File(folder_ + name, content);
  }

  /// Halves one dimension after another, from `first` on.
  static Lattice split(const gauge::File& file, std::size_t first, Dimensions forced = 0) {
    Geometry geometry{.extents = file.header().extents, .grid = {1, 1, 1, 1}, .forced = forced};
    for (int ranks = 1; ranks < world_size(); ranks *= 2) geometry.grid[first++ % 4] *= 2;
    return {MPI_COMM_WORLD, geometry, {.backend = backend()}};
  }

  /// Verifies the checksum.
  static std::vector<double> read(const Lattice& lattice, const gauge::File& file) {
    EXPECT_TRUE(file.header().checksum);
    return example::read_box(MPI_COMM_WORLD, lattice, file);
  }

  [[nodiscard]] Gauge load_gauge(const char* name, std::size_t first_split) const {
    const gauge::File file = open(name);
    const Lattice lattice = split(file, first_split);
    return {lattice, read(lattice, file)};
  }

  /// Solves on Chroma's weak field, and compares each time slice to a relative `tolerance`.
  [[nodiscard]] example::Pion solve(const example::Problem& problem, std::size_t first_split,
                                    Dimensions forced, const std::vector<double>& recorded,
                                    double tolerance) const {
    const gauge::File file = open("weak_field.lime");
    const Lattice lattice = split(file, first_split, forced);
    example::Pion pion = example::solve_pion(MPI_COMM_WORLD, lattice, read(lattice, file), problem);
    double worst = 0;
    for (std::size_t t = 0; t < recorded.size(); ++t) {
      const double error = std::abs(pion.correlator.at(t) / recorded[t] - 1);
      EXPECT_LE(error, tolerance) << "t = " << t;
      worst = std::max(worst, error);
    }
    if (world_rank() == 0) std::printf("Error %.2e in %d iterations.\n", worst, pion.iterations);
    return pion;
  }

 private:
  std::string folder_;
};

TEST_F(OutsideReferences, PlaquettesAndLinkTraces) {
  const Gauge chroma = load_gauge("weak_field.lime", 3);
  EXPECT_NEAR(chroma.plaquette().mean, 0.9948041322667, 1e-13);
  EXPECT_NEAR(chroma.link_trace(), 0.379449348715193, 1e-14);

  const Gauge nersc = load_gauge("nersc.l8t4b3360", 0);
  EXPECT_NEAR(nersc.plaquette().mean, 0.5038664469, 1e-10);
  EXPECT_NEAR(nersc.link_trace(), 0.005406083858, 1e-12);

  // MILC records traces without the 1/3.
  for (const Gauge& milc :
       {load_gauge("lat.sample.l4444", 1), load_gauge("lat.sample.l4444.ildg", 2)}) {
    const Plaquette plaquette = milc.plaquette();
    EXPECT_NEAR(3 * plaquette.spatial, 1.7946751561, 1e-10);
    EXPECT_NEAR(3 * plaquette.temporal, 1.7744257976, 1e-10);
    EXPECT_NEAR(milc.link_trace(), 0.6467587374, 1e-10);
  }
}

// How far a format may move a number of size 1. The files' links are in SU(3) to `unitarity`.
double error_of(const GaugeFormat& format, double unitarity) {
  const double rounding = format.precision == Precision::float64   ? 1e-15
                          : format.precision == Precision::float32 ? 1.2e-7
                                                                   : 3e-5;
  return rounding + (format.numbers == 18 ? 0 : unitarity);
}

std::vector<GaugeFormat> compact_formats(GaugeFormat format = {}) {
  std::vector<GaugeFormat> all;
  for (const Precision precision : {Precision::float64, Precision::float32, Precision::fixed16}) {
    for (const int numbers : {18, 12, 8}) {
      format.precision = precision;
      format.numbers = numbers;
      if (precision != Precision::float64 || numbers != 18) all.push_back(format);
    }
  }
  return all;
}

TEST_F(OutsideReferences, PlaquettesInEveryFormat) {
  const gauge::File chroma = open("weak_field.lime");
  const gauge::File milc = open("lat.sample.l4444");
  const Lattice chroma_lattice = split(chroma, 3);
  const Lattice milc_lattice = split(milc, 0);
  for (const GaugeFormat& format : compact_formats()) {
    const Gauge weak(chroma_lattice, read(chroma_lattice, chroma), format);
    EXPECT_NEAR(weak.plaquette().mean, 0.9948041322667, 1e-13 + error_of(format, 0));
    EXPECT_NEAR(weak.link_trace(), 0.379449348715193, 1e-14 + error_of(format, 0));

    const Gauge sample(milc_lattice, read(milc_lattice, milc), format);
    EXPECT_NEAR(sample.plaquette().spatial, 1.7946751561 / 3, error_of(format, 1e-7));
    EXPECT_NEAR(sample.plaquette().temporal, 1.7744257976 / 3, error_of(format, 1e-7));
    EXPECT_NEAR(sample.link_trace(), 0.6467587374, error_of(format, 1e-7));
  }
}

// Chroma's bb-deriv.out.xml, in double precision.
TEST_F(OutsideReferences, WilsonPionWithOpenTime) {
  for (const int numbers : {18, 12, 8}) {
    if (numbers != 18 && world_size() > 1) break;
    const example::Pion pion =
        solve({.diagonal = 0.5 / 0.11,
               .links = {.boundary_phase = {1.0, 1.0, 1.0, 0.0}, .numbers = numbers},
               .source_time = 6},
              0, 0,
              {0.000171809638534064, 0.000420969105594192, 0.00103332200151086, 0.0025387939070557,
               0.00626143806225583, 0.01651517863739, 0.195116545587354, 0.0165409060130105},
              1e-10);
    EXPECT_NEAR(pion.source_norm2, 6.64483824014293, 1e-12);
    EXPECT_NEAR(pion.iterations, 553.0 / 12, 2);  // Chroma's count is for 12 separate solves.
    EXPECT_LT(pion.residual, 1e-11);
  }
}

// Chroma's prec_wilson.out.xml, in single precision.
example::Problem anisotropic_problem(double tolerance) {
  constexpr double f = 0.95 / 2.464;
  return {.diagonal = 1 + 3 * f + (0.5 / 0.135 - 4),
          .links = {.boundary_phase = {1.0, 1.0, 1.0, -1.0}, .anisotropy = 1 / f},
          .tolerance = tolerance};
}

const std::vector<double> anisotropic_pion{
    0.749881669999327,  0.127559084732057,  0.0488181675046557, 0.0261707085282163,
    0.0205313421547321, 0.0261869827813914, 0.0488589470882021, 0.127618665495695};

TEST_F(OutsideReferences, AnisotropicWilsonPion) {
  const example::Pion pion =
      solve(anisotropic_problem(1e-9), 3, all_dimensions, anisotropic_pion, 1e-6);
  EXPECT_LT(pion.residual, 1e-7);
}

TEST_F(OutsideReferences, AnisotropicWilsonPionInLowPrecision) {
  if (world_size() > 1) GTEST_SKIP() << "one rank is enough";
  for (const GaugeFormat& format : compact_formats(anisotropic_problem(0).links)) {
    if (format.precision == Precision::float64) continue;
    example::Problem problem = anisotropic_problem(error_of(format, 0));
    problem.links = format;
    // The solver magnifies the operator's error.
    const double tolerance = 30 * error_of(format, 0);
    EXPECT_LT(solve(problem, 3, 0b1001, anisotropic_pion, tolerance).residual, 3 * tolerance);
  }
}

// Chroma's prec_dwf.out.xml, in single precision.
example::Problem wall_problem(double tolerance) {
  constexpr double f = 1.2 / 2.464;
  return {.diagonal = 2 + 3 * f - 1.2,
          .links = {.boundary_phase = {1.0, 1.0, 1.0, -1.0}, .anisotropy = 1 / f},
          .ls = 4,
          .wall_mass = 0.4,
          .tolerance = tolerance};
}

const std::vector<double> wall_pion{0.046334869623285,   0.0639293924323685, 0.0177903308441096,
                                    0.00806536155861327, 0.0059721249985301, 0.0080644891177445,
                                    0.0177967872036496,  0.0639287163416963};

TEST_F(OutsideReferences, DomainWallPion) {
  EXPECT_LT(solve(wall_problem(1e-8), 2, 0, wall_pion, 1e-6).residual, 1e-6);
}

// The Wilson pion has every format. This one has a kernel of its own for several slices.
TEST_F(OutsideReferences, DomainWallPionInLowPrecision) {
  if (world_size() > 1) GTEST_SKIP() << "one rank is enough";
  example::Problem problem = wall_problem(3e-5);
  problem.links.precision = Precision::fixed16;
  problem.links.numbers = 12;
  EXPECT_LT(solve(problem, 2, 0, wall_pion, 1e-3).residual, 3e-3);
}

// MILC's sample solution x of (2m + D) x = b, with m = 0.1. The links hold their phases already.
TEST_F(OutsideReferences, AsqtadSolution) {
  const gauge::File fat_file = open("fat.l8");
  const Lattice lattice = split(fat_file, 3, 0b0100);
  const auto fat = read(lattice, fat_file);
  const auto naik = read(lattice, open("long.l8"));
  const auto b = read(lattice, open("ksvector.src.sample.l8", gauge::Content::colour_vector));
  const auto x = read(lattice, open("ksvector.ans.Minv.sample.l8", gauge::Content::colour_vector));

  for (const auto& [precision, tolerance] : {std::pair{Precision::float64, 2e-7},
                                             {Precision::float32, 1e-6},
                                             {Precision::fixed16, 2e-4}}) {
    const Spinor in(lattice, {.spins = 1, .precision = precision}), out(lattice, in.format());
    in.load(x);
    staggered_hop(out, Gauge(lattice, fat, {precision}), Gauge(lattice, naik, {precision, 3}), in);
    std::vector<double> hopped(x.size());
    out.store(hopped);

    double norms[2] = {};
    for (std::size_t k = 0; k < x.size(); ++k) {
      norms[0] += std::pow(0.2 * x[k] + hopped[k] - b[k], 2);
      norms[1] += b[k] * b[k];
    }
    MPI_Allreduce(MPI_IN_PLACE, norms, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    const double error = std::sqrt(norms[0] / norms[1]);
    EXPECT_LE(error, tolerance);
    if (world_rank() == 0) std::printf("Error %.2e.\n", error);
  }

  try {
    const Gauge compressed(lattice, fat, {.numbers = 12});
    ADD_FAILURE() << "fat links were taken for unitary";
  } catch (const Error& error) {
    EXPECT_NE(std::string(error.what()).find("(0, 0, 0, 0) is not unitary"), std::string::npos);
  }
}

}  // namespace
}  // namespace seam::test
