#include "route/collective.hpp"

#include <gtest/gtest.h>

#include "route/failures.hpp"
#include "route/patterns.hpp"
#include "route/router.hpp"
#include "support/world.hpp"

namespace seam::test {
namespace {

using namespace detail;

std::string plan_text(const Plan& plan) {
  std::string text = concat("columns ", plan.column_words[0], " ", plan.column_words[1]);
  for (const Departure& departure : plan.departures) {
    text += concat(departure.kept ? " kept " : " out ", departure.offset);
  }
  for (const Stage& stage : plan.stages) {
    text += concat("\nlevel ", stage.level, " column ", stage.column);
    for (const auto* runs : {&stage.send_list, &stage.keep_list}) {
      text += "\nruns";
      for (const Run& run : *runs) text += concat(" ", run.from, ">", run.to, "+", run.words);
    }
    for (const auto* messages : {&stage.sends, &stage.receives}) {
      text += "\nmessages";
      for (const Message& m : *messages) text += concat(" ", m.peer, "@", m.offset, "+", m.words);
    }
  }
  for (const std::uint64_t arrival : plan.arrivals) text += concat(" in ", arrival);
  return text;
}

struct RandomCase {
  explicit RandomCase(unsigned seed)
      : random(seed),
        sends(random_sends(world_size(), seed % 2 == 0 ? 12 : 2, random)),
        receives(shuffled_receives(sends, random)),
        nodes(random_nodes(world_size(), 3, random)) {}

  [[nodiscard]] Plan plan(const Communicator& comm, Route route) const {
    const Node& node = *std::find_if(nodes.begin(), nodes.end(),
                                     [&](const Node& each) { return each.holds(comm.rank()); });
    return plan_route(comm, node, route, sends[rank], receives[rank]);
  }

  std::size_t rank = static_cast<std::size_t>(world_rank());
  std::mt19937 random;
  Traffic sends;
  Traffic receives;
  std::vector<Node> nodes;
};

TEST(Router, DeliversEveryRecordInOrder) {
  struct Letter {
    int to;
    int from;
    int number;
  };
  const Communicator comm(MPI_COMM_WORLD);
  const auto count = [](int from, int to) { return (from + 2 * to) % 3 * 4000; };
  std::vector<Letter> letters;
  for (int number = 0; number < 8000; ++number) {
    for (int to = 0; to < comm.size(); ++to) {
      if (number < count(comm.rank(), to)) letters.push_back({to, comm.rank(), number});
    }
  }
  std::vector<int> heard(static_cast<std::size_t>(comm.size()));
  int misplaced = 0;
  for (const Letter& letter : Router(comm).deliver(letters)) {
    const int number = heard.at(static_cast<std::size_t>(letter.from))++;
    if (letter.to != comm.rank() || letter.number != number) ++misplaced;
  }
  EXPECT_EQ(misplaced, 0);
  for (int from = 0; from < comm.size(); ++from) {
    EXPECT_EQ(heard[static_cast<std::size_t>(from)], count(from, comm.rank()));
  }
}

TEST(Router, TimesOutIfARankStaysAway) {
  if (world_size() == 1) GTEST_SKIP() << "needs a second rank";
  const Communicator comm(MPI_COMM_WORLD, 0.3);
  const auto route = [&] {
    Router router(comm);
    if (comm.rank() == 1) {
      router.settle();  // Which the others never reach.
    } else {
      std::ignore = router.deliver(std::vector<Hop>(3, {.to = 1}));
    }
  };
  expect_error(route, ErrorCode::timeout, "timed out");
}

TEST(PlanRoute, MatchesThePlansOfOneProcess) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    const Communicator comm(MPI_COMM_WORLD, seed < 2 ? 300 : 0);  // Waits differ under a timeout.
    const RandomCase c(seed);
    check_segments(comm, c.sends[c.rank], c.receives[c.rank]);
    for (const Route route : {Route::pairwise, Route::crystal, Route::node}) {
      EXPECT_EQ(plan_text(c.plan(comm, route)),
                plan_text(plan_in_process(route, c.nodes, c.sends, c.receives)[c.rank]));
    }
  }
}

TEST(PlanRoute, RefusesAnOversizedMessageOnAllRanks) {
  const Communicator comm(MPI_COMM_WORLD);
  RandomCase c(0);
  c.sends.back().push_back({0, 7, limits::words_per_message + 1});
  c.receives = receives_of(c.sends);
  for (const Route route : {Route::pairwise, Route::crystal, Route::node}) {
    expect_error([&] { std::ignore = c.plan(comm, route); }, ErrorCode::limit_exceeded,
                 "more than 2147483647 words");
  }
}

TEST(PlanRoute, AnAllocationFailureReachesAllRanks) {
  const Communicator comm(MPI_COMM_WORLD);
  const RandomCase c(2);
  const int victim = (comm.size() + 1) / 2 % comm.size();  // It has the second source, if any has.
  expect_allocation_failures_to_spread(
      [&] { check_segments(comm, c.sends[c.rank], c.receives[c.rank]); }, victim);
  for (const Route route : {Route::pairwise, Route::crystal, Route::node}) {
    expect_allocation_failures_to_spread([&] { std::ignore = c.plan(comm, route); }, victim);
  }
}

TEST(CheckSegments, NamesBothRanksOnAllRanks) {
  const Communicator comm(MPI_COMM_WORLD);
  const int last = comm.size() - 1;
  using Segments = std::vector<Segment>;
  const auto expect = [&](Segments sends, Segments receives, ErrorCode code,
                          const std::string& text) {
    if (comm.rank() != last) sends.clear();
    if (comm.rank() != 0) receives.clear();
    expect_error([&] { check_segments(comm, sends, receives); }, code, text);
  };
  const std::string sender = concat("rank ", last, " sends ");
  expect({{0, 0, 5}}, {{last, 0, 4}}, ErrorCode::mismatch,
         sender + "5 words to rank 0, which expects 4");
  expect({{0, 0, 5}}, {}, ErrorCode::mismatch, sender + "5 words to rank 0, which expects 0");
  expect({}, {{last, 0, 4}}, ErrorCode::mismatch, sender + "0 words to rank 0, which expects 4");
  expect({{0, 1, 4}}, {{last, 2, 4}}, ErrorCode::mismatch, "on channel 1");
  expect({{last + 1, 0, 1}}, {}, ErrorCode::invalid_argument, concat("send to rank ", last + 1));
  expect({}, {{-1, 0, 1}}, ErrorCode::invalid_argument, "receive from rank -1");
  expect({{0, 0, 1}, {0, 0, 2}}, {}, ErrorCode::invalid_argument, "twice");
  expect({{0, 0, 0}}, {}, ErrorCode::invalid_argument, "no words");
}

}  // namespace
}  // namespace seam::test
