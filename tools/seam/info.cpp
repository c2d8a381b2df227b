// seam info
#include <algorithm>
#include <seam/capabilities.hpp>

#include "runtime/context.hpp"
#include "tools/mesh/partition.hpp"
#include "tools/seam/commands.hpp"
#include "tools/support/terminal.hpp"
#include "transport/neighbours.hpp"

namespace seam::tool {
namespace {

/// The library's name and version: the first line of its description, up to any comma.
std::string mpi_library() {
  std::string text = detail::mpi_description();
  text.resize(std::min(text.find_first_of(",\n"), text.size()));
  std::replace(text.begin(), text.end(), '\t', ' ');
  return text;
}

/// Collective. What each rank finds on its own, as far as all of them do.
std::vector<Capability> common_capabilities(const detail::Communicator& comm) {
  std::vector<Capability> found;
  comm.collectively([&] { found = capabilities(); });
  for (Capability& capability : found) {
    const std::string obstacle =
        detail::first_remark(comm, capability.available ? "" : capability.detail);
    if (!obstacle.empty()) capability = {capability.name, false, obstacle};
  }
  return found;
}

/// The transports as a handle on all ranks finds them.
void judge_transports(const detail::Context& context, std::vector<Capability>& found) {
  for (const detail::Transport& transport : context.transports) {
    Capability& capability = *std::ranges::find(found, transport.name(), &Capability::name);
    detail::Availability joint = transport.availability;
    // This handle has not looked for the library.
    if (detail::has_own_library(transport.path) && !capability.available) continue;
    if (transport.path == Path::nccl && context.shares_gpu) {
      joint.obstacle = "NCCL needs a GPU for each rank";
    }
    capability.available = joint.obstacle.empty();
    capability.detail = capability.available ? joint.remark : joint.obstacle;
  }
}

/// Collective. Adds where the ranks are to `object`, and returns the same as text.
std::string describe_ranks(const detail::Context& context, Json& object) {
  const detail::Communicator& comm = context.comm;
  const std::uint64_t nodes = comm.sum(context.node.ranks.front() == comm.rank() ? 1 : 0);
  const std::uint64_t sharing = comm.sum(context.on_same_gpu.empty() ? 0 : 1);
  object["ranks"] = comm.size();
  object["nodes"] = nodes;
  object["ranks_sharing_a_gpu"] = sharing;
  std::string text = detail::concat(comm.size(), comm.size() == 1 ? " rank on " : " ranks on ",
                                    nodes, nodes == 1 ? " node\n" : " nodes\n");
  if (sharing == 0) return text;
  const auto first = static_cast<int>(comm.min(
      static_cast<std::uint64_t>(context.on_same_gpu.empty() ? comm.size() : comm.rank())));
  std::string example = detail::concat("GPU ", context.device->location(), " has ranks ", first);
  for (const int rank : context.on_same_gpu) example += detail::concat(", ", rank);
  return detail::concat(text, "Warning: ", sharing,
                        " ranks share a GPU with another, and take turns on it: ",
                        comm.broadcast(example, first), "\n");
}

class InfoCommand : public Command {
  void declare(Arguments& /*arguments*/) override {}

  bool run(const Session& session) override {
    select_node_gpu(session.comm);
    std::vector<Capability> found = common_capabilities(session.comm);
    const std::string gpu = detail::concat("backend=", to_string(detail::gpu_backend()));
    const bool has_gpu = std::ranges::find(found, gpu, &Capability::name)->available;
    // Whatever the environment fixes, every path is judged, between all ranks of each node.
    const detail::Context context(MPI_COMM_WORLD,
                                  {.backend = has_gpu ? detail::gpu_backend() : Backend::host,
                                   .send = Path::automatic,
                                   .receive = Path::automatic,
                                   .same_node = SameNode::automatic,
                                   .ranks_per_node = 0});
    judge_transports(context, found);
    found.push_back({"partitioner=metis", mesh::has_metis(),
                     mesh::has_metis() ? "" : "METIS was not found when Seam was built"});

    const std::string commit = source_commit();
    Json object;
    object["version"] = version();
    object["commit"] = commit.empty() ? Json() : Json(commit);
    object["mpi"] = mpi_library();
    std::string text =
        detail::concat("Seam ", version(), commit.empty() ? "" : " (commit " + commit + ")", " on ",
                       mpi_library(), "\n");
    text += describe_ranks(context, object) + '\n';
    for (const Capability& capability : found) {
      Json& entry = object["capabilities"][capability.name];
      entry["available"] = capability.available;
      entry["detail"] = capability.detail;
      const char* answer = capability.available ? "yes" : "no";
      text += padded(capability.name, 20);
      text += capability.detail.empty() ? answer : padded(answer, 5) + capability.detail;
      text += '\n';
    }
    session.report(object, text);
    return true;
  }
};

}  // namespace

std::unique_ptr<Command> make_info_command() { return std::make_unique<InfoCommand>(); }

}  // namespace seam::tool
