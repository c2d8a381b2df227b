// seam-bench field: making, filling and copying a spinor field.
#include <cmath>
#include <seam/lattice.hpp>

#include "bench/commands.hpp"
#include "lattice/state.hpp"
#include "tools/support/terminal.hpp"
#include "tools/support/timing.hpp"

namespace seam::bench {
namespace {

class FieldBench : public tool::Command {
  void declare(tool::Arguments& arguments) override {
    arguments.shape("--extents", extents_, 2, 1 << 16,
                    "Sites along x, y, z and t; by default 32 each on a GPU, and 8 on the host");
    arguments.library_options();
  }

  bool run(const tool::Session& session) override {
    using namespace lattice;
    if (extents_ == Coordinates{}) extents_.fill(session.backend() == Backend::host ? 8 : 32);
    const Lattice lattice(session.comm.get(), {extents_}, session.options, session.make_device());
    detail::Device& device = detail::qcd::state_of(lattice).device();
    const detail::OwnedStream stream(device);
    const SpinorFormat format{.precision = Precision::float32};
    const Spinor field(lattice, format);
    const Spinor copy(lattice, format);

    tool::Json object{{"device", device.name()}, {"field", to_string(field)}};
    std::string text = detail::concat(to_string(field), "\non ", device.name(), "\n");
    const auto time = [&](const char* name, const std::function<void()>& step) {
      const auto wait = [&] { device.synchronize(stream); };
      step();
      wait();
      const double seconds = tool::median_seconds(session.comm, 7, step, wait);
      object["seconds"][name] = seconds;
      text += "  " + tool::padded(name, 34) + tool::as_duration(seconds) + "\n";
    };
    bool verified = true;
    const auto expect = [&](const Spinor& result, const Site& site, double first_number) {
      const double found = std::stod(result.print(site, 0, stream).substr(1));
      verified = std::abs(found - first_number) < 1e-5 && verified;  // A change of basis rounds.
    };

    time("make and drop, zeros", [&] { const Spinor made(lattice, format); });
    time("make and drop, uninitialised",
         [&] { const Spinor made = Spinor::uninitialised(lattice, format, stream); });
    time("set_zero", [&] { field.set_zero(stream); });
    time("set_sinusoid", [&] { field.set_sinusoid(0, 1, 4, stream); });
    expect(field, {}, 4);
    time("set_constant", [&] { field.set_constant(0, 0, 2, stream); });
    expect(field, {}, 2);
    time("set_corner", [&] { field.set_corner(1, 0, 0, 3, stream); });
    expect(field, {{1, 0, 0, 0}}, 3);

    const auto round_trip = [&](const char* there, const std::function<void()>& out,
                                const char* back, const std::function<void()>& in) {
      copy.set_zero(stream);
      time(there, out);
      time(back, in);
      expect(copy, {{1, 0, 0, 0}}, 3);
    };
    const detail::Buffer flat(device, Spinor::bytes(lattice, format));
    round_trip(
        "copy_to", [&] { field.copy_to({flat.data(), flat.bytes()}, stream); }, "copy_from",
        [&] { copy.copy_from({flat.data(), flat.bytes()}, stream); });

    // Padding z by 2 makes an array at most three times as long.
    const detail::Buffer array(device, 3 * flat.bytes());
    const auto through_array = [&](const char* there, const char* back, const HostOrder& order) {
      round_trip(
          there, [&] { field.store(array.data<float>(), order, stream); }, back,
          [&] { copy.load(array.data<float>(), order, stream); });
    };
    through_array("store", "load", {});
    through_array("store, chiral", "load, chiral", {.basis = Basis::chiral});
    through_array("store, padded", "load, padded", {.padding = {0, 0, 2, 0}});

    verified = session.comm.all(verified);
    object["verified"] = verified;
    session.report(object, text + (verified ? "All results agree.\n" : "RESULTS DIFFER.\n"));
    return verified;
  }

  lattice::Coordinates extents_{};
};

}  // namespace

std::unique_ptr<tool::Command> make_field_command() { return std::make_unique<FieldBench>(); }

}  // namespace seam::bench
