// A plan says how one rank's segments reach their destinations. It is plain data, counted in
// words, and knows nothing of word sizes, memory or MPI.
//
// Words at rest lie in one of two columns. A stage that sends gathers its messages into an outbox
// and what stays into the other column; arrivals are appended after that. A stage that sends
// nothing appends in place. The first stage gathers nothing: the client packs each segment
// straight to where `Plan::departures` says.
#pragma once

#include <cstdint>
#include <vector>

namespace seam::detail {

/// All that one rank sends to, or receives from, one peer on one channel. Never empty or split.
struct Segment {
  int peer = 0;
  int channel = 0;
  std::uint64_t words = 0;
};

/// Consecutive words to copy. A run lies within one message, or one stretch of kept words, at both
/// ends, so a transport may move any message to memory of its own.
struct Run {
  std::uint64_t from = 0;
  std::uint64_t to = 0;
  std::uint64_t words = 0;
};

/// Never empty. A stage has at most one per peer each way, in ascending order of `offset`.
struct Message {
  int peer = 0;
  std::uint64_t offset = 0;  ///< In the stage's outbox, or in its column. Messages lie end to end.
  std::uint64_t words = 0;
};

struct Stage {
  int level = 0;   ///< Below `Plan::max_levels`. The same at both ends of a message.
  int column = 0;  ///< Holds this rank's words after the stage. The first stage's is 0.
  std::vector<Run> send_list{};  ///< From the previous stage's column to the outbox.
  std::vector<Run> keep_list{};  ///< From the previous stage's column to this one's.
  std::vector<Message> sends{};
  std::vector<Message> receives{};
};

struct Departure {
  bool kept = false;  ///< In column 0, rather than in the first stage's outbox.
  std::uint64_t offset = 0;
};

struct Plan {
  static constexpr int max_levels = 32;

  std::vector<Stage> stages{};          ///< Idle stages are dropped, so there may be none.
  std::vector<Departure> departures{};  ///< For each sent segment, in the client's order.
  /// For each received segment, in the client's order: its offset in the last stage's column.
  std::vector<std::uint64_t> arrivals{};
  std::uint64_t column_words[2] = {0, 0};
};

}  // namespace seam::detail
