// Sources, bases, padded arrays and flat buffers.
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "lattice/reference.hpp"
#include "lattice/state.hpp"
#include "support/deferred_device.hpp"

namespace seam::lattice::reference {
namespace {

class SpinorValues : public testing::Test {
 protected:
  double error(const Spinor& field, const Function& expected) {
    return distance(values_of(field), sample(expected, lattice, field.format()));
  }

  TestLattice lattice{MPI_COMM_WORLD, spread({4, 2, 6, 2}), options()};
  Coordinates extents = lattice.geometry().extents;
  Function psi = noise(extents, 12, 1);
};

TEST_F(SpinorValues, ConstantCornerAndSinusoid) {
  for (const SpinorFormat& format :
       {SpinorFormat{.parity = Parity::odd, .slices = 2, .five_d_parity = true},
        SpinorFormat{.spins = 1, .precision = Precision::fixed16}}) {
    const Spinor field = Spinor::uninitialised(lattice, format);
    const auto numbers = 3 * static_cast<std::size_t>(format.spins);
    const double bound = 4 * tolerance(format.precision);
    const auto last_is = [&](double value) {
      Values values(numbers);
      values.back() = value;
      return values;
    };
    field.set_random(1);
    field.set_constant(format.spins - 1, 2, -2.5);
    EXPECT_LT(error(field, [&](Coordinates, int) { return last_is(-2.5); }), bound);

    field.set_corner(0b1011, format.spins - 1, 2, 3);
    const Function corner = [&](Coordinates x, int) {
      return last_is(
          Coordinates{x[0] % 2, x[1] % 2, x[2] % 2, x[3] % 2} == Coordinates{1, 1, 0, 1} ? 3 : 0);
    };
    EXPECT_LT(error(field, corner), bound);

    for (std::size_t mu = 0; mu < 4; ++mu) {
      field.set_sinusoid(static_cast<int>(mu), -3, 0.5);
      const Function wave = [&](Coordinates x, int) {
        return Values(numbers, 0.5 - std::sin(3 * std::numbers::pi * x[mu] / extents[mu]));
      };
      EXPECT_LT(error(field, wave), bound);
    }
  }
}

TEST_F(SpinorValues, TheChiralBasisHasItsGammaMatrices) {
  const SpinMatrix chiral[5] = {{{{0, 0, 0, -i}, {0, 0, -i, 0}, {0, i, 0, 0}, {i, 0, 0, 0}}},
                                {{{0, 0, 0, -1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}}},
                                {{{0, 0, -i, 0}, {0, 0, 0, i}, {i, 0, 0, 0}, {0, -i, 0, 0}}},
                                {{{0, 0, -1, 0}, {0, 0, 0, -1}, {-1, 0, 0, 0}, {0, -1, 0, 0}}},
                                {{{-1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}}};
  const double r = std::sqrt(0.5);
  const SpinMatrix to_ukqcd{{{-r, 0, r, 0}, {0, -r, 0, r}, {r, 0, r, 0}, {0, r, 0, r}}};
  const Spinor field(lattice);
  for (int mu = 0; mu < 5; ++mu) {
    const Function turned = [&](Coordinates x, int) { return chiral[mu] * psi(x, 0); };
    field.load(sample(turned, lattice, {}), {.basis = Basis::chiral});
    EXPECT_LT(error(field, [&](Coordinates x, int) { return gamma(mu) * (to_ukqcd * psi(x, 0)); }),
              1e-15);
  }
}

TEST_F(SpinorValues, EveryChangeOfBasisAgreesWithTheWayThroughUkqcd) {
  for (const Basis from : {Basis::degrand_rossi, Basis::chiral}) {
    for (const Basis to : {Basis::degrand_rossi, Basis::chiral}) {
      const Spinor first = make_spinor(lattice, {.basis = from}, psi);
      const Spinor middle(lattice);
      const Spinor last(lattice, {.basis = to});
      middle.assign(first);
      last.assign(first);
      Values stored = values_of(first);
      middle.store(stored, {.basis = to});
      EXPECT_LT(distance(values_of(last), stored), 1e-15);
      first.assign(last);
      EXPECT_EQ(error(first, psi), 0);  // These two differ only in order and sign.
    }
  }
}

TEST_F(SpinorValues, PaddedArrays) {
  const SpinorFormat format{.slices = 2};
  for (const Coordinates& padding : {Coordinates{0, 0, 2, 0}, Coordinates{1, 2, 0, 2}}) {
    // Sites join their half as x runs fastest over the padded box.
    const int* const box = lattice.box().extents;
    Coordinates size{};
    for (std::size_t mu = 0; mu < 4; ++mu) size[mu] = box[mu] + 2 * padding[mu];
    Values halves[2];
    for (int n = 0; n < 2 * size[0] * size[1] * size[2] * size[3]; ++n) {
      Coordinates site{};
      bool inside = true;
      int rest = n;
      for (std::size_t mu = 0; mu < 4; rest /= size[mu++]) {
        const int local = rest % size[mu] - padding[mu];
        inside = inside && local >= 0 && local < box[mu];
        site[mu] = lattice.origin()[mu] + local;
      }
      const Values values = inside ? psi(site, rest) : Values(12, 99);
      Values& half = halves[parity_of(site)];
      half.insert(half.end(), values.begin(), values.end());
    }
    Values padded = halves[1];
    padded.insert(padded.end(), halves[0].begin(), halves[0].end());

    const HostOrder order{.basis = Basis::ukqcd, .odd_first = true, .padding = padding};
    const Spinor field(lattice, format);
    field.load(padded, order);
    EXPECT_EQ(error(field, psi), 0);
    Values back = halves[1];
    std::ranges::replace_if(back, [](Complex value) { return value != 99.0; }, 0);
    field.odd().store(back, order);
    EXPECT_EQ(back, halves[1]);
  }
}

TEST_F(SpinorValues, FlatBuffersHoldTheHalvesInTurn) {
  const Spinor field = make_spinor(lattice, {.slices = 3}, psi);
  const Spinor part = field.component(1);
  const auto stride = static_cast<std::size_t>(part.view().stride);
  Values flat(2 * 12 * stride);
  part.copy_to(std::as_writable_bytes(std::span(flat)));
  const Values plain = values_of(part);
  for (std::size_t k = 0; k < plain.size(); ++k) {
    ASSERT_EQ(flat[(k / (48 * 12) * 12 + k % 12) * stride + k / 12 % 48], plain[k]);
  }

  const detail::Buffer buffer(detail::qcd::state_of(lattice).device(), flat.size() * 16);
  field.component(0).copy_from(std::as_bytes(std::span(flat)));
  field.component(0).copy_to({buffer.data(), buffer.bytes()});
  field.component(2).copy_from({buffer.data(), buffer.bytes()});
  Spinor(lattice, {}, buffer.data(), buffer.bytes()).prefetch(Location::host);  // Not managed.
  EXPECT_EQ(error(field, [&](Coordinates x, int) { return psi(x, 1); }), 0);
}

TEST_F(SpinorValues, RecycledFieldsOnTwoStreams) {
  detail::Device& device = detail::qcd::state_of(lattice).device();
  const detail::OwnedStream streams[2]{detail::OwnedStream(device), detail::OwnedStream(device)};
  const Spinor results(lattice, {.slices = 60});
  for (int slice = 0; slice < 60; ++slice) {
    const Stream stream = streams[slice / 3 % 2];
    const Spinor work = Spinor::uninitialised(lattice, {}, stream);
    work.set_sinusoid(0, 0, slice, stream);
    results.component(slice).assign(work, stream);
  }
  for (const Stream stream : streams) device.synchronize(stream);
  EXPECT_EQ(error(results, [](Coordinates, int slice) { return Values(12, slice); }), 0);
}

TEST_F(SpinorValues, Description) {
  const SpinorFormat format{
      .precision = Precision::fixed16, .slices = 3, .basis = Basis::chiral, .pad = 17};
  EXPECT_EQ(to_string(Spinor::uninitialised(lattice, format).odd().component(0, 2)),
            "spins=4 colours=3 precision=fixed16 parity=odd slices=2 five_d_parity=off "
            "basis=chiral pad=17 box=4x2x6x2 stride=96 bytes=9984 memory=pooled");
}

TEST_F(SpinorValues, BadArgumentsNameTheCause) {
  const Spinor field(lattice);
  Values plain = values_of(field);
  const std::size_t bytes = Spinor::bytes(lattice, {});
  const auto refuses = [](const char* words, const std::function<void()>& call) {
    expect_error(ErrorCode::invalid_argument, words, call);
  };
  refuses("spin is 4", [&] { field.set_constant(4, 0); });
  refuses("not 16", [&] { field.set_corner(16, 0, 0); });
  refuses("dimension is 4", [&] { field.set_sinusoid(4, 1); });
  refuses("no basis 3", [&] { field.load(plain, {.basis = Basis{3}}); });
  refuses("padding in z is -2", [&] { field.load(plain, {.padding = {0, 0, -2, 0}}); });
  refuses("sites have 1920", [&] { field.store(plain, {.padding = {0, 0, 2, 0}}); });
  refuses("buffer has 16 bytes", [&] { field.copy_from(std::vector<std::byte>(16)); });
  refuses("overlaps", [&] { field.copy_to({field.view().data[0], bytes}); });
  refuses("0 slices", [&] { static_cast<void>(Spinor::uninitialised(lattice, {.slices = 0})); });
  expect_error(ErrorCode::limit_exceeded, "padded box",
               [&] { field.load(plain.data(), {.padding = {1 << 30, 0, 0, 0}}); });
}

TEST(FlatBuffers, AGraphCannotCaptureACopyOfPageableMemory) {
  const auto device = test::make_deferred_device();
  const Lattice lattice(MPI_COMM_SELF, {.extents = {2, 2, 2, 2}}, {}, device);
  const Spinor field(lattice);
  std::vector<std::byte> pageable(Spinor::bytes(lattice, {}));
  test::capture_deferred(*device, {}, [&] {
    expect_error(ErrorCode::invalid_state, "pageable", [&] { field.copy_to(pageable); });
    expect_error(ErrorCode::invalid_state, "pageable", [&] { field.copy_from(pageable); });
  });
}

// No private constructor may make `{}` for the placement ambiguous.
static_assert(requires(const Lattice& lattice) { Spinor(lattice, {}, {}); });

}  // namespace
}  // namespace seam::lattice::reference
