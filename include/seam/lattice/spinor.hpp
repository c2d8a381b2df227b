// Fields of spins x colours complex numbers a site, in the order that view.hpp defines.
#pragma once

#include <seam/export.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <seam/field.hpp>
#include <seam/lattice/geometry.hpp>
#include <seam/lattice/view.hpp>
#include <span>
#include <string>
#include <vector>

namespace seam::lattice {

enum class Parity { even, odd, both };

/// The gamma basis. It matters only with four spins. Projection and operators need `ukqcd`.
enum class Basis { degrand_rossi, ukqcd, chiral };

struct SpinorFormat {
  int spins = 4;  ///< 4 for Wilson, 1 for staggered, or any other number.
  int colours = 3;
  Precision precision = Precision::float64;
  Parity parity = Parity::both;
  /// Four-dimensional fields in a row: a fifth dimension, flavours or right-hand sides.
  int slices = 1;
  /// The field's parity is that of x + y + z + t + slice.
  bool five_d_parity = false;
  Basis basis = Basis::ukqcd;
  int pad = 0;  ///< Sites to add to the stride, which is then rounded up to a multiple of 32.

  friend bool operator==(const SpinorFormat&, const SpinorFormat&) = default;
};

enum class Placement {
  device,
  mapped,  ///< Pinned host memory, which the host and kernels can both reach.
};

/// Where `Spinor::prefetch` moves managed memory.
enum class Location { device, host };

/// An application's array of this rank's sites: [parity][slice][index][spin][colour][re, im].
struct HostOrder {
  Basis basis = Basis::degrand_rossi;
  bool colour_major = false;  ///< [colour][spin] in place of [spin][colour].
  bool odd_first = false;     ///< As in CPS.
  /// Layers on both sides of the box, which `index` counts too. `load` ignores their numbers and
  /// `store` keeps them. TIFR's order has {0, 0, 2, 0}.
  Coordinates padding{};
};

class Spinor;

/// The field's format, box and memory, on one line.
SEAM_API std::string to_string(const Spinor& field);

/// Like a span, a Spinor refers to its numbers: copies and views share them, and `const` does not
/// protect them. All functions are local and ordered on their stream.
class SEAM_API Spinor {
 public:
  /// A field of zeros.
  explicit Spinor(const Lattice& lattice, const SpinorFormat& format = {},
                  Placement placement = Placement::device);
  /// A view of the caller's device memory: `bytes(lattice, format)` of it, aligned to 16 bytes.
  Spinor(const Lattice& lattice, const SpinorFormat& format, void* data, std::size_t bytes);

  /// A field of arbitrary numbers, in device memory that the lattice recycles. Neither making nor
  /// dropping it waits for the device. Both are ordered on `stream`, which must outlive the field:
  /// work on another stream must follow the one and precede the other in that order.
  [[nodiscard]] static Spinor uninitialised(const Lattice& lattice, const SpinorFormat& format = {},
                                            Stream stream = {});

  Spinor(const Spinor&) = default;
  Spinor(Spinor&&) noexcept = default;
  /// These rebind and copy no numbers, so `a.odd() = b.odd()` does not compile: use `assign`.
  Spinor& operator=(const Spinor&) & = default;
  Spinor& operator=(Spinor&&) & noexcept = default;
  ~Spinor() = default;

  [[nodiscard]] static std::size_t bytes(const Lattice& lattice, const SpinorFormat& format);

  [[nodiscard]] const Lattice& lattice() const noexcept { return lattice_; }
  [[nodiscard]] const SpinorFormat& format() const noexcept { return format_; }
  /// For kernels.
  [[nodiscard]] const SpinorView& view() const noexcept { return view_; }

  [[nodiscard]] Spinor even() const;
  [[nodiscard]] Spinor odd() const;
  /// A view of `count` slices, from `first` on.
  [[nodiscard]] Spinor component(int first, int count = 1) const;

  /// Copies a field of the same shape, converting its precision and basis to this one's.
  void assign(const Spinor& from, Stream stream = {}) const;
  /// From or to an array of float, double or their complex types, in host or device memory. With
  /// ordinary host memory the work is done on return. Pinned memory counts as device memory. The
  /// array's length, if known, must be exactly the field's.
  void load(const ConstField& from, const HostOrder& order = {}, Stream stream = {}) const;
  void store(const Field& to, const HostOrder& order = {}, Stream stream = {}) const;

  void set_zero(Stream stream = {}) const;
  /// One at a global site, in the field's own basis, and zero elsewhere.
  void set_point(const Coordinates& site, int spin, int colour, int slice = 0,
                 Stream stream = {}) const;
  /// `value` at one spin and colour of every site and slice, and zero elsewhere.
  void set_constant(int spin, int colour, double value = 1, Stream stream = {}) const;
  /// The same on one corner of every 2^4 hypercube: the sites whose odd coordinates are `corner`.
  void set_corner(Dimensions corner, int spin, int colour, double value = 1,
                  Stream stream = {}) const;
  /// offset + sin(pi half_waves x_mu / L_mu) at every spin and colour, over the whole lattice.
  void set_sinusoid(int mu, int half_waves, double offset = 0, Stream stream = {}) const;
  /// Uniform in [-1, 1). The numbers do not depend on the grid of ranks or the back end.
  void set_random(std::uint64_t seed, Stream stream = {}) const;

  /// The field's exact bytes, for `restore` on a field of the same format. Both wait for `stream`.
  [[nodiscard]] std::vector<std::byte> snapshot(Stream stream = {}) const;
  void restore(std::span<const std::byte> snapshot, Stream stream = {}) const;

  /// The same bytes, to or from the caller's buffer of exactly `bytes(lattice(), format())`. With
  /// ordinary host memory the work is done on return. Pinned memory counts as device memory.
  void copy_to(std::span<std::byte> buffer, Stream stream = {}) const;
  void copy_from(std::span<const std::byte> buffer, Stream stream = {}) const;

  /// Starts moving a view of managed memory to where it is needed next. Other fields stay put.
  void prefetch(Location to = Location::device, Stream stream = {}) const;

  /// One of this rank's sites as text, a line for each spin. Waits for `stream`.
  [[nodiscard]] std::string print(const Site& site, int slice = 0, Stream stream = {}) const;

 private:
  enum class Storage { device, mapped, pooled, borrowed };

  Spinor(Storage memory, Lattice lattice, const SpinorFormat& format);
  friend std::string to_string(const Spinor& field);

  Lattice lattice_;
  SpinorFormat format_;
  SpinorView view_;
  std::shared_ptr<void> storage_;
  Storage memory_;
};

/// Local. Frees the memory that dropped `Spinor::uninitialised` fields have left for later ones,
/// and so waits for the device.
SEAM_API void trim_pool(const Lattice& lattice);

}  // namespace seam::lattice
