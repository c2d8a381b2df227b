// Messages through MPI. All but short sends are persistent requests.
#include <limits>

#include "transport/context.hpp"

namespace seam::detail {
namespace {

// The sends, or the receives, of one stage.
class Requests {
 public:
  Requests(const Connection& connection, std::span<const Link> links, bool sends)
      : context_(connection.context),
        comm_(connection.context.comm.get()),
        first_tag_(connection.first_tag),
        links_(links),
        sends_(sends) {
    for (const Link& link : links) peers_.push_back(link.peer);
    completed_.resize(links.size());
  }
  Requests(const Requests&) = delete;
  Requests& operator=(const Requests&) = delete;

  ~Requests() {
    if (!mpi_is_running()) return;
    for (MPI_Request& request : active_ && !sends_ ? requests_ : std::span<MPI_Request>{}) {
      int done = 0;
      if (MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0) {
        MPI_Cancel(&request);
      }
    }
    for (auto& entry : requests_by_word_bytes_) {
      for (MPI_Request& request : entry.second) {
        if (request != MPI_REQUEST_NULL) MPI_Request_free(&request);
      }
    }
  }

  [[nodiscard]] LinkRange all() const { return {0, links_.size()}; }

  std::span<MPI_Request> reserve(std::size_t word_bytes) {
    std::vector<MPI_Request>& requests = requests_by_word_bytes_[word_bytes];
    while (requests.size() < links_.size()) {
      requests.push_back(make_request(links_[requests.size()], word_bytes));
    }
    return requests;
  }

  void start(std::size_t word_bytes, LinkRange range) {
    if (range.count == 0) return;
    if (word_bytes != word_bytes_) requests_ = reserve(word_bytes);
    word_bytes_ = word_bytes;
    active_ = true;
    for (std::size_t k = range.first; k < range.first + range.count; ++k) {
      const Link& link = links_[k];
      if (is_short_send(link, word_bytes)) {
        check_mpi(
            MPI_Isend(address_of(link.place, word_bytes), static_cast<int>(link.words * word_bytes),
                      MPI_BYTE, link.peer, first_tag_ + link.level, comm_, &requests_[k]),
            "MPI_Isend");
      } else {
        check_mpi(MPI_Start(&requests_[k]), "MPI_Start");
      }
    }
  }

  void cancel() {
    if (!active_) return;
    for (MPI_Request& request : requests_) check_mpi(MPI_Cancel(&request), "MPI_Cancel");
    complete(all(), true);
  }

  bool complete(LinkRange range, bool block) {
    if (!active_) return true;
    const std::span<MPI_Request> requests = requests_.subspan(range.first, range.count);
    // Reading the clock twice would add a fifth to the shortest exchanges, so brief waits go
    // uncounted.
    constexpr int untimed_tests = 8;
    int done = 0;
    for (int test = 0; test < (block ? untimed_tests : 1) && done == 0; ++test) {
      check_mpi(
          MPI_Testall(static_cast<int>(range.count), requests.data(), &done, MPI_STATUSES_IGNORE),
          "MPI_Testall");
    }
    if (done == 0 && !block) return false;
    if (done == 0) {
      const WaitTimer timer(context_.counters);
      context_.comm.wait(requests, std::span(peers_).subspan(range.first));
    }
    active_ = range.count < links_.size();
    return true;
  }

  void poll(std::span<char> in) {
    int count = 0;
    check_mpi(MPI_Testsome(static_cast<int>(requests_.size()), requests_.data(), &count,
                           completed_.data(), MPI_STATUSES_IGNORE),
              "MPI_Testsome");
    // MPI reports a request once, and none that `complete` has seen.
    if (count == MPI_UNDEFINED) {
      std::ranges::fill(in, 1);
      return;
    }
    for (const int link : std::span(completed_.data(), static_cast<std::size_t>(count))) {
      in[static_cast<std::size_t>(link)] = 1;
    }
  }

  [[nodiscard]] std::optional<int> late_peer() const {
    for (std::size_t k = 0; active_ && k < requests_.size(); ++k) {
      int done = 0;
      check_mpi(MPI_Request_get_status(requests_[k], &done, MPI_STATUS_IGNORE),
                "MPI_Request_get_status");
      if (done == 0) return peers_[k];
    }
    return {};
  }

 private:
  // Open MPI completes a short MPI_Isend at once, but a persistent send only when the peer has read
  // it.
  [[nodiscard]] bool is_short_send(const Link& link, std::size_t word_bytes) const {
    constexpr std::uint64_t short_bytes = 1024;
    return sends_ && link.words * word_bytes <= short_bytes;
  }

  [[nodiscard]] MPI_Request make_request(const Link& link, std::size_t word_bytes) const {
    if (is_short_send(link, word_bytes)) return MPI_REQUEST_NULL;
    // MPI counts in an int. A longer message is counted in words, which the planner has bounded.
    MPI_Datatype unit = MPI_BYTE;
    std::uint64_t count = link.words * word_bytes;
    if (count > std::numeric_limits<int>::max()) {
      check_mpi(MPI_Type_contiguous(static_cast<int>(word_bytes), MPI_BYTE, &unit),
                "MPI_Type_contiguous");
      check_mpi(MPI_Type_commit(&unit), "MPI_Type_commit");
      count = link.words;
    }
    void* const data = address_of(link.place, word_bytes);
    const int length = static_cast<int>(count);
    const int tag = first_tag_ + link.level;
    MPI_Request request = MPI_REQUEST_NULL;
    if (sends_) {
      check_mpi(MPI_Send_init(data, length, unit, link.peer, tag, comm_, &request),
                "MPI_Send_init");
    } else {
      check_mpi(MPI_Recv_init(data, length, unit, link.peer, tag, comm_, &request),
                "MPI_Recv_init");
    }
    if (unit != MPI_BYTE) check_mpi(MPI_Type_free(&unit), "MPI_Type_free");
    return request;
  }

  TransportContext& context_;
  MPI_Comm comm_;
  int first_tag_;
  std::span<const Link> links_;
  bool sends_;
  std::vector<int> peers_;
  std::vector<int> completed_;
  std::map<std::size_t, std::vector<MPI_Request>> requests_by_word_bytes_;
  std::span<MPI_Request> requests_;
  std::size_t word_bytes_ = 0;
  bool active_ = false;
};

class MpiChannel final : public Channel {
 public:
  explicit MpiChannel(const Connection& connection) : Channel({.needs_host = true}) {
    for (const StageLinks& links : connection.stages) {
      stages_.push_back(std::make_unique<Stage>(connection, links));
    }
  }

  void reserve(std::size_t word_bytes) override {
    for (const auto& stage : stages_) {
      stage->sends.reserve(word_bytes);
      stage->receives.reserve(word_bytes);
    }
  }

  void post_receives(std::size_t word_bytes) override { post(0, word_bytes); }

  void withdraw() override {
    stages_[0]->receives.cancel();
    posted_ = 0;
  }

  void start(const Step& step, LinkRange sends) override {
    post(step.stage, step.word_bytes);
    stages_[step.stage]->sends.start(step.word_bytes, sends);
  }

  bool test(const Step& step, LinkRange receives) override {
    return await(step, receives, {}, false);
  }

  void poll(const Step& step, std::span<char> in) override {
    stages_[step.stage]->receives.poll(in);
  }

  bool await(const Step& step, LinkRange receives, Stream /*stream*/, bool block) override {
    return stages_[step.stage]->receives.complete(receives, block);
  }

  void release(Stream /*stream*/) override { posted_ = 0; }

  bool drain(bool block) override {
    return std::ranges::all_of(stages_, [&](const auto& stage) {
      return stage->receives.complete(stage->receives.all(), block) &&
             stage->sends.complete(stage->sends.all(), block);
    });
  }

  [[nodiscard]] std::optional<int> late_peer(const Step& step) override {
    const std::optional<int> sender = stages_[step.stage]->receives.late_peer();
    return sender ? sender : stages_[step.stage]->sends.late_peer();
  }

 private:
  struct Stage {
    Stage(const Connection& connection, const StageLinks& links)
        : sends(connection, links.sends, true), receives(connection, links.receives, false) {}

    Requests sends;
    Requests receives;
  };

  void post(std::size_t stage, std::size_t word_bytes) {
    if (stage < posted_) return;
    Requests& receives = stages_[stage]->receives;
    receives.start(word_bytes, receives.all());
    posted_ = stage + 1;
  }

  std::vector<std::unique_ptr<Stage>> stages_;
  std::size_t posted_ = 0;  // Stages whose receives this operation has posted.
};

}  // namespace

std::unique_ptr<Channel> connect_mpi(const Connection& connection) {
  std::unique_ptr<Channel> channel;
  connection.context.comm.collectively([&] { channel = std::make_unique<MpiChannel>(connection); });
  return channel;
}

}  // namespace seam::detail
