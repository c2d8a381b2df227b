#include "bench/peers/race.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <seam/gather_scatter.hpp>

#include "bench/peers/peak_memory.hpp"
#include "tools/support/floor.hpp"
#include "tools/support/timing.hpp"
#include "tools/support/verify.hpp"

namespace seam::bench {
namespace {

/// Component c is c + 1 times a random scalar field, whose sums are exact in any order.
class RaceField {
 public:
  /// Collective.
  RaceField(MPI_Comm comm, const tool::MeshShare& share, const RaceRules& rules)
      : ids(mesh::point_ids(share.own, rules.order, rules.interiors)), input_(ids.size()) {
    const tool::Verifier verifier(share.own, share.halo, rules.order);
    verifier.fill(tool::Values::random, input_);
    // The verifier can only say whether sums are right, so Seam proposes them.
    output_ = input_;
    GatherScatter(comm, ids, {.route = Route::pairwise, .same_node = SameNode::off}).apply(output_);
    sums_are_right_ = verifier.count_wrong(tool::Values::random, output_) == 0;
    if (rules.work != Work::sum) {
      unique(comm, ids);
      assign_roles(rules.work);
    }
    data_.resize(3 * input_.size());
  }

  Operand filled(const RaceLayout& layout) {
    const Operand u{data_.data(), input_.size(), layout.arrays, layout.inner};
    for_each_entry(
        u, [&](double& entry, std::size_t point, int c) { entry = (c + 1) * input_[point]; });
    return u;
  }

  [[nodiscard]] bool is_right(const Operand& u) const {
    bool same = sums_are_right_;
    for_each_entry(u, [&](double entry, std::size_t point, int c) {
      same &= std::isnan(output_[point]) || entry == (c + 1) * output_[point];
    });
    return same;
  }

  std::vector<std::int64_t> ids;

 private:
  /// A copy spreads the sums from where a sum would have left them.
  void assign_roles(Work work) {
    const bool copies = work == Work::scatter || work == Work::flagged;
    for (std::size_t point = 0; point < ids.size(); ++point) {
      const double sum = output_[point];
      if (has_compact(work) && ids[point] > 0) {
        input_.push_back(copies ? sum : -1);
        output_.push_back(sum);
      }
      if (work == Work::flagged && ids[point] > 0) input_[point] = sum;
      // gslib leaves partial sums in the points that only give.
      if (work == Work::gather || (work == Work::transposed && ids[point] < 0)) {
        output_[point] = std::nan("");
      }
    }
  }

  template <class Visit>
  static void for_each_entry(const Operand& u, const Visit& visit) {
    double* entry = u.data;
    for (int array = 0; array < u.arrays; ++array) {
      for (std::size_t point = 0; point < u.points; ++point) {
        for (int k = 0; k < u.inner; ++k) visit(*entry++, point, array + k);
      }
    }
  }

  std::vector<double> input_;
  std::vector<double> output_;  ///< NaN where any value will do.
  std::vector<double> data_;
  bool sums_are_right_ = false;
};

double median_of(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

double seconds_of(const detail::Communicator& comm, const RaceRules& rules,
                  const std::function<void()>& step) {
  if (!rules.cpu_time) return tool::slowest_seconds(comm, step);
  const std::clock_t start = std::clock();
  step();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// The steps take turns, so that a change in the machine's speed meets all of them alike.
std::vector<double> medians_in_turn(const detail::Communicator& comm, const RaceRules& rules,
                                    const std::vector<std::function<void()>>& steps) {
  // A quicker step may run from cache, so it is first given the cache back and then timed in
  // batches.
  constexpr double beyond_caches = 0.02;
  std::vector<std::vector<double>> samples(steps.size());
  for (int round = 0; round < rules.samples; ++round) {
    for (std::size_t k = 0; k < steps.size(); ++k) {
      const double once = seconds_of(comm, rules, steps[k]);
      if (once > beyond_caches) {
        samples[k].push_back(once);
      } else if (rules.cpu_time) {
        const int batch = 1 + static_cast<int>(1e-3 / std::max(once, 1e-6));
        const auto run_batch = [&] {
          for (int call = 0; call < batch; ++call) steps[k]();
        };
        samples[k].push_back(seconds_of(comm, rules, run_batch) / batch);
      } else {
        samples[k].push_back(tool::median_seconds(comm, 1, steps[k], [] {}));
      }
    }
  }
  std::vector<double> medians(steps.size());
  std::transform(samples.begin(), samples.end(), medians.begin(), median_of);
  return medians;
}

/// Times the set-up, and returns the result of the last one.
std::unique_ptr<Summer> measure_set_up(const detail::Communicator& comm, const Contender& contender,
                                       Ids ids, const RaceRules& rules, Finisher& finisher) {
  // MPI connects ranks, and libraries load their parts, on first use.
  const std::array<std::int64_t, 2> few{comm.rank() == 0 ? 1 : -1, -1};
  auto summer = contender.set_up(comm.get(), few, rules.work);

  std::vector<double> seconds(static_cast<std::size_t>(rules.setups));
  for (double& sample : seconds) {
    summer.reset();
    const PeakMemory memory;
    sample =
        seconds_of(comm, rules, [&] { summer = contender.set_up(comm.get(), ids, rules.work); });
    const auto bytes = memory.added_bytes();
    if (comm.all(bytes.has_value())) {
      finisher.setup_bytes_per_point =
          static_cast<double>(comm.sum(*bytes)) / static_cast<double>(comm.sum(ids.size()));
    }
  }
  finisher.setup_seconds = median_of(seconds);
  return summer;
}

}  // namespace

Race run_race(const tool::Session& session, const tool::MeshShare& share, const RaceRules& rules,
              const std::vector<Contender>& contenders) {
  const detail::Communicator& comm = session.comm;
  RaceField field(comm.get(), share, rules);
  const Ids ids = field.ids;
  Race race{.points = comm.sum(ids.size())};
  std::vector<std::unique_ptr<Summer>> summers;
  for (const Contender& contender : contenders) {
    session.progress(detail::concat("Setting up ", contender.library, " ", contender.method));
    race.finishers.push_back({contender.library, contender.method});
    summers.push_back(measure_set_up(comm, contender, ids, rules, race.finishers.back()));
  }

  for (std::size_t layout = 0; layout < race_layouts.size(); ++layout) {
    session.progress(detail::concat("Timing ", race_layouts[layout].name));
    Operand u;
    std::vector<std::function<void()>> steps;
    for (std::size_t k = 0; k < summers.size(); ++k) {
      u = field.filled(race_layouts[layout]);
      summers[k]->run(u);
      race.finishers[k].verified &= comm.all(field.is_right(u));
      // Repeated sums reach infinity, which processors add as fast as any other value.
      steps.emplace_back([&u, summer = summers[k].get()] { summer->run(u); });
    }
    // The floor changes the values, and a second pass restores them.
    const std::size_t bytes = u.points * sizeof(double) * u.arrays * u.inner;
    steps.emplace_back([&] {
      for (int pass = 0; pass < 2; ++pass) {
        tool::touch_field(Backend::host, u.data, bytes, {}, rules.threads);
      }
    });
    const auto seconds = medians_in_turn(comm, rules, steps);
    for (std::size_t k = 0; k < summers.size(); ++k) {
      race.finishers[k].apply_seconds[layout] = seconds[k];
    }
    race.floor_seconds[layout] = seconds.back() / 2;
  }
  return race;
}

}  // namespace seam::bench
