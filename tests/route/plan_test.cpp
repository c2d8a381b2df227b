// Plans all ranks in one process, and runs the plans word by word.
#include <gtest/gtest.h>

#include <bit>
#include <map>
#include <seam/error.hpp>
#include <stdexcept>
#include <tuple>

#include "route/patterns.hpp"

namespace seam::test {
namespace {

using namespace detail;

void require(bool holds, const char* rule) {
  if (!holds) throw std::logic_error(rule);
}

struct Word {
  std::uint64_t name = 0;  // 0 marks an empty place.
  int piece = 0;           // The message, or stretch of kept words, that it lies in.
};
using Words = std::vector<Word>;

std::uint64_t word_name(int origin, int destination, int channel, std::uint64_t k) {
  return 1 + k + 64 * static_cast<std::uint64_t>(channel + 4L * (origin + 8192L * destination));
}

// Words are moved, never copied, so one that is read twice or overwritten breaks a rule.
void move_word(Word& from, Word& to, int piece) {
  require(from.name != 0, "only words that are there are read");
  require(to.name == 0, "no word is overwritten");
  to = {std::exchange(from.name, 0), piece};
}

bool is_drained(const Words& words) {
  return std::all_of(words.begin(), words.end(), [](const Word& word) { return word.name == 0; });
}

class PlayedRank {
 public:
  using Mail = std::map<std::pair<int, int>, Words>;  // By sender and receiver.

  PlayedRank(int rank, const Plan& plan, const std::vector<Segment>& sends)
      : rank_(rank),
        plan_(plan),
        columns_{Words(plan.column_words[0]), Words(plan.column_words[1])} {
    if (!plan.stages.empty()) open_outbox(plan.stages.front());
    require(plan.departures.size() == sends.size(), "each segment departs");
    for (std::size_t s = 0; s < sends.size(); ++s) {
      Words& buffer = plan.departures[s].kept ? columns_[0] : outbox_;
      for (std::uint64_t k = 0; k < sends[s].words; ++k) {
        Word word{word_name(rank, sends[s].peer, sends[s].channel, k)};
        move_word(word, buffer.at(plan.departures[s].offset + k), 0);
      }
    }
  }

  void send(int level, Mail& mail) {
    const Stage* stage = stage_at(level);
    if (stage == nullptr) return;
    require(!stage->sends.empty() || !stage->receives.empty(), "idle stages are dropped");
    if (next_ == 0 || stage->sends.empty()) {
      require(stage->column == column_ && stage->send_list.empty() && stage->keep_list.empty(),
              "first stages, and those that send nothing, work in place");
    } else {
      require(stage->column == 1 - column_, "a stage that sends changes columns");
      open_outbox(*stage);
      gather(stage->send_list, outbox_);
      std::fill(columns_[1 - column_].begin(), columns_[1 - column_].end(), Word{});
      gather(stage->keep_list, columns_[1 - column_]);
      require(is_drained(columns_[column_]), "each word is sent or kept");
      column_ = stage->column;
    }
    for (const Message& message : stage->sends) {
      const auto [letter, is_new] = mail.try_emplace({rank_, message.peer}, message.words);
      require(is_new && message.words > 0, "one message a peer, never empty");
      for (std::uint64_t k = 0; k < message.words; ++k) {
        move_word(outbox_.at(message.offset + k), letter->second[k], 0);
      }
    }
  }

  void receive(int level, Mail& mail) {
    const Stage* stage = stage_at(level);
    if (stage == nullptr) return;
    for (const Message& message : stage->receives) {
      auto letter = mail.extract({message.peer, rank_});
      require(letter && letter.mapped().size() == message.words, "both ends agree on a message");
      require(message.offset == 0 || columns_[column_].at(message.offset - 1).name != 0,
              "arrivals are appended");
      ++pieces_;
      for (std::uint64_t k = 0; k < message.words; ++k) {
        move_word(letter.mapped()[k], columns_[column_].at(message.offset + k), pieces_);
      }
    }
    ++next_;
  }

  void unpack(const std::vector<Segment>& receives) {
    require(next_ == plan_.stages.size(), "levels ascend");
    require(plan_.arrivals.size() == receives.size(), "each segment arrives");
    for (std::size_t s = 0; s < receives.size(); ++s) {
      for (std::uint64_t k = 0; k < receives[s].words; ++k) {
        const std::uint64_t name =
            std::exchange(columns_[column_].at(plan_.arrivals[s] + k).name, 0);
        require(name == word_name(receives[s].peer, rank_, receives[s].channel, k),
                "each word arrives in its place");
      }
    }
    require(is_drained(columns_[0]) && is_drained(columns_[1]) && is_drained(outbox_),
            "no word is left over");
  }

 private:
  [[nodiscard]] const Stage* stage_at(int level) const {
    const bool due = next_ < plan_.stages.size() && plan_.stages[next_].level == level;
    return due ? &plan_.stages[next_] : nullptr;
  }

  void open_outbox(const Stage& stage) {
    outbox_.clear();
    for (const Message& message : stage.sends) {
      require(message.offset == outbox_.size(), "messages lie end to end");
      outbox_.resize(outbox_.size() + message.words, {0, ++pieces_});
    }
  }

  void gather(const std::vector<detail::Run>& runs, Words& target) {
    Words& source = columns_[column_];
    const auto one_piece = [&](const detail::Run& run, std::uint64_t k) {
      return source.at(run.from + k).piece == source.at(run.from).piece &&
             target.at(run.to + k).piece == target.at(run.to).piece;
    };
    const detail::Run* last = nullptr;
    for (const detail::Run& run : runs) {
      require(
          last == nullptr || last->from + last->words != run.from || !one_piece(*last, last->words),
          "runs are as long as they may be");
      for (std::uint64_t k = 0; k < run.words; ++k) {
        require(one_piece(run, k), "a run lies within one piece at both ends");
        move_word(source[run.from + k], target[run.to + k], target[run.to + k].piece);
      }
      last = &run;
    }
  }

  int rank_;
  const Plan& plan_;
  Words columns_[2];
  Words outbox_;
  int column_ = 0;
  int pieces_ = 0;
  std::size_t next_ = 0;
};

void play(const std::vector<Plan>& plans, const Traffic& sends, const Traffic& receives) {
  std::vector<PlayedRank> ranks;
  ranks.reserve(plans.size());
  for (std::size_t rank = 0; rank < plans.size(); ++rank) {
    ranks.emplace_back(static_cast<int>(rank), plans[rank], sends[rank]);
  }
  for (int level = 0; level < Plan::max_levels; ++level) {
    PlayedRank::Mail mail;
    for (PlayedRank& rank : ranks) rank.send(level, mail);
    for (PlayedRank& rank : ranks) rank.receive(level, mail);
    require(mail.empty(), "each message is received");
  }
  for (std::size_t rank = 0; rank < plans.size(); ++rank) ranks[rank].unpack(receives[rank]);
}

std::vector<int> peers_sent_to(const Plan& plan) {
  std::vector<int> peers;
  for (const Stage& stage : plan.stages) {
    for (const Message& message : stage.sends) peers.push_back(message.peer);
  }
  return peers;
}

void require_one_message_between_nodes(const std::vector<Plan>& plans,
                                       const std::vector<Node>& nodes) {
  std::vector<std::size_t> node_of(plans.size());
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    for (const int rank : nodes[node].ranks) node_of[static_cast<std::size_t>(rank)] = node;
  }
  std::set<std::pair<std::size_t, std::size_t>> pairs;
  for (std::size_t rank = 0; rank < plans.size(); ++rank) {
    for (const int peer : peers_sent_to(plans[rank])) {
      const std::size_t there = node_of[static_cast<std::size_t>(peer)];
      require(there == node_of[rank] || pairs.emplace(node_of[rank], there).second,
              "a node sends another at most one message");
    }
  }
}

void check_random_pattern(int ranks, unsigned most_segments) {
  std::mt19937 random(static_cast<unsigned>(ranks) * 1000 + most_segments);
  const Traffic sends = random_sends(ranks, most_segments, random);
  const Traffic receives = shuffled_receives(sends, random);
  const std::vector<Node> nodes = random_nodes(ranks, 9, random);
  const auto levels = static_cast<std::size_t>(std::bit_width(static_cast<unsigned>(ranks - 1)));
  for (const Route route : {Route::pairwise, Route::crystal, Route::node}) {
    const std::vector<Plan> plans = plan_in_process(route, nodes, sends, receives);
    play(plans, sends, receives);
    for (const Plan& plan : plans) {
      require(route != Route::pairwise || plan.stages.size() <= 1, "pairwise has one stage");
      require(route != Route::crystal || peers_sent_to(plan).size() <= levels,
              "crystal sends at most ceil(log2 P) messages");
    }
    if (route == Route::node) require_one_message_between_nodes(plans, nodes);
  }
}

std::vector<Plan> plans_for(Route route, const Traffic& sends, int ranks_per_node = 1) {
  return plan_in_process(route, consecutive_nodes(static_cast<int>(sends.size()), ranks_per_node),
                         sends, receives_of(sends));
}

TEST(Plan, EveryWordArrivesOnceOnUpTo130Ranks) {
  for (int ranks = 1; ranks <= 130; ++ranks) {
    for (const unsigned most_segments : {1U, 12U}) {
      ASSERT_NO_THROW(check_random_pattern(ranks, most_segments)) << ranks << " ranks";
    }
  }
}

TEST(Plan, EveryWordArrivesOnceOn4096Ranks) { EXPECT_NO_THROW(check_random_pattern(4096, 12)); }

TEST(Plan, NoTrafficHasNoStages) {
  for (const Route route : {Route::pairwise, Route::crystal, Route::node}) {
    for (const Plan& plan : plans_for(route, Traffic(7), 2)) EXPECT_TRUE(plan.stages.empty());
  }
}

TEST(Plan, OwnSegmentsTravelOnlyOnThePairwiseRoute) {
  const Traffic sends{{{0, 0, 3}}, {}};
  EXPECT_EQ(peers_sent_to(plans_for(Route::pairwise, sends)[0]), std::vector{0});
  EXPECT_TRUE(plans_for(Route::crystal, sends)[0].stages.empty());
  EXPECT_TRUE(plans_for(Route::node, sends)[0].stages.empty());
}

TEST(Plan, MirrorPairingTakesAChainInOneHop) {
  Traffic sends(64);
  for (int rank = 0; rank < 63; ++rank) sends[static_cast<std::size_t>(rank)] = {{rank + 1, 0, 1}};
  const std::vector<Plan> plans = plans_for(Route::crystal, sends);
  for (int rank = 0; rank < 63; ++rank) {
    EXPECT_EQ(peers_sent_to(plans[static_cast<std::size_t>(rank)]), std::vector{rank + 1});
  }
}

TEST(Plan, AnOddSplitHasASecondSource) {
  const std::vector<Plan> plans = plans_for(Route::crystal, {{}, {{3, 0, 1}}, {{3, 0, 2}}, {}, {}});
  ASSERT_EQ(plans[3].stages.size(), 1U);
  const std::vector<Message>& receives = plans[3].stages[0].receives;
  ASSERT_EQ(receives.size(), 2U);
  EXPECT_EQ(std::pair(receives[0].peer, receives[1].peer), std::pair(1, 2));
}

TEST(Plan, GatewaysAreSpreadOverANode) {
  const Node node = consecutive_nodes(8, 8).front();
  std::map<int, int> load;
  for (int other = 1; other <= 512; ++other) ++load[gateway(node, 8 * other)];
  for (const int rank : node.ranks) EXPECT_NEAR(load[rank], 64, 32);
}

TEST(Plan, RefusesBuffersPastTheLimit) {
  constexpr std::uint64_t most = limits::words_per_message;
  const Traffic message{{{1, 0, most + 1}}, {}};
  const Traffic outbox{{{2, 0, most}, {3, 0, 1}}, {}, {}, {}};
  const Traffic column{{{2, 0, most}}, {{2, 0, 1}}, {}};
  const Traffic wrapping{{{1, 0, 2}, {1, 1, ~std::uint64_t{0}}}, {}};
  for (const Route route : {Route::pairwise, Route::crystal, Route::node}) {
    EXPECT_NO_THROW(plans_for(route, {{{1, 0, most}}, {}}));
    for (const Traffic& sends : {message, outbox, column, wrapping}) {
      try {
        plans_for(route, sends);
        ADD_FAILURE() << "planned";
      } catch (const Error& error) {
        EXPECT_EQ(error.code(), ErrorCode::limit_exceeded);
      }
    }
  }
}

}  // namespace
}  // namespace seam::test
