// seam-bench lattice: a hopping term beside a copy of as many bytes, and what each halo
// policy adds to it.
#include <algorithm>
#include <cmath>
#include <random>
#include <seam/lattice.hpp>

#include "bench/commands.hpp"
#include "bench/fixed_transport.hpp"
#include "lattice/layout.hpp"
#include "lattice/state.hpp"
#include "tools/support/terminal.hpp"
#include "tools/support/timing.hpp"

namespace seam::bench {
namespace {

using detail::qcd::Cut;
using detail::qcd::state_of;
using lattice::Precision;
using lattice::Spinor;

// Those that a machine lacks are reported as such.
constexpr const char* halo_policies[] = {"send=staged,receive=staged,same_node=off",
                                         "send=mapped,receive=staged,same_node=off",
                                         "send=mapped,receive=mapped,same_node=off",
                                         "send=direct,receive=direct,same_node=off",
                                         "send=staged,receive=direct,same_node=off",
                                         "send=mapped,receive=direct,same_node=off",
                                         "send=nccl,receive=nccl,same_node=off",
                                         "send=nvshmem,receive=nvshmem,same_node=off",
                                         "same_node=copy",
                                         "same_node=write"};

/// The operator to time.
struct HopCase {
  Precision precision = Precision::float32;
  int link_numbers = 18;  ///< Of the Wilson term's links, or the staggered term's long ones.
  int slices = 1;
  bool staggered = false;

  [[nodiscard]] lattice::SpinorFormat spinors(lattice::Parity parity) const {
    return {.spins = staggered ? 1 : 4, .precision = precision, .parity = parity, .slices = slices};
  }

  /// Each of a site's links once, and a spinor in and out for each slice.
  [[nodiscard]] int site_bytes() const {
    const bool fixed = precision == Precision::fixed16;
    const auto link = [&](int numbers) {
      return detail::qcd::LinkForm{numbers, fixed}.words() * (fixed ? 4 : element_bytes(precision));
    };
    const int spinor = (staggered ? 6 : 24) * element_bytes(precision) + (fixed ? 4 : 0);
    return 8 * (link(link_numbers) + (staggered ? link(18) : 0)) + 2 * slices * spinor;
  }
};

/// Random SU(3) links in MILC order. They repeat after a prime count, which no cache can exploit.
std::vector<float> random_links(std::size_t count) {
  std::mt19937 engine(1);
  std::uniform_real_distribution<float> uniform(-0.5F, 0.5F);
  std::vector<float> links;
  links.reserve(18 * count);
  std::vector<std::array<float, 18>> pool(1009);
  for (std::array<float, 18>& matrix : pool) {
    float link[18] = {};
    std::generate_n(link, 8, [&] { return uniform(engine); });
    detail::qcd::expand_link(link, {.numbers = 8});
    matrix = std::to_array(link);
  }
  for (std::size_t k = 0; k < count; ++k) {
    links.insert(links.end(), pool[k % pool.size()].begin(), pool[k % pool.size()].end());
  }
  return links;
}

/// D from the odd sites to the even ones, on random fields.
class HopTrial {
 public:
  /// `links` is filled if it is empty, for later trials to share.
  HopTrial(const tool::Session& session, const lattice::Geometry& geometry, const Options& options,
           const HopCase& what, std::vector<float>& links)
      : comm_(session.comm),
        what_(what),
        lattice_(comm_.get(), geometry, options),
        stream_(state_of(lattice_).device()),
        in_(lattice_, what.spinors(lattice::Parity::odd)),
        out_(lattice_, what.spinors(lattice::Parity::even)),
        result_(lattice_, result_format(), lattice::Placement::mapped) {
    if (links.empty()) links = random_links(detail::qcd::times(8, lattice_.box().half_volume()));
    lattice::GaugeFormat format{what.precision};
    if (what.staggered) {
      links_.emplace_back(lattice_, links, format);
      format.length = 3;
    }
    format.numbers = what.link_numbers;
    format.boundary_phase[3] = -1;
    links_.emplace_back(lattice_, links, format);
    in_.set_random(2, stream_);
  }

  [[nodiscard]] const lattice::Lattice& handle() const { return lattice_; }

  /// Leaves the operator's result for `agrees_with`.
  double hop_seconds(std::optional<Cut> cut = {}) {
    if (cut)
      state_of(lattice_).cuts =
          std::span(detail::qcd::all_cuts).subspan(static_cast<std::size_t>(*cut), 1);
    out_.set_zero(stream_);
    const double time = seconds([&] { hop(); });
    result_.assign(out_, stream_);
    state_of(lattice_).device().synchronize(stream_);
    return time;
  }

  /// Reads half as many bytes as the operator must move, and writes the other half.
  double copy_seconds() {
    detail::Device& device = state_of(lattice_).device();
    const std::size_t bytes =
        detail::qcd::times(lattice_.box().half_volume(), what_.site_bytes() / 2);
    const Spinor from(
        lattice_,
        {.spins = 1, .precision = Precision::float32, .slices = what_.site_bytes() / 96 + 1});
    const detail::Buffer to(device, bytes);
    from.set_random(3, stream_);
    return seconds([&] { device.copy(to.data(), from.view().data[0], bytes, stream_); });
  }

  [[nodiscard]] bool agrees_with(const HopTrial& other) const {
    // Fixed point rounds a result of about 15 once for each dimension in which it lies on a face.
    const float tolerance = what_.precision == Precision::fixed16 ? 3e-3F : 2.5e-5F;
    return comm_.all(what_.precision == Precision::float64 ? close_to(other, 5e-14)
                                                           : close_to(other, tolerance));
  }

 private:
  [[nodiscard]] lattice::SpinorFormat result_format() const {
    lattice::SpinorFormat format = out_.format();
    if (format.precision == Precision::fixed16) format.precision = Precision::float32;
    return format;
  }

  void hop() const {
    if (what_.staggered) {
      staggered_hop(out_, links_[0], links_[1], in_, {.stream = stream_});
    } else {
      wilson_hop(out_, links_[0], in_, {.stream = stream_});
    }
  }

  // Calls follow each other as in a solver, so that launches hide behind the work before them.
  double seconds(const std::function<void()>& call) {
    const int calls = state_of(lattice_).device().uses_host_memory() ? 1 : 20;
    const auto batch = [&] {
      for (int k = 0; k < calls; ++k) call();
    };
    const auto wait = [&] { state_of(lattice_).device().synchronize(stream_); };
    call();
    wait();
    return tool::median_seconds(comm_, 5, batch, wait) / calls;
  }

  template <class Real>
  [[nodiscard]] bool close_to(const HopTrial& other, Real tolerance) const {
    const auto* mine = reinterpret_cast<const Real*>(result_.view().data[0]);
    const auto* theirs = reinterpret_cast<const Real*>(other.result_.view().data[0]);
    const std::size_t reals =
        result_.view().slice_bytes / sizeof(Real) * static_cast<std::size_t>(what_.slices);
    return std::equal(mine, mine + reals, theirs,
                      [&](Real a, Real b) { return std::abs(a - b) < tolerance; });
  }

  const detail::Communicator& comm_;
  HopCase what_;
  lattice::Lattice lattice_;
  detail::OwnedStream stream_;
  std::vector<lattice::Gauge> links_;
  Spinor in_;
  Spinor out_;
  Spinor result_;
};

class LatticeBench : public tool::Command {
  void declare(tool::Arguments& arguments) override {
    arguments.shape("--extents", extents_, 2, 1 << 16,
                    "Sites along x, y, z and t; by default 32 each on a GPU, and 8 on the host");
    arguments.choice("--type", type_, {"float32", "float64", "fixed16"},
                     "The type of spinors and links; by default the first two in turn");
    arguments.choice("--operator", operator_, {"wilson", "staggered"}, "The hopping term");
    arguments.choice("--link-numbers", link_numbers_, {"18", "12", "8"},
                     "The reals kept of a link; a staggered term's fat links keep 18");
    arguments.number("--slices", slices_, 1, 1024, "Right-hand sides");
    arguments.number("--forced", forced_, 0, 15,
                     "The dimensions to force through the transport: x 1, y 2, z 4, t 8");
    arguments.flag("--tuned-only", tuned_only_, "Leave out the table of fixed policies");
    arguments.library_options();
  }

  bool run(const tool::Session& session) override {
    if (extents_ == lattice::Coordinates{})
      extents_.fill(session.backend() == Backend::host ? 8 : 32);
    for (const Precision precision : {Precision::float32, Precision::float64, Precision::fixed16}) {
      const std::string name = detail::qcd::precision_name(precision);
      if (type_.empty() ? precision == Precision::fixed16 : type_ != name) continue;
      measure(session, {precision, std::stoi(link_numbers_), slices_, operator_ == "staggered"},
              object_[name]);
    }
    object_["operator"] = operator_;
    object_["link_numbers"] = std::stoi(link_numbers_);
    object_["slices"] = slices_;
    object_["ranks"] = session.comm.size();
    object_["verified"] = verified_;
    session.report(object_, text_ + (verified_ ? "All results agree.\n" : "RESULTS DIFFER.\n"));
    return verified_;
  }

  void measure(const tool::Session& session, const HopCase& what, tool::Json& object) {
    lattice::Geometry geometry{extents_};
    HopTrial plain(session, geometry, session.options, what, links_);
    const double copy = plain.copy_seconds();
    const double floor = plain.hop_seconds();
    const int site_bytes = what.site_bytes();
    const double bytes = static_cast<double>(plain.handle().box().half_volume()) * site_bytes;
    object["seconds"] = floor;
    object["bytes_per_second"] = bytes / floor;
    object["copy_bytes_per_second"] = bytes / copy;
    text_ += detail::concat(what.staggered ? "Staggered" : "Wilson", ", one parity, ",
                            detail::qcd::precision_name(what.precision), ", ", what.link_numbers,
                            " numbers a link, ", site_bytes, " bytes a site, on ",
                            state_of(plain.handle()).device().name(),
                            "\n  none forced: ", tool::as_duration(floor), ", ",
                            tool::with_decimals(bytes / floor / 1e9, 0), " GB/s a rank, ",
                            tool::with_decimals(100 * copy / floor, 0), "% of a copy's ",
                            tool::with_decimals(bytes / copy / 1e9, 0), " GB/s\n");
    if (forced_ == 0 && session.comm.size() == 1) return;
    text_ += detail::concat("  mask ", forced_, " forced:\n");
    const auto cell = [&](double seconds) {
      return tool::padded(
          tool::as_duration(seconds) + " " + tool::with_decimals(seconds / floor, 2) + "x", 16);
    };

    geometry.forced = static_cast<lattice::Dimensions>(forced_);
    if (!tuned_only_)
      text_ += tool::padded("", 46) + "per_dimension   fused           single_pass\n";
    for (const char* policy :
         std::span(halo_policies, tuned_only_ ? 0 : std::size(halo_policies))) {
      session.progress(policy);
      text_ += "    " + tool::padded(policy, 42);
      try {
        HopTrial trial(session, geometry, with_fixed_transport(session.options, policy), what,
                       links_);
        for (const Cut cut : detail::qcd::all_cuts) {
          const double seconds = trial.hop_seconds(cut);
          verified_ = trial.agrees_with(plain) && verified_;
          object["policies"][policy][cut_name(cut)] = seconds;
          text_ += cell(seconds);
        }
      } catch (const Error& error) {
        if (error.code() != ErrorCode::unavailable) throw;
        object["policies"][policy]["unavailable"] = error.what();
        text_ += "not available here";
      }
      text_ += '\n';
    }

    Options options = session.options;
    options.boundary = options.boundary.value_or(Boundary::automatic);
    HopTrial tuned(session, geometry, options, what, links_);
    const double seconds = tuned.hop_seconds();
    verified_ = tuned.agrees_with(plain) && verified_;
    const std::string choice = detail::concat(to_string(tuned.handle().describe()), ", ",
                                              cut_name(*state_of(tuned.handle()).latest_cut));
    object["tuned_seconds"] = seconds;
    object["tuned_choice"] = choice;
    text_ += detail::concat("    tuned: ", cell(seconds), choice, "\n\n");
  }

  lattice::Coordinates extents_{};
  std::string type_;
  std::string operator_ = "wilson";
  std::string link_numbers_ = "18";
  int slices_ = 1;
  std::vector<float> links_;
  int forced_ = 15;
  bool tuned_only_ = false;
  bool verified_ = true;
  tool::Json object_;
  std::string text_;
};

}  // namespace

std::unique_ptr<tool::Command> make_lattice_command() { return std::make_unique<LatticeBench>(); }

}  // namespace seam::bench
