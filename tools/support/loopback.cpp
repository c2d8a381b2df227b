#include "tools/support/loopback.hpp"

#include <map>
#include <numeric>

#include "gather_scatter/state.hpp"
#include "runtime/access.hpp"
#include "tools/mesh/numbering.hpp"

namespace seam::tool {
namespace {

using detail::fail;
using detail::Index;

// A direction has a digit for each axis, in base 3: 0 is down, 1 is level and 2 is up.
class LoopbackBox {
 public:
  LoopbackBox(std::vector<std::size_t> extents, int order)
      : extents_(std::move(extents)), order_(static_cast<std::size_t>(order)) {}

  [[nodiscard]] int neighbours() const { return extents_.size() == 3 ? 26 : 8; }

  /// The neighbours are ranks 1 and up, in the order of their directions. So opposite ones add up
  /// to one more than their number.
  [[nodiscard]] int opposite(int rank) const { return neighbours() + 1 - rank; }

  [[nodiscard]] std::size_t points() const {
    return std::accumulate(extents_.begin(), extents_.end(), per_element(), std::multiplies<>());
  }

  struct Position {
    std::size_t node = 0;      ///< In the box with its sides kept apart.
    std::vector<int> sharers;  ///< Ascending, this rank first. Empty inside the box.
    int owner = 0;             ///< The sharer that has it on upper sides only.
  };

  [[nodiscard]] Position position(std::size_t point) const {
    Position found;
    std::size_t element = point / per_element();
    std::size_t within = point % per_element();
    const int level = neighbours() / 2;
    int digit = 1;
    int owner = level;
    for (const std::size_t extent : extents_) {
      const std::size_t x = element % extent * order_ + within % (order_ + 1);
      found.node = found.node * (extent * order_ + 1) + x;
      if (x % (extent * order_) == 0) {
        if (found.sharers.empty()) found.sharers = {level};
        for (std::size_t k = found.sharers.size(); k-- > 0;) {
          found.sharers.push_back(found.sharers[k] + (x == 0 ? -digit : digit));
        }
      }
      if (x == 0) owner -= digit;
      element /= extent;
      within /= order_ + 1;
      digit *= 3;
    }
    const auto rank_at = [&](int direction) {
      return direction == level ? 0 : direction + (direction < level ? 1 : 0);
    };
    for (int& sharer : found.sharers) sharer = rank_at(sharer);
    found.owner = rank_at(owner);
    std::ranges::sort(found.sharers);
    return found;
  }

 private:
  [[nodiscard]] std::size_t per_element() const {
    return mesh::points_per_element(static_cast<int>(extents_.size()), static_cast<int>(order_));
  }

  std::vector<std::size_t> extents_;
  std::size_t order_;
};

// What discovery would find if the neighbours were there. Each has as many copies of a point as
// this rank, being its mirror image.
detail::Topology loopback_topology(const detail::Communicator& comm, const LoopbackBox& box,
                                   std::span<const std::int64_t> ids) {
  std::vector<std::int64_t> inside(ids.begin(), ids.end());
  std::map<std::size_t, std::size_t> group_of_node;
  std::vector<std::vector<Index>> groups;
  for (Index point = 0; point < ids.size(); ++point) {
    const LoopbackBox::Position position = box.position(point);
    if (position.sharers.empty()) continue;
    inside[point] = 0;
    const auto [entry, is_new] = group_of_node.emplace(position.node, groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(point);
  }

  detail::Topology topology = detail::discover(comm, inside, {});
  for (const std::vector<Index>& members : groups) {
    const auto copies = static_cast<Index>(members.size());
    const LoopbackBox::Position position = box.position(members.front());
    const std::vector<int>& sharers = position.sharers;
    for (const Index point : members) {
      topology.takes_part[point] = true;
      topology.shared.items.push_back(point);
    }
    for (const int rank : sharers) topology.sharers.items.push_back({rank, copies, copies});
    topology.shared.end_list();
    topology.sharers.end_list();
    const std::uint64_t all_copies = copies * sharers.size();
    topology.shared_groups.push_back(
        {static_cast<std::uint64_t>(ids[members.front()]), all_copies, all_copies, position.owner});
  }
  return topology;
}

void turn_messages_round(detail::Context& context, const LoopbackBox& box) {
  context.node.ranks.resize(static_cast<std::size_t>(box.neighbours()) + 1);
  std::iota(context.node.ranks.begin(), context.node.ranks.end(), 0);
  for (detail::Transport& transport : context.transports) {
    // The tuner would pair it with the other paths: see `make_loopback`.
    if (transport.path == Path::direct && !context.device->uses_host_memory()) {
      transport.availability.on_request = true;
    }
    transport.connect = [connect = transport.connect, box](const detail::Connection& connection) {
      for (detail::StageLinks& stage : connection.stages) {
        for (detail::Link& link : stage.sends) link.level = std::exchange(link.peer, 0);
        for (detail::Link& link : stage.receives)
          link.level = box.opposite(std::exchange(link.peer, 0));
      }
      return connect(connection);
    };
  }
}

}  // namespace

GatherScatter make_loopback(MPI_Comm comm, const std::string& spec, int order,
                            std::span<const std::int64_t> ids, const Options& options,
                            const std::shared_ptr<detail::Device>& device) {
  const LoopbackBox box(mesh::box_extents(spec), order);
  const auto find_topology = [&](detail::Context& context) {
    const detail::Settings& settings = context.settings;
    if (context.comm.size() > 1 || !spec.starts_with("box:") || box.points() != ids.size()) {
      fail(ErrorCode::invalid_argument,
           "--loopback takes one rank and a box that is not refined, such as box:20");
    }
    if (settings.route != Route::automatic && settings.route != Route::pairwise) {
      fail(ErrorCode::invalid_option,
           "--loopback has no ranks to forward through; use route=pairwise");
    }
    // NCCL pairs messages by their order, and Open MPI 5 crashes on a message to oneself with only
    // one end in GPU memory.
    if (settings.send == Path::nccl ||
        (!device->uses_host_memory() &&
         (settings.send == Path::direct) != (settings.receive == Path::direct))) {
      fail(ErrorCode::unavailable, "--loopback takes no nccl, and direct only on both sides");
    }
    turn_messages_round(context, box);
    return loopback_topology(context.comm, box, ids);
  };
  GatherScatter gs(comm, std::span<const std::int64_t>{}, options, device);
  detail::Access::pointer(gs) =
      std::make_shared<detail::GatherScatterState>(comm, find_topology, options, device);
  return gs;
}

}  // namespace seam::tool
