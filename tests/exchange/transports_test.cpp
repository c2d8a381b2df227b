// Every route and transport under stress: calls back to back, a late rank and poisoned buffers.
// SEAM_TEST_ROUNDS sets the number of calls.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <numeric>
#include <thread>

#include "exchange/sums.hpp"
#include "runtime/engine.hpp"

namespace seam::test {
namespace {

std::size_t round_count() {
  const char* const text = std::getenv("SEAM_TEST_ROUNDS");
  return text != nullptr ? std::strtoul(text, nullptr, 10) : 12;
}

void dawdle_now_and_then(std::size_t round) {
  const auto late_rank = static_cast<int>(round / 2 % static_cast<std::size_t>(world_size()));
  if (round % 100 < 6 && round % 2 == 0 && world_rank() == late_rank) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

TEST(Transports, AllGiveTheOraclesBitsCallAfterCall) {
  const Oracle oracle(random_ids(world_size(), 1, false));
  const std::size_t points = oracle.ids(world_rank()).size();
  Bits before;
  Bits expected;
  for (std::size_t round = 0; round < round_count(); ++round) {
    const auto [mine, result] = sum_of_round(oracle, round);
    before.insert(before.end(), mine.begin(), mine.end());
    expected.insert(expected.end(), result.begin(), result.end());
  }

  const Rig rig(true);
  DeviceVector<std::uint64_t> fields(rig, before);
  // A call on these NaNs leaves them in every buffer along the way.
  const DeviceVector<double> poison(rig, std::vector<double>(points, NAN));
  for (const Options& options : every_policy(rig)) {
    GatherScatter gs = rig.gather_scatter(oracle.ids(world_rank()), options);
    fields.write(before);
    for (std::size_t round = 0; round < round_count(); ++round) {
      if (round % 50 == 0) gs.apply(poison.data(), Op::sum, rig.stream());
      dawdle_now_and_then(round);
      gs.apply(reinterpret_cast<double*>(fields.data() + round * points), Op::sum, rig.stream());
    }
    EXPECT_TRUE(fields.read() == expected) << to_string(options);
    EXPECT_EQ(gs.describe().route, options.route);
    EXPECT_EQ(gs.describe().schedule, world_size() > 1 ? options.schedule : Schedule::stepwise);
    EXPECT_EQ(gs.describe().same_node, world_size() > 1 ? options.same_node : SameNode::off);
    // Ranks that share a GPU take milliseconds a call, so a long run shows how far it has come.
    if (round_count() >= 100 && world_rank() == 0)
      std::fprintf(stderr, "done: %s\n", to_string(options).c_str());
  }
}

// A stream that waits for another rank must not hold up one that this rank's answer is queued on.
TEST(Transports, OperationsOnSeveralStreamsFinishInAnyOrder) {
  const Oracle oracle(random_ids(world_size(), 1, false));
  const auto [mine, expected] = sum_of_round(oracle, 0);

  // More streams than the 8 hardware queues that CUDA spreads them over.
  constexpr std::size_t count = 10;
  const Rig rig(true);
  std::deque<detail::OwnedStream> streams;
  std::deque<DeviceVector<std::uint64_t>> fields;
  for (std::size_t k = 0; k < count; ++k) {
    streams.emplace_back(rig.device());
    fields.emplace_back(rig, mine);
  }
  for (const Options& options : every_policy(rig)) {
    if (options.same_node == SameNode::off || options.send != Path::staged ||
        options.receive != Path::staged) {
      continue;
    }
    GatherScatter gs = rig.gather_scatter(oracle.ids(world_rank()), options);
    gs.prepare(Type::float64, 1, count);
    for (auto& field : fields) field.write(mine);
    std::vector<Pending> pending(count);
    for (std::size_t k = 0; k < count; ++k) {
      dawdle_now_and_then(k);
      pending[k] = gs.start(reinterpret_cast<double*>(fields[k].data()), Op::sum, streams[k]);
    }
    for (std::size_t k = 0; k < count; ++k) pending[(7 * k + 9) % count].finish();
    for (std::size_t k = 0; k < count; ++k) {
      rig.device().synchronize(streams[k]);
      EXPECT_TRUE(fields[k].read() == expected) << to_string(options) << ", stream " << k;
    }
  }
}

// MPI libraries take other paths once a message is too long to be sent at once.
TEST(Transports, LongMessagesArriveAlsoFromARankToItself) {
  constexpr std::size_t words = 20'000;
  std::vector<std::int64_t> all(words);
  std::iota(all.begin(), all.end(), 0);
  const int previous = (world_rank() + world_size() - 1) % world_size();
  std::vector<IndexList> sends{{world_rank(), all}};
  std::vector<IndexList> receives = sends;
  if (world_size() > 1) {
    sends.push_back({(world_rank() + 1) % world_size(), all});
    receives.push_back({previous, all});
  }
  std::vector<std::int64_t> before = all;
  std::vector<std::int64_t> expected = all;
  for (std::size_t k = 0; k < words; ++k) {
    before[k] *= 1 + world_rank();
    expected[k] *= 2 * (1 + world_rank()) + (world_size() > 1 ? 1 + previous : 0);
  }

  const Rig rig(true);
  for (const Options& options : every_policy(rig)) {
    if (options.route != Route::pairwise) continue;
    DeviceVector<std::int64_t> u(rig, before);
    rig.exchange(sends, receives, options).apply(u, u, Op::sum, rig.stream());
    EXPECT_TRUE(u.read() == expected) << to_string(options);
  }
}

// Nothing comes back up a chain, so only acknowledgements hold a fast sender back. Two segments go
// to the next rank, one to the last, and one to the rank itself.
detail::Pattern chain_pattern(int rank, int ranks) {
  detail::Pattern pattern{{{rank, 3, 2}}, {{rank, 3, 2}}};
  if (rank + 1 < ranks)
    pattern.sends.insert(pattern.sends.end(), {{rank + 1, 1, 5}, {rank + 1, 0, 3}});
  if (rank > 0)
    pattern.receives.insert(pattern.receives.end(), {{rank - 1, 0, 3}, {rank - 1, 1, 5}});
  if (rank == 0) pattern.sends.push_back({ranks - 1, 2, 4});
  if (rank == ranks - 1) pattern.receives.push_back({0, 2, 4});
  return pattern;
}

// The words of all rounds, segment after segment.
Bits chain_words(const std::vector<detail::Segment>& segments, bool sent) {
  Bits words;
  for (std::uint64_t round = 0; round < round_count(); ++round) {
    for (const detail::Segment& segment : segments) {
      const auto origin = static_cast<std::uint64_t>(sent ? world_rank() : segment.peer);
      for (std::uint64_t word = 0; word < segment.words; ++word) {
        words.push_back(round << 32 | origin << 16 | unsigned(segment.channel) << 8 | word);
      }
    }
  }
  return words;
}

TEST(Transports, SegmentsArriveOneByOneThroughPoisonedBuffers) {
  constexpr std::size_t word = sizeof(std::uint64_t);
  const Rig rig(true);
  detail::Device& device = rig.device();
  const Stream stream = rig.stream();
  const detail::Pattern pattern = chain_pattern(world_rank(), world_size());
  const Bits expected = chain_words(pattern.receives, false);
  const DeviceVector<std::uint64_t> outgoing(rig, chain_words(pattern.sends, true));
  DeviceVector<std::uint64_t> incoming(rig, Bits(expected.size()));

  for (const Options& options : every_policy(rig)) {
    detail::Context context(MPI_COMM_WORLD, rig.with_backend(options), rig.given());
    detail::Engine engine(context, {pattern});
    engine.prepare(word, 1, 0, {});
    detail::Transfer& transfer = *engine.rounds(word, 0).front();
    incoming.write(Bits(expected.size()));
    const std::uint64_t* from = outgoing.data();
    std::uint64_t* to = incoming.data();
    for (std::size_t round = 0; round < round_count(); ++round) {
      transfer.open(word, stream);
      for (std::size_t k = 0; k < pattern.sends.size(); from += pattern.sends[k++].words) {
        device.copy(address_of(transfer.send_places().on_host[k], word), from,
                    pattern.sends[k].words * word, stream);
      }
      transfer.send(stream);
      dawdle_now_and_then(round);
      for (std::size_t k = 0; k < pattern.receives.size(); to += pattern.receives[k++].words) {
        while (round % 100 == 3 && !transfer.test(k)) std::this_thread::yield();
        transfer.await(k, stream);
        void* const inbox = address_of(transfer.receive_places().on_host[k], word);
        device.copy(to, inbox, pattern.receives[k].words * word, stream);
        device.fill(inbox, 0xff, pattern.receives[k].words * word, stream);
      }
      transfer.close(stream);
    }
    EXPECT_TRUE(incoming.read() == expected) << to_string(options);
  }
}

}  // namespace
}  // namespace seam::test
