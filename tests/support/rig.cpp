#include "support/rig.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <random>
#include <set>

#include "support/deferred_device.hpp"
#include "transport/transports.hpp"

namespace seam::test {

Rig::Rig(bool deferred)
    : given_(deferred && backend() == Backend::host ? make_deferred_device() : test::device()),
      device_(given_ ? given_ : detail::make_device(backend())),
      stream_(*device_) {}

bool Rig::supports(const Options& options) const {
  if (tested_path()) return options.send == tested_path();
  if (options.send == Path::nvshmem) return false;
  if (options.send == Path::nccl && world_size() > detail::gpu_count()) return false;
  return std::ranges::all_of(detail::all_transports(), [&](const detail::Transport& transport) {
    const bool asked = transport.path == Path::automatic
                           ? transport.same_node == options.same_node
                           : transport.path == options.send || transport.path == options.receive;
    if (!asked) return true;
    // An MPI that cannot tell whether it is GPU-aware would crash if it is not.
    const detail::Availability here = transport.probe(*device_, true);
    return here.obstacle.empty() && !(transport.path == Path::direct && here.on_request);
  });
}

Options Rig::with_backend(Options options) const {
  options.backend = backend();
  return options;
}

std::vector<std::vector<int>> covering_pairs(const std::vector<int>& axis_sizes) {
  using Pair = std::array<int, 4>;  // Axis, value, later axis, value.
  const auto for_each_pair = [](const std::vector<int>& values, auto&& visit) {
    for (std::size_t a = 0; a < values.size(); ++a) {
      for (std::size_t b = a + 1; b < values.size(); ++b) {
        visit(Pair{static_cast<int>(a), values[a], static_cast<int>(b), values[b]});
      }
    }
  };
  std::set<Pair> missing;
  for_each_pair(axis_sizes, [&](const Pair& sizes) {
    for (int k = 0; k < sizes[1] * sizes[3]; ++k) {
      missing.insert({sizes[0], k % sizes[1], sizes[2], k / sizes[1]});
    }
  });

  // Greedy: of some random cases that hold the first missing pair, take the one that holds most.
  std::minstd_rand random(1);
  std::vector<std::vector<int>> cases;
  while (!missing.empty()) {
    const Pair wanted = *missing.begin();
    std::vector<int> best;
    std::size_t best_gain = 0;
    for (int attempt = 0; attempt < 12; ++attempt) {
      std::vector<int> values = axis_sizes;
      for (int& value : values) value = static_cast<int>(random()) % value;
      values[static_cast<std::size_t>(wanted[0])] = wanted[1];
      values[static_cast<std::size_t>(wanted[2])] = wanted[3];
      std::size_t gain = 0;
      for_each_pair(values, [&](const Pair& pair) { gain += missing.count(pair); });
      if (gain <= best_gain) continue;
      best = values;
      best_gain = gain;
    }
    for_each_pair(best, [&](const Pair& pair) { missing.erase(pair); });
    cases.push_back(best);
  }
  return cases;
}

std::vector<Options> every_policy(const Rig& rig) {
  std::vector<Options> policies;
  const auto add = [&](Path send, Path receive, SameNode same_node, int ranks_per_node) {
    for (const Route route : {Route::pairwise, Route::crystal, Route::node}) {
      Options options{.route = route,
                      .send = send,
                      .receive = receive,
                      .same_node = same_node,
                      .ranks_per_node = ranks_per_node,
                      .schedule = Schedule::stepwise};
      if (!rig.supports(options)) continue;
      policies.push_back(options);
      // Where it differs: a kernel can pass the messages on, or there are copies to cut up.
      const bool fuses = route == Route::pairwise && same_node != SameNode::copy &&
                         (ranks_per_node == 0 || send == Path::nvshmem ||
                          (send == Path::mapped && receive == Path::mapped));
      const bool copies = route != Route::node && same_node == SameNode::off &&
                          (send == Path::staged || receive == Path::staged);
      options.schedule = Schedule::pipelined;
      if (!rig.device().uses_host_memory() && (fuses || copies)) policies.push_back(options);
    }
  };
  for (const SameNode same_node : {SameNode::off, SameNode::copy, SameNode::write}) {
    const bool shares = same_node != SameNode::off;
    if (shares) add(Path::staged, Path::staged, same_node, 0);
    if (shares && world_size() <= 2) continue;  // No message would take the network.
    for (const Path both : {Path::nccl, Path::nvshmem}) add(both, both, same_node, 2);
    for (const Path send : {Path::staged, Path::mapped, Path::direct}) {
      for (const Path receive : {Path::staged, Path::mapped, Path::direct}) {
        add(send, receive, same_node, 2);
      }
    }
  }

  const char* const share = std::getenv("SEAM_TEST_SHARE");
  if (share == nullptr) return policies;
  char* slash = nullptr;
  const std::size_t first = std::strtoul(share, &slash, 10);
  const std::size_t step = *slash == '/' ? std::strtoul(slash + 1, nullptr, 10) : 0;
  EXPECT_LT(first, step) << "SEAM_TEST_SHARE must be I/N, with I below N";
  std::vector<Options> kept;
  for (std::size_t k = first; k < policies.size() && step > 0; k += step)
    kept.push_back(policies[k]);
  return kept;
}

testing::AssertionResult fails(ErrorCode code, const std::vector<std::string>& words,
                               const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    const std::string message = error.what();
    bool as_expected = error.code() == code;
    for (const std::string& word : words) as_expected &= message.find(word) != std::string::npos;
    return testing::AssertionResult(as_expected)
           << "code " << static_cast<int>(error.code()) << ": " << message;
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace seam::test
