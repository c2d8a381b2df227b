// A new transport is one class and one row. This one is queued on a stream, as NCCL is, and so
// takes the stage loop down NCCL's paths on a machine without a GPU.
#include <atomic>
#include <cstring>
#include <thread>

#include "exchange/sums.hpp"
#include "support/deferred_device.hpp"
#include "transport/queued_channel.hpp"

namespace seam::test {
namespace {

using namespace detail;

// The stream's own thread moves the messages, through mailboxes in the host's shared memory.
class MailboxChannel final : public QueuedChannel {
 public:
  explicit MailboxChannel(const Connection& connection)
      : QueuedChannel(connection),
        device_(*connection.context.device),
        first_stage_(connection.stages.data()),
        host_(connection.context.comm.get(), {}),
        boxes_(connection.stages.begin(), connection.stages.end()),
        flags_(connect_node({host_, boxes_, connection.word_capacity})) {}

 private:
  void exchange(const StageLinks& links, std::size_t word_bytes, Stream stream) override {
    const Step step{static_cast<std::size_t>(&links - first_stage_), word_bytes};
    const StageLinks& boxes = boxes_[step.stage];
    const auto copy = [=](const std::vector<Link>& to, const std::vector<Link>& from) {
      for (std::size_t k = 0; k < to.size(); ++k) {
        std::memcpy(address_of(to[k].place, word_bytes), address_of(from[k].place, word_bytes),
                    to[k].words * word_bytes);
      }
    };
    const bool is_last =
        std::all_of(&boxes + 1, &std::as_const(boxes_).back() + 1, std::mem_fn(&StageLinks::empty));
    retry_on_stream(device_, stream, [=, this, &links, &boxes] {
      if (!flags_->acquire(step, {}, false)) return aborted_.load();
      copy(boxes.sends, links.sends);
      flags_->enqueue(step, {});
      return true;
    });
    retry_on_stream(device_, stream, [=, this, &links, &boxes] {
      if (!flags_->await(step, {0, boxes.receives.size()}, {}, false)) return aborted_.load();
      copy(links.receives, boxes.receives);
      if (is_last) flags_->release({});
      return true;
    });
  }

  void abort() noexcept override {
    aborted_ = true;
    device_.release(device_.allocate(1, Memory::device), 1,
                    Memory::device);  // Waits for the tasks.
  }

  Device& device_;
  const StageLinks* first_stage_;
  Context host_;
  std::vector<StageLinks> boxes_;
  std::unique_ptr<Channel> flags_;
  std::atomic<bool> aborted_ = false;
};

GatherScatter through_mailboxes(const Rig& rig, const Ids& ids, Options options) {
  options.send = options.receive = Path::staged;
  GatherScatter gs = rig.gather_scatter(ids, options);
  *std::ranges::find(Access::state(gs).context.transports, Path::staged, &Transport::path) = {
      Path::staged, {}, {Memory::device}, {Memory::device}, [](const Connection& connection) {
        return std::make_unique<MailboxChannel>(connection);
      }};
  return gs;
}

class QueuedChannels : public testing::Test {
 protected:
  void SetUp() override {
    if (backend() != Backend::host || world_size() == 1) GTEST_SKIP() << "for ranks on the host";
  }
};

TEST_F(QueuedChannels, GiveTheOraclesBitsOnEveryRoute) {
  const Oracle oracle(random_ids(world_size(), 1, false));
  std::vector<Bits> inputs;
  inputs.reserve(static_cast<std::size_t>(world_size()));
  for (int rank = 0; rank < world_size(); ++rank) {
    inputs.push_back(random_values(Type::float64, oracle.ids(rank).size(), unsigned(rank), false));
  }
  const Bits& mine = inputs[static_cast<std::size_t>(world_rank())];
  const Bits expected =
      oracle.result(Action::apply, Op::sum, Reduction::ordered, {}, inputs, world_rank(), mine);

  const Rig rig(true);
  for (const char* policy :
       {"route=pairwise,same_node=off", "route=crystal,same_node=off,timeout=60",
        "route=crystal,same_node=write,max_sharers=2", "route=node,same_node=copy,timeout=60"}) {
    Options options = parse_options(policy);
    options.ranks_per_node = 2;
    GatherScatter gs = through_mailboxes(rig, oracle.ids(world_rank()), options);
    gs.prepare(Type::float64, 1, 2);
    EXPECT_TRUE(gs.describe().stream_ordered) << policy;
    for (int round = 0; round < 3; ++round) {
      const DeviceVector<std::uint64_t> u(rig, mine);
      const DeviceVector<std::uint64_t> v(rig, mine);
      Pending pending = gs.start(reinterpret_cast<double*>(u.data()), Op::sum, rig.stream());
      gs.apply(reinterpret_cast<double*>(v.data()), Op::sum, rig.stream());
      pending.finish();
      EXPECT_TRUE(u.read() == expected && v.read() == expected) << policy;
    }
  }
}

TEST_F(QueuedChannels, ATimeoutEndsTheWaitAndSparesTheField) {
  const Rig rig(true);
  GatherScatter gs =
      through_mailboxes(rig, {1}, parse_options("route=pairwise,same_node=off,timeout=60"));
  expect_timeout_without_rank_one(rig, gs, world_size() == 2 ? "rank 1" : "the other ranks");
}

}  // namespace
}  // namespace seam::test
