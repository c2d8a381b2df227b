#include "bench/peers/race.hpp"

#include <algorithm>

#include "bench/peers/peak_memory.hpp"
#include "tool/support/floor.hpp"
#include "tool/support/timing.hpp"
#include "tool/support/verify.hpp"

namespace seam::bench {
namespace {

/// Component c is c + 1 times a random scalar field, whose sums are exact in any order.
class RaceField {
 public:
  RaceField(const tool::MeshShare& share, int order, std::size_t points)
      : verifier_(share.own, share.halo, order), input_(points), data_(3 * points) {
    verifier_.fill(tool::Values::random, input_);
  }

  Operand filled(const RaceLayout& layout) {
    const Operand u{data_.data(), input_.size(), layout.arrays, layout.inner};
    for_each_entry(
        u, [&](double& entry, std::size_t point, int c) { entry = (c + 1) * input_[point]; });
    return u;
  }

  /// The verifier is slow, so the first scalar result that it passes stands in for it.
  [[nodiscard]] bool is_summed(const Operand& u) {
    if (sums_.empty() && u.arrays * u.inner == 1) {
      if (verifier_.count_wrong(tool::Values::random, {u.data, u.points}) > 0) return false;
      sums_.assign(u.data, u.data + u.points);
    }
    if (sums_.size() != u.points) return false;
    bool same = true;
    for_each_entry(u, [&](double entry, std::size_t point, int c) {
      same &= entry == (c + 1) * sums_[point];
    });
    return same;
  }

 private:
  template <class Visit>
  static void for_each_entry(const Operand& u, const Visit& visit) {
    double* entry = u.data;
    for (int array = 0; array < u.arrays; ++array) {
      for (std::size_t point = 0; point < u.points; ++point) {
        for (int k = 0; k < u.inner; ++k) visit(*entry++, point, array + k);
      }
    }
  }

  tool::Verifier verifier_;
  std::vector<double> input_;
  std::vector<double> sums_;
  std::vector<double> data_;
};

/// Times the set-up, and returns the result of the last one.
std::unique_ptr<Summer> measure_set_up(const detail::Communicator& comm, const Contender& contender,
                                       Ids ids, int repeats, Finisher& finisher) {
  // MPI connects ranks, and libraries load their parts, on first use.
  const std::array<std::int64_t, 2> few{1, 1};
  auto summer = contender.set_up(comm.get(), few);

  std::vector<double> seconds(static_cast<std::size_t>(repeats));
  for (double& sample : seconds) {
    summer.reset();
    const PeakMemory memory;
    sample = tool::slowest_seconds(comm, [&] { summer = contender.set_up(comm.get(), ids); });
    const auto bytes = memory.added_bytes();
    if (comm.all(bytes.has_value())) {
      finisher.setup_bytes_per_point =
          static_cast<double>(comm.sum(*bytes)) / static_cast<double>(comm.sum(ids.size()));
    }
  }
  std::sort(seconds.begin(), seconds.end());
  finisher.setup_seconds = seconds[seconds.size() / 2];
  return summer;
}

}  // namespace

Race run_race(const tool::Session& session, const tool::MeshShare& share, const RaceRules& rules,
              const std::vector<Contender>& contenders) {
  const detail::Communicator& comm = session.comm;
  const auto ids = mesh::point_ids(share.own, rules.order, rules.interiors);
  RaceField field(share, rules.order, ids.size());
  const auto median = [&](const std::function<void()>& step) {
    return tool::median_seconds(comm, rules.samples, step, [] {});
  };

  Race race{.points = comm.sum(ids.size())};
  for (std::size_t k = 0; k < race_layouts.size(); ++k) {
    const Operand u = field.filled(race_layouts[k]);
    const std::size_t bytes = u.points * sizeof(double) * u.arrays * u.inner;
    race.floor_seconds[k] =
        median([&] { tool::touch_field(Backend::host, u.data, bytes, {}, rules.threads); });
  }
  for (const Contender& contender : contenders) {
    session.progress(contender.library + " " + contender.method);
    Finisher finisher{contender.library, contender.method};
    const auto summer = measure_set_up(comm, contender, ids, rules.setups, finisher);
    for (std::size_t k = 0; k < race_layouts.size(); ++k) {
      const Operand u = field.filled(race_layouts[k]);
      summer->sum(u);
      finisher.verified &= comm.all(field.is_summed(u));
      // Repeated sums reach infinity, which processors add as fast as any other value.
      finisher.apply_seconds[k] = median([&] { summer->sum(u); });
    }
    race.finishers.push_back(finisher);
  }
  return race;
}

}  // namespace seam::bench
