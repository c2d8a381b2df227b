// The tests' oracle: fields as functions of global coordinates, and operators on them written with
// whole gamma matrices. It shares no code with the library.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <functional>
#include <seam/lattice.hpp>
#include <string>
#include <vector>

namespace seam::detail::qcd {
enum class Cut;
}  // namespace seam::detail::qcd

namespace seam::lattice::reference {

using Complex = std::complex<double>;
/// A site's numbers, [spin][colour] or [row][column]; or many sites' in a row.
using Values = std::vector<Complex>;
using SpinMatrix = std::array<std::array<Complex, 4>, 4>;

/// The second argument is the slice, or for links the dimension. Coordinates are any integers.
using Function = std::function<Values(Coordinates, int)>;

inline constexpr Complex i{0, 1};

/// UKQCD basis; 4 is gamma_5.
const SpinMatrix& gamma(int mu);
Values operator*(const SpinMatrix& matrix, const Values& psi);
Values operator*(Complex factor, Values values);
Values operator+(Values a, const Values& b);

Coordinates moved(Coordinates site, int mu, int step);
int parity_of(const Coordinates& site);

/// Periodic, different everywhere, and exact in single precision.
Function noise(const Coordinates& extents, int numbers, int seed);

/// The matrix of SU(3) that Gram and Schmidt make from the first two rows of a 3 x 3 one.
Values orthonormalised(Values matrix);
/// Links that are periodic and different everywhere.
Function special_unitary(const Coordinates& extents, int seed);

/// Says whether the hop from a site counts.
using HopFilter = std::function<bool(Coordinates, int mu, int step)>;

Function with_phases(const Function& links, const Coordinates& extents, const GaugeFormat& format);
Function wilson(const Function& links, const Function& psi, bool dagger, const HopFilter& = {});
Function staggered(const Function& fat, const Function& long_links, const Function& chi);
Function fifth(const Function& psi, int slices, double mass, bool dagger);
Function twisted(const Function& psi, const Twist& twist, bool dagger);
Function xpay(const Function& x, double a, const Function& y);
Plaquette plaquette(const Function& links, const Coordinates& extents);

/// A rank's part of a field, in the order [parity][slice][index][number].
Values sample(const Function& field, const Lattice& lattice, const SpinorFormat& format);

Spinor make_spinor(const Lattice& lattice, const SpinorFormat& format, const Function& field);
/// Through MILC order.
Gauge make_gauge(const Lattice& lattice, const Function& links, const GaugeFormat& format = {});

/// In the field's own basis.
Values values_of(const Spinor& field, Stream stream = {});
/// The same as a function, for a field that one rank holds with both parities.
Function function_of(const Spinor& field);

/// The largest difference of two real numbers. NaN if there is one, or the sizes differ.
double distance(const Values& a, const Values& b);

/// A generous bound on the rounding of a number of size 1.
double tolerance(Precision precision);

/// Options for this launch's back end that leave the tuner nothing to choose, unless `text` says.
Options options(const std::string& text = "");

/// A lattice that brings the device that `backend=kokkos` needs.
struct TestLattice : Lattice {
  TestLattice(MPI_Comm comm, const Geometry& geometry, const Options& chosen);
};

/// On the GPU, or on a host that behaves as one: there, too, kernels can pass the messages' flags.
Lattice gpu_like_lattice(const Geometry& geometry, const std::string& text);

/// Leaves the tuner no other cut.
void force(const Lattice& lattice, detail::qcd::Cut cut);

/// Every way that the back end has to move a face, as option text.
std::vector<std::string> transports();

/// This launch's ranks, with a box of `local` each, stacked along `mu`.
Geometry stacked(Coordinates local, int mu, Dimensions forced = 0);

/// The same, doubling t, z, y and x in turn.
Geometry spread(Coordinates local, Dimensions forced = 0);

/// Expects an Error with this code whose message holds `words`.
void expect_error(ErrorCode code, const std::string& words, const std::function<void()>& call);

}  // namespace seam::lattice::reference
