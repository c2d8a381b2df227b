#include "bench/halo/measures.hpp"

#include <algorithm>
#include <array>

#include "tools/support/floor.hpp"
#include "tools/support/terminal.hpp"
#include "tools/support/timing.hpp"

namespace seam::bench {
namespace {

double seconds_of(const tool::Session& session, const SplitOperation& operation,
                  const std::function<void()>& step, Omissions omissions = {}) {
  constexpr int samples = 15;
  operation.omissions = omissions;
  const double seconds = tool::median_seconds(
      session.comm, samples, step, [&] { operation.device.synchronize(operation.stream); });
  operation.omissions = {};
  return seconds;
}

}  // namespace

double call_seconds(const tool::Session& session, const SplitOperation& operation) {
  return seconds_of(session, operation, operation.whole);
}

// Few enough calls that the driver's queue never fills up.
double host_seconds(const tool::Session& session, const SplitOperation& operation) {
  constexpr int calls = 8;
  std::array<double, 9> samples{};
  for (double& sample : samples) {
    sample = tool::slowest_seconds(session.comm, [&] {
      for (int call = 0; call < calls; ++call) operation.whole();
    });
    operation.device.synchronize(operation.stream);
  }
  std::ranges::sort(samples);
  return samples[samples.size() / 2] / calls;
}

std::string break_down(const tool::Session& session, const SplitOperation& operation,
                       tool::Json& object) {
  std::string text;
  const auto add = [&](const char* key, const char* label, double seconds) {
    object[key] = seconds;
    text += "  " + tool::padded(label, 24) + tool::as_duration(seconds) + "\n";
    return seconds;
  };
  const auto without = [&](Omissions omissions) {
    return seconds_of(session, operation, operation.whole, omissions);
  };
  add("without_packing_seconds", "without packing", without({.packing = true, .forwarding = true}));
  add("without_copies_seconds", "without copies", without({.copies = true}));
  add("without_messages_seconds", "without messages", without({.messages = true}));
  const double exchange =
      add("without_local_work_seconds", "without local work", without({.local_work = true}));
  const Omissions ends_alone{
      .copies = true, .messages = true, .local_work = true, .forwarding = true};
  const double ends = add("ends_seconds", "pack and unpack alone", without(ends_alone));

  // The work streams through memory of its own, as a solver's element operator does.
  constexpr std::size_t most_bytes = std::size_t{256} << 20;
  const detail::Buffer other(operation.device, most_bytes);
  operation.device.fill(other.data(), 1, most_bytes, operation.stream);
  std::size_t bytes = std::size_t{1} << 14;
  const auto work = [&] {
    tool::touch_field(session.backend(), other.data(), bytes, operation.stream);
  };
  while (bytes < most_bytes && seconds_of(session, operation, work) < 2 * exchange) bytes *= 2;
  const double alone =
      add("work_seconds", "other work alone", seconds_of(session, operation, work));
  const auto around_work = [&](Omissions omissions) {
    return seconds_of(session, operation, [&] { operation.around(work); }, omissions);
  };
  const double both =
      add("overlapped_seconds", "exchange around it", around_work({.local_work = true}));
  // The pack and the unpack take the caller's own core or stream. They are slower here than alone,
  // since they and the work evict each other's data.
  const double ends_around =
      add("ends_around_seconds", "pack, unpack around it", around_work(ends_alone));
  const auto add_hidden = [&](const char* key, const char* label, double exposed, double whole) {
    const double hidden = whole > 0 ? std::clamp(1 - exposed / whole, 0.0, 1.0) : 0;
    object[key] = hidden;
    text += "  " + tool::padded(label, 24) + tool::with_decimals(100 * hidden, 0) + "%\n";
  };
  add_hidden("hidden_fraction", "exchange hidden", both - alone, exchange);
  add_hidden("transit_hidden_fraction", "its transit hidden", both - ends_around, exchange - ends);
  return text;
}

}  // namespace seam::bench
