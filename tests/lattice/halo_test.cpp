#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "backend/host_device.hpp"
#include "lattice/reference.hpp"
#include "lattice/state.hpp"
#include "support/deferred_device.hpp"
#include "support/world.hpp"

namespace seam::lattice::reference {
namespace {

// What a ghost site should hold.
Values ghost_site(const Function& field, const Halo& halo, Coordinates site, int slice, int mu,
                  Side side) {
  Values psi = field(site, slice);
  if (halo.twist) {
    const Twist& twist = *halo.twist;
    const double flavour = twist.doublet && slice % 2 == 1 ? -1 : 1;
    const Complex b = i * flavour * (halo.dagger ? -twist.b : twist.b);
    psi = twist.a * (psi + b * (gamma(4) * psi) + twist.c * field(site, slice ^ 1));
  }
  if (!halo.project) return psi;
  const double s = (side == Side::forward) != halo.dagger ? -1 : 1;
  psi = psi + s * (gamma(mu) * psi);
  const auto first = psi.begin() + (mu == 3 && s < 0 ? 6 : 0);
  return {first, first + 6};
}

Values ghost_zone(const Spinor& spinor, const Function& field, const Halo& halo, int mu,
                  Side side) {
  const SpinorFormat& format = spinor.format();
  const int* extent = spinor.lattice().box().extents;
  const int face = 2 * spinor.lattice().box().half_volume() / extent[mu];
  Values zone;
  for (int half = 0; half < 2; ++half) {
    if (format.parity == (half == 0 ? Parity::odd : Parity::even)) continue;
    for (int slice = 0; slice < format.slices; ++slice) {
      for (int position = 0; position < halo.depth * face; ++position) {
        Coordinates site = spinor.lattice().origin();
        int rest = position;
        for (int nu = 0; nu < 4; ++nu) {
          if (nu == mu) continue;
          site = moved(site, nu, rest % extent[nu]);
          rest /= extent[nu];
        }
        site = moved(site, mu, rest + (side == Side::forward ? extent[mu] : -halo.depth));
        if ((parity_of(site) + (format.five_d_parity ? slice : 0)) % 2 != half) continue;
        const Values values = ghost_site(field, halo, site, slice, mu, side);
        zone.insert(zone.end(), values.begin(), values.end());
      }
    }
  }
  return zone;
}

// Checks all zones, and returns their numbers.
Values expect_zones(const PendingHalo& pending, const Spinor& spinor, const Function& field,
                    const Halo& halo, double bound) {
  const Dimensions dimensions = spinor.lattice().box().partitioned & halo.dimensions;
  EXPECT_EQ(pending.ghosts().dimensions, dimensions);
  Values all;
  for (int mu = 0; mu < 4; ++mu) {
    if ((dimensions >> mu & 1) == 0) continue;
    for (const Side side : {Side::backward, Side::forward}) {
      const Values expected = ghost_zone(spinor, field, halo, mu, side);
      Values actual(expected.size(), std::nan(""));
      pending.store(mu, side, actual);
      EXPECT_LE(distance(actual, expected), bound)
          << "dimension " << mu << ", side " << static_cast<int>(side);
      all.insert(all.end(), actual.begin(), actual.end());
    }
  }
  return all;
}

Values expect_halo(const Lattice& lattice, const SpinorFormat& format, const Halo& halo) {
  const Function field = noise(lattice.geometry().extents, format.spins * format.colours, 3);
  const Spinor spinor = make_spinor(lattice, format, field);
  const Precision worst = std::max(format.precision, halo.wire.value_or(format.precision));
  const double bound = tolerance(worst) * (halo.twist ? 8 : halo.project ? 4 : 2);
  return expect_zones(exchange(spinor, halo), spinor, field, halo, bound);
}

constexpr Twist one_flavour{.a = 0.75, .b = -0.3};
constexpr Twist two_flavours{.a = 0.9, .b = 0.2, .c = -0.45, .doublet = true};

// One lattice serves them all, so a shape that outlived its call would spoil the next.
void expect_every_payload(const Lattice& lattice) {
  using enum Precision;
  const std::pair<SpinorFormat, Halo> cases[] = {
      {{.spins = 1}, {.depth = 1}},
      {{.spins = 1}, {.depth = 3}},
      {{.spins = 1}, {.depth = 1}},
      {{.spins = 1, .precision = fixed8, .parity = Parity::odd}, {.depth = 2}},
      {{.spins = 1, .precision = fixed16}, {.depth = 3}},
      {{.spins = 1, .precision = float32}, {.depth = 3, .wire = fixed16}},
      {{.spins = 2, .colours = 24, .precision = float32, .parity = Parity::even}, {}},
      {{.spins = 2, .colours = 24, .parity = Parity::odd}, {.wire = fixed16}},
      {{.spins = 2, .colours = 5, .precision = fixed16, .pad = 5}, {.wire = float64}},
      {{.parity = Parity::even}, {.project = true, .wire = fixed8}},
      {{.parity = Parity::even}, {.project = true}},
      {{.precision = fixed16, .parity = Parity::even}, {.dimensions = 0b1001}},
      {{.precision = fixed16}, {.project = true, .dagger = true}},
      {{.precision = float32, .parity = Parity::odd, .slices = 3, .five_d_parity = true},
       {.depth = 2, .project = true}},
      {{.parity = Parity::odd}, {.project = true, .dagger = true, .twist = one_flavour}},
      {{.precision = float32}, {.twist = one_flavour}},
      {{.parity = Parity::even, .slices = 4}, {.project = true, .twist = two_flavours}},
      {{.precision = fixed16, .parity = Parity::odd, .slices = 2},
       {.project = true, .dagger = true, .twist = two_flavours}},
      {{}, {.dimensions = 0}},
  };
  for (const auto& pair : cases) {
    SCOPED_TRACE(&pair - cases);
    expect_halo(lattice, pair.first, pair.second);
  }
}

TEST(Halos, EveryPayloadOneAfterAnother) {
  expect_every_payload(
      TestLattice(MPI_COMM_WORLD, spread({4, 6, 4, 4}, all_dimensions), options()));
}

TEST(Halos, EveryPayloadWithTheFlagsInThePack) {
  if (test::world_size() > 2) GTEST_SKIP() << "two ranks are enough";
  expect_every_payload(
      gpu_like_lattice(stacked({4, 6, 4, 4}, 3, 0b1101), "same_node=write,schedule=pipelined"));
}

TEST(Halos, CopiesOfTheTFacesHaveThePackKernelsBits) {
  using enum Precision;
  struct Case {
    SpinorFormat format;
    Halo halo;
    bool copies;
  };
  const Case cases[] = {
      {{.pad = 40}, {}, true},
      {{.spins = 1, .precision = float32, .parity = Parity::odd}, {.depth = 3}, true},
      {{.precision = fixed16, .slices = 3, .five_d_parity = true}, {.dimensions = 0b1000}, true},
      {{.spins = 1, .precision = fixed8}, {.depth = 2}, true},
      {{.pad = 40}, {.twist = one_flavour}, false},
      {{}, {.project = true}, false},
      {{}, {.wire = float32}, false},
      {{}, {.dimensions = 0b0001}, false}};
  for (const char* transport : {"same_node=off", "same_node=write"}) {
    const TestLattice lattice(MPI_COMM_WORLD, stacked({4, 2, 2, 4}, 3, 0b1001), options(transport));
    detail::qcd::LatticeState& state = detail::qcd::state_of(lattice);
    for (const Case& next : cases) {
      SCOPED_TRACE(&next - cases);
      // First, so that the zones do not hold the right numbers already.
      state.copies_t = true;
      const Values copied = expect_halo(lattice, next.format, next.halo);
      EXPECT_EQ(state.copied_t, next.copies);
      state.copies_t = false;
      EXPECT_EQ(distance(copied, expect_halo(lattice, next.format, next.halo)), 0);
    }
  }
}

TEST(Halos, PackingAndSendingApart) {
  for (const char* transport : {"same_node=off", "send=mapped,receive=mapped,schedule=pipelined",
                                "same_node=write,schedule=pipelined"}) {
    SCOPED_TRACE(transport);
    const Lattice lattice = gpu_like_lattice(stacked({2, 2, 2, 2}, 3, 0b1001), transport);
    for (int round = 0; round < 4; ++round) {
      const Function field = noise(lattice.geometry().extents, 12, round);
      const Spinor spinor = make_spinor(lattice, {}, field);
      const std::uint64_t before = lattice.counters().messages;
      PendingHalo pending = pack(spinor);
      spinor.set_zero();  // The faces have been taken.
      expect_error(ErrorCode::invalid_state, "send", [&] { pending.test(3, Side::forward); });
      if (round == 0) {
        pending.send();
        pending.send();
        while (!pending.test(3, Side::forward)) std::this_thread::yield();
      }
      if (round == 1) pending.wait(0, Side::backward);
      if (round != 2) {
        pending.wait();
        expect_zones(pending, spinor, field, {}, 0);
      }
      pending.release();
      EXPECT_EQ(lattice.counters().messages,
                before + static_cast<std::uint64_t>(lattice.describe().messages));
    }
  }
}

// Each rank's interior lasts until its zones are in, so they cannot have left after the interiors.
TEST(Halos, PackedFacesTravelDuringWorkThatWasQueuedBeforeTheSend) {
  if (test::backend() != Backend::host) GTEST_SKIP() << "needs the deferred device";
  for (const char* transport : {"send=staged,receive=staged", "send=mapped,receive=mapped",
                                "same_node=write", "same_node=copy"}) {
    SCOPED_TRACE(transport);
    const Lattice lattice = gpu_like_lattice(stacked({2, 2, 2, 2}, 3, 0b1000), transport);
    detail::Device& device = detail::qcd::state_of(lattice).device();
    const Function field = noise(lattice.geometry().extents, 12, 1);
    const Spinor spinor = make_spinor(lattice, {}, field);
    PendingHalo pending = pack(spinor);

    std::atomic<bool> arrived = false;
    bool gave_up = false;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
    test::retry_on_stream(device, {}, [&] {
      gave_up = std::chrono::steady_clock::now() > deadline;
      return arrived || gave_up;
    });
    pending.send();
    while (!pending.test(3, Side::forward) || !pending.test(3, Side::backward))
      std::this_thread::yield();
    arrived = true;
    pending.wait();
    device.synchronize({});
    EXPECT_FALSE(gave_up);
    expect_zones(pending, spinor, field, {}, 0);
  }
}

TEST(Halos, AnAllZeroSiteTravelsAsZeros) {
  const TestLattice lattice(MPI_COMM_WORLD, spread({2, 2, 2, 2}, all_dimensions), options());
  const Spinor zeros(lattice);
  const Function nothing = [](Coordinates, int) { return Values(12); };
  for (const bool project : {false, true}) {
    const Halo halo{.project = project, .wire = Precision::fixed16};
    expect_zones(exchange(zeros, halo), zeros, nothing, halo, 0);
  }
}

TEST(Halos, TwistedFacesHaveEqualBitsOnEveryTransport) {
  Values first[2];
  for (const std::string& transport : transports()) {
    SCOPED_TRACE(transport);
    const TestLattice lattice(MPI_COMM_WORLD, stacked({2, 4, 2, 4}, 3, 0b1001), options(transport));
    for (const bool dagger : {false, true}) {
      const Values zones = expect_halo(lattice, {.precision = Precision::float32, .slices = 2},
                                       {.project = true, .dagger = dagger, .twist = two_flavours});
      if (first[dagger].empty()) first[dagger] = zones;
      EXPECT_EQ(distance(zones, first[dagger]), 0);
    }
  }
}

TEST(Halos, SeveralInFlightAndFaceByFace) {
  for (const char* transport : {"same_node=off", "same_node=write"}) {
    const TestLattice lattice(MPI_COMM_WORLD, spread({2, 4, 2, 4}, 0b1011), options(transport));
    const Halo halos[] = {{}, {.depth = 2, .project = true}, {}};
    std::vector<Function> fields;
    std::vector<Spinor> spinors;
    std::vector<PendingHalo> pending;
    for (int seed = 0; seed < 3; ++seed) {
      fields.push_back(noise(lattice.geometry().extents, 12, seed));
      spinors.push_back(make_spinor(lattice, {}, fields.back()));
    }
    prepare(spinors[0], halos[0], 3);
    for (std::size_t k = 0; k < 3; ++k) {
      pending.push_back(start(spinors[k], halos[k]));
      spinors[k].set_zero();  // The faces have been taken.
    }
    for (const std::size_t k : {2U, 0U, 1U}) {
      for (int face = 7; face >= 0; --face) {
        const Side side = face % 2 == 0 ? Side::backward : Side::forward;
        while (!pending[k].test(face / 2, side)) std::this_thread::yield();
        pending[k].wait(face / 2, side);
      }
      expect_zones(pending[k], spinors[k], fields[k], halos[k], 0);
      pending[k].release();
    }
    EXPECT_EQ(lattice.counters().calls, 3U);
  }
}

TEST(Halos, ASlowRankNeverSeesALaterExchange) {
  for (const char* transport : {"same_node=write", "same_node=copy,ranks_per_node=2"}) {
    const TestLattice lattice(MPI_COMM_WORLD, stacked({2, 2, 2, 4}, 3, 0b1000), options(transport));
    const Spinor spinor(lattice, {.spins = 1, .precision = Precision::fixed16});
    for (int round = 0; round < 24; ++round) {
      const Function field = noise(lattice.geometry().extents, 3, round);
      spinor.load(sample(field, lattice, spinor.format()));
      const Halo halo{.depth = round / 8 == 1 ? 3 : 1};  // Small, large, small.
      const PendingHalo pending = exchange(spinor, halo);
      if (test::world_rank() == round % test::world_size()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
      expect_zones(pending, spinor, field, halo, tolerance(Precision::fixed16));
    }
  }
}

struct CapturingHost : detail::HostDevice {
  CapturingHost() : HostDevice(1) {}
  [[nodiscard]] bool is_capturing(Stream /*stream*/) const override { return capturing; }

  bool capturing = false;
};

TEST(Halos, ACaptureCannotBeginHalfway) {
  if (test::backend() != Backend::host) GTEST_SKIP() << "the host stands in for a GPU";
  const TestLattice lattice(MPI_COMM_WORLD, stacked({2, 2, 2, 2}, 3, 0b1000), options());
  const auto device = std::make_shared<CapturingHost>();
  detail::qcd::state_of(lattice).context.device = device;
  const Spinor field(lattice);
  const auto refuses = [](const std::function<void()>& step) {
    expect_error(ErrorCode::invalid_state, "a graph must capture", step);
  };

  PendingHalo pending = start(field);
  device->capturing = true;
  refuses([&] { pending.wait(); });
  refuses([&] { pending.wait(3, Side::forward); });
  refuses([&] { pending.release(); });
  device->capturing = false;
  pending.wait();
  pending.release();
  expect_halo(lattice, {}, {});

  pending = exchange(field);
  device->capturing = true;
  pending = {};
  device->capturing = false;
  refuses([&] { exchange(field).release(); });  // The lattice has kept the error.
}

TEST(Halos, BadArgumentsLeaveTheLatticeUsable) {
  const TestLattice lattice(MPI_COMM_WORLD, stacked({4, 4, 4, 2}, 3, 0b1000), options("check=on"));
  const Spinor field(lattice);
  const auto refuses = [](ErrorCode code, const char* words, const Spinor& spinor,
                          const Halo& halo) {
    expect_error(code, words, [&] { exchange(spinor, halo).release(); });
  };
  const bool last = test::world_rank() == test::world_size() - 1;
  constexpr ErrorCode invalid = ErrorCode::invalid_argument;
  refuses(invalid, "local extent 2 in t", field, {.depth = 3});
  refuses(invalid, "depth is 4", field, {.depth = last ? 4 : 1});
  refuses(invalid, "4 spins", Spinor(lattice, {.spins = 1}), {.project = true});
  refuses(invalid, "UKQCD", Spinor(lattice, {.basis = Basis::degrand_rossi}), {.project = true});
  refuses(invalid, "even number of slices", field, {.twist = two_flavours});
  refuses(invalid, "needs a doublet", field, {.twist = Twist{.c = 1}});
  if (test::world_size() > 1) {
    refuses(ErrorCode::mismatch, "halo", field, {.depth = last ? 2 : 1});
    refuses(ErrorCode::mismatch, "halo", field, {.dimensions = last ? 0 : all_dimensions});
    expect_error(ErrorCode::mismatch, "in flight", [&] { prepare(field, {}, last ? 2 : 1); });
  }

  PendingHalo pending = start(field);
  Values zone(64 * 12);
  expect_error(ErrorCode::invalid_state, "wait", [&] { pending.store(3, Side::forward, zone); });
  expect_error(invalid, "no ghost zones in x", [&] { pending.store(0, Side::forward, zone); });
  expect_error(invalid, "dimension 4", [&] { pending.wait(4, Side::forward); });
  pending = {};  // Releases it unread.
  expect_error(ErrorCode::invalid_state, "released", [&] { pending.wait(); });
  expect_halo(lattice, {}, {.depth = 2});
}

}  // namespace
}  // namespace seam::lattice::reference
