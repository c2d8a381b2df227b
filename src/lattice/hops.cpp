// The built-in operators: their arguments, and what each launch covers.
#include "lattice/gauge.hpp"
#include "lattice/layout.hpp"
#include "lattice/overlap.hpp"

namespace seam::lattice {

using namespace detail;
using namespace detail::qcd;

namespace {

bool has_half(const Spinor& field, int half) { return field.view().data[half] != nullptr; }

void check_operand(const Spinor& field, const char* name, const Spinor& out, int spins) {
  const SpinorFormat& format = field.format();
  if (&state_of(field) != &state_of(out)) {
    fail(ErrorCode::invalid_argument, "`", name, "` and `out` belong to different lattices");
  }
  if (format.spins != spins || format.colours != 3) {
    fail(ErrorCode::invalid_argument, "`", name, "` has ", format.spins, " spins and ",
         format.colours, " colours, but this operator needs ", spins, " and 3");
  }
  if (spins == 4 && format.basis != Basis::ukqcd) {
    fail(ErrorCode::invalid_argument, "`", name, "` must be in the UKQCD basis");
  }
  if (format.precision != out.format().precision || format.slices != out.format().slices ||
      format.five_d_parity != out.format().five_d_parity) {
    fail(ErrorCode::invalid_argument, "`", name, "` and `out` differ in their precision, their ",
         "slices or their kind of parity");
  }
}

// `flip` is 1 if the operator reads the other parity.
XpayArguments checked_xpay(const Spinor& out, const Spinor& in, const Hop& hop, int spins,
                           int flip) {
  check_operand(out, "out", out, spins);
  check_operand(in, "in", out, spins);
  if (hop.x != nullptr) check_operand(*hop.x, "x", out, spins);
  for (int half = 0; half < 2; ++half) {
    if (!has_half(out, half)) continue;
    if (!has_half(in, half ^ flip) || (hop.x != nullptr && !has_half(*hop.x, half))) {
      fail(ErrorCode::invalid_argument, "the ", half == 0 ? "even" : "odd",
           " half of `out` needs the ", flip != 0 ? "other" : "same",
           " parity of `in`, and the same parity of any `x`");
    }
    for (int other = 0; other < 2; ++other) {
      if (has_half(out, other ^ flip) && overlap(out, half, in, other)) {
        fail(ErrorCode::invalid_argument, "`out` shares memory with what is read from `in`");
      }
      if (hop.x != nullptr && has_half(out, other) && overlap(out, half, *hop.x, other) &&
          (half != other || hop.x->view().data[half] != out.view().data[half])) {
        fail(ErrorCode::invalid_argument, "`x` overlaps `out` without being the same field");
      }
    }
  }
  XpayArguments arguments;
  arguments.out = out.view();
  arguments.in = in.view();
  arguments.has_x = hop.x != nullptr;
  if (arguments.has_x) arguments.x = hop.x->view();
  arguments.copies = copies_of(out.format());
  arguments.dagger = hop.dagger;
  arguments.a = hop.a;
  return arguments;
}

const LinkStorage& checked_links(const Gauge& gauge, int length, const Spinor& out) {
  const GaugeState& state = Access::state(gauge, "the gauge field");
  if (&state_of(state.links) != &state_of(out)) {
    fail(ErrorCode::invalid_argument, "the links and the spinors belong to different lattices");
  }
  if (state.format.length != length) {
    fail(ErrorCode::invalid_argument, "links of length ", state.format.length,
         " were given where links of length ", length, " belong");
  }
  const Precision spinors = out.format().precision;
  const Precision needed = spinors == Precision::float64 ? spinors : Precision::float32;
  if (state.links.format().precision != needed) {
    fail(ErrorCode::invalid_argument, "spinors in ", precision_name(spinors), " need links in ",
         precision_name(needed), needed == Precision::float32 ? " or fixed16" : "");
  }
  return state.view.internal;
}

// The faces of the parities that are read.
Faces faces_read(const Spinor& out, const Spinor& in, const Hop& hop, int depth) {
  const Parity parity = out.format().parity;
  return {parity == Parity::both ? in : (parity == Parity::even ? in.odd() : in.even()),
          {.depth = depth,
           .project = in.format().spins == 4,
           .dagger = hop.dagger,
           .twist = hop.dagger ? hop.twist : std::nullopt,
           .wire = hop.wire,
           .dimensions = hop.dimensions,
           .stream = hop.stream}};
}

template <template <class, bool> class Kernel, class Arguments, class... More>
void launch_in_precision(const LatticeState& state, const Launch& stream,
                         const Arguments& arguments, const More&... more) {
  if (arguments.out.precision == Precision::float64) {
    state.launch(Kernel<double, false>{arguments, more...}, stream);
  } else if (arguments.out.precision == Precision::float32) {
    state.launch(Kernel<float, false>{arguments, more...}, stream);
  } else {
    state.launch(Kernel<float, true>{arguments, more...}, stream);
  }
}

bool reads_out(const XpayArguments& xpay) {
  const auto is_x = [&](int half) {
    return xpay.out.data[half] != nullptr && xpay.out.data[half] == xpay.x.data[half];
  };
  return xpay.has_x && (is_x(0) || is_x(1));
}

void refuse_twists(const Hop& hop) {
  if (hop.twist || hop.x_twist)
    fail(ErrorCode::invalid_argument, "only the Wilson term takes a twist");
}

// Returns it with the sign that `dagger` gives b.
TwistArguments checked_twist(const std::optional<Twist>& twist, const Spinor& in, bool dagger) {
  if (!twist) return {};
  [[maybe_unused]] const Faces checks_twists(in, {.twist = twist, .dimensions = 0});
  return {true, twist->doublet, twist->a, dagger ? -twist->b : twist->b, twist->c};
}

struct HopTwists {
  TwistArguments before;
  TwistArguments after;
  TwistArguments of_x;
};

HopTwists checked_twists(const XpayArguments& xpay, const Spinor& in, const Hop& hop) {
  HopTwists twists;
  (hop.dagger ? twists.before : twists.after) = checked_twist(hop.twist, in, hop.dagger);
  twists.of_x = checked_twist(hop.x_twist, in, hop.dagger);
  if (hop.x_twist && !xpay.has_x)
    fail(ErrorCode::invalid_argument, "`x_twist` has no `x` to twist");
  if (twists.of_x.doublet && reads_out(xpay)) {
    fail(ErrorCode::invalid_argument, "`x` cannot be `out` if its twist reads the other flavour");
  }
  return twists;
}

template <class... Kernels>
bool can_defer(KernelList<Kernels...> /*list*/, const WilsonArguments& wilson) {
  return UnrolledWilsonArguments::can_do(wilson) && (Kernels::suits(wilson) || ...);
}

// False if none suits.
template <class... Kernels, class... More>
bool launch_unrolled(KernelList<Kernels...> /*list*/, const LatticeState& state, const Launch& how,
                     const WilsonArguments& wilson, const More&... more) {
  return UnrolledWilsonArguments::can_do(wilson) &&
         ((Kernels::suits(wilson) && (state.launch(Kernels(wilson, more...), how), true)) || ...);
}

// Under `per_dimension` each launch adds its hops to every site that has them. Under the other
// cuts one launch does all of a site, as on one rank.
class HopWork : public OverlappedWork {
 public:
  HopWork(const Spinor& out, const XpayArguments& xpay, const Faces& faces,
          const LinkStorage& links, const LinkStorage* long_links, const HopTwists& twists)
      : xpay_(xpay), faces_(faces), links_(links), long_links_(long_links), twists_(twists) {
    name = long_links == nullptr ? "seam.wilson" : "seam.staggered";
    // A twist takes other kernels, for which the tuner may want another cut.
    if (twists.before.on || twists.after.on) name = "seam.twisted_wilson";
    // The tuner need not save a field that the call overwrites unread.
    if (reads_out(xpay)) outputs = {&out, 1};
    has_deferred_pass =
        long_links == nullptr && faces.dimensions() != 0 &&
        can_defer(DeferredWilsonHops{}, wilson_arguments({xpay, faces.zones(), {}}));
  }

  void interior(Cut cut, const Launch& stream) const override {
    const Ghosts shapes = faces_.zones();
    const Dimensions avoided = cut == Cut::fused ? shapes.dimensions : 0;
    launch({xpay_, shapes, Region::inside(shapes.box, shapes.depth, avoided)}, stream);
  }

  void boundary(Cut cut, const Ghosts& ghosts, Dimensions dimensions,
                const Launch& stream) const override {
    if (cut == Cut::deferred) return launch_deferred(ghosts, DeferredPart::all, stream);
    HopArguments arguments{xpay_,
                           ghosts,
                           is_one_pass(cut) ? Region::inside(ghosts.box, ghosts.depth, 0)
                                            : Region::rim(ghosts.box, ghosts.depth, dimensions),
                           cut != Cut::per_dimension,
                           dimensions,
                           faces_.t_factor()};
    if (cut == Cut::per_dimension) {
      arguments.x = arguments.out;
      arguments.has_x = true;
    }
    launch(arguments, stream);
  }

  void overlap_deferred_pass(const Ghosts& ghosts, const Launch& how) const override {
    Launch beside_pack = how;
    beside_pack.gates.overlapped = true;
    launch_deferred(ghosts, DeferredPart::early, beside_pack);
    launch_deferred(ghosts, DeferredPart::rest, how);
  }

 private:
  void launch_deferred(const Ghosts& ghosts, DeferredPart part, const Launch& how) const {
    const Region all = Region::inside(ghosts.box, ghosts.depth, 0);
    launch_unrolled(
        DeferredWilsonHops{}, faces_.state(), how,
        wilson_arguments({xpay_, ghosts, all, true, ghosts.dimensions, faces_.t_factor()}), part);
  }

  [[nodiscard]] WilsonArguments wilson_arguments(const HopArguments& arguments) const {
    // A launch without the local hops adds to `out`, which has the twisted `x` already.
    return {arguments, links_, twists_.before, twists_.after,
            arguments.local_hops ? twists_.of_x : TwistArguments{}};
  }

  void launch(const HopArguments& arguments, const Launch& stream) const {
    if (long_links_ != nullptr) {
      return launch_in_precision<StaggeredHop>(faces_.state(), stream, arguments, links_,
                                               *long_links_);
    }
    const WilsonArguments wilson = wilson_arguments(arguments);
    if (!wilson.local_hops && !wilson.after.doublet) {
      launch_in_precision<WilsonBoundary>(faces_.state(), stream, wilson);
    } else if (wilson.twists_each_hop()) {
      launch_in_precision<TwistingWilsonHop>(faces_.state(), stream, wilson);
    } else if (MixedWilsonHop::suits(wilson)) {
      faces_.state().launch(MixedWilsonHop{{wilson}}, stream);
    } else if (!launch_unrolled(UnrolledWilsonHops{}, faces_.state(), stream, wilson)) {
      launch_in_precision<WilsonHop>(faces_.state(), stream, wilson);
    }
  }

  const XpayArguments& xpay_;
  const Faces& faces_;
  const LinkStorage& links_;
  const LinkStorage* long_links_;
  const HopTwists& twists_;
};

void apply_hop(const Spinor& out, const Gauge& links, const Gauge* long_links, const Spinor& in,
               const Hop& hop) {
  const bool wilson = long_links == nullptr;
  XpayArguments xpay;
  const LinkStorage* views[2] = {};
  HopTwists twists;
  std::optional<Faces> faces;
  state_of(out).check(
      [&] {
        xpay = checked_xpay(out, in, hop, wilson ? 4 : 1, 1);
        views[0] = &checked_links(links, 1, out);
        if (!wilson) views[1] = &checked_links(*long_links, 3, out);
        if (!wilson) refuse_twists(hop);
        twists = checked_twists(xpay, in, hop);
        faces.emplace(faces_read(out, in, hop, wilson ? 1 : 3));
        faces->leave_t_factor_to_receiver();
      },
      [&] { return faces->signature(wilson ? "wilson_hop" : "staggered_hop"); });
  HopWork work(out, xpay, *faces, *views[0], views[1], twists);
  work.extra = &hop.extra;
  run_overlapped(*faces, work);
}

}  // namespace

void wilson_hop(const Spinor& out, const Gauge& links, const Spinor& in, const Hop& hop) {
  state_of(out).call("seam::lattice::wilson_hop", [&] { apply_hop(out, links, nullptr, in, hop); });
}

void staggered_hop(const Spinor& out, const Gauge& fat_links, const Gauge& long_links,
                   const Spinor& in, const Hop& hop) {
  state_of(out).call("seam::lattice::staggered_hop",
                     [&] { apply_hop(out, fat_links, &long_links, in, hop); });
}

void fifth_hop(const Spinor& out, double mass, const Spinor& in, const Hop& hop) {
  const LatticeState& state = state_of(out);
  state.local_call("seam::lattice::fifth_hop", [&] {
    refuse_twists(hop);
    const SpinorFormat& format = out.format();
    if (format.five_d_parity && format.slices % 2 != 0) {
      fail(ErrorCode::invalid_argument, "under 5-d parity the fifth hop needs an even number of ",
           "slices, not ", format.slices);
    }
    const XpayArguments xpay = checked_xpay(out, in, hop, 4, format.five_d_parity ? 1 : 0);
    launch_in_precision<FifthHop>(state, hop.stream, xpay, state.place.box.half_volume(), mass);
  });
  if (hop.extra) hop.extra(hop.stream);
}

}  // namespace seam::lattice
