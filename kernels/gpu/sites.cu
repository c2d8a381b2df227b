// The launches of the lattice kernels. docs/kernels.md has the rules for those that pass gates.
#include <algorithm>
#include <optional>
#include <vector>

#include "kernels/gpu/gates.hpp"
#include "kernels/gpu/launch.hpp"
#include "kernels/gpu/nvidia.hpp"
#include "kernels/gpu/plans.hpp"
#include "kernels/lattice/launch.hpp"

namespace seam::detail::gpu {
namespace {

constexpr unsigned block_sites = 128;

// A piece is `block_sites` items of one copy. Consecutive pieces take the same sites of different
// copies, which share their links through L2.
template <class Kernel>
__device__ void run_piece(const Kernel& kernel, unsigned piece) {
  const auto copies = static_cast<unsigned>(kernel.copies.count());
  const auto item = static_cast<int>(piece / copies * block_sites + threadIdx.x);
  if (item < kernel.sites()) kernel(item, static_cast<int>(piece % copies));
}

__device__ inline bool keeps_receive_gate(const SiteGates& gates) {
  return threadIdx.x < 8 && (gates.receives_in_use >> threadIdx.x & 1) != 0;
}

// A kernel may say how many of its blocks must fit a multiprocessor, which bounds its registers.
// 0 leaves that to the compiler.
template <class Kernel>
constexpr int resident_blocks = 0;
template <class Kernel>
  requires(Kernel::resident_blocks > 0)
constexpr int resident_blocks<Kernel> = Kernel::resident_blocks;

template <class Kernel>
__global__ void __launch_bounds__(block_sites, resident_blocks<Kernel>)
    for_each_site(const SEAM_IN_PLACE Kernel kernel, const SiteGates gates) {
  // Beside a pack, one block stays until that is over, so that what follows comes after both. It
  // has no sites, so the next launch can be under way before the others are done.
  const bool outlasts_pack = gates.overlapped && blockIdx.x + 1 == gridDim.x;
  if (!gates.overlapped) wait_for_earlier_work();
  if (!outlasts_pack) let_next_kernel_start();
  run_piece(kernel, blockIdx.x);
  if (outlasts_pack) wait_for_earlier_work();
  if (gates.receives == nullptr) return;
  __syncthreads();
  if (const unsigned face = threadIdx.x; keeps_receive_gate(gates))
    pass_gate<false>(gates.receives[face], &gates.state->passed[1][face], gridDim.x);
}

// Which pieces of a pack pass which gates.
struct GatedPack {
  struct Face {
    unsigned begin;  // The pieces that hold some of it. One may hold several faces.
    unsigned end;
    unsigned gate;
    unsigned passes;  // Through that gate, from all faces of its message.
  };

  GatedPack(const qcd::PackArguments& pack, const SiteGates& given, unsigned all_pieces)
      : gates(given), pieces(all_pieces) {
    const auto copies = static_cast<unsigned>(pack.copies.count());
    unsigned passes[8] = {};
    for (int zone = 0, face = 0; zone < 8; ++zone) {
      const auto first = static_cast<unsigned>(pack.first_item(zone));
      const auto end = static_cast<unsigned>(pack.first_item(zone + 1));
      if (first == end) continue;
      const unsigned gate = gates.send_gate[face];
      faces[face] = {first / block_sites * copies, blocks_for(end, block_sites) * copies, gate, 0};
      passes[gate] += faces[face].end - faces[face].begin;
      ++face;
    }
    for (Face& face : faces) face.passes = passes[face.gate];
  }

  SiteGates gates;
  unsigned pieces;
  Face faces[8] = {};
};

// Packs every `gridDim.x`-th piece from `piece` on. Returns one more than the piece at which it ran
// out of patience, or 0. Each of the first threads keeps the gate of one face.
template <class Kernel>
__device__ unsigned pack_pieces(const Kernel& kernel, const GatedPack& plan, unsigned piece,
                                unsigned patience) {
  const SiteGates& gates = plan.gates;
  const GatedPack::Face face = threadIdx.x < 8 ? plan.faces[threadIdx.x] : GatedPack::Face{};
#pragma unroll 1
  for (; piece < plan.pieces; piece += gridDim.x) {
    const bool keeps_gate = piece >= face.begin && piece < face.end;
    const Gate gate = keeps_gate ? gates.sends[face.gate] : Gate{};
    wait_for_earlier_work();
    if (gates.overlapped) let_next_kernel_start();
    if (__syncthreads_and(await_gate(gate, *gates.state, patience)) == 0) return piece + 1;
    run_piece(kernel, piece);
    __syncthreads();
    if (keeps_gate) pass_gate<true>(gate, &gates.state->passed[0][face.gate], face.passes);
  }
  return 0;
}

// Only the last block to finish waits for good: for what the others left, and then for the faces
// that come in.
template <class Kernel>
__global__ void __launch_bounds__(block_sites, Kernel::resident_beside_gates)
    pack_through_gates(const SEAM_IN_PLACE Kernel kernel, const SEAM_IN_PLACE GatedPack plan) {
  const SiteGates& gates = plan.gates;
  GateState& state = *gates.state;
  // About a millisecond, and several times what the last block would take to do everything alone.
  const unsigned patience = 2000 + 20 * min(plan.pieces, 1U << 20);
  const unsigned left = pack_pieces(kernel, plan, blockIdx.x, patience);

  __shared__ unsigned count;
  if (threadIdx.x == block_sites - 1) {
    if (left != 0) state.resume[blockIdx.x] = left;
    const unsigned step = left != 0 ? GateState::gave_up + 1 : 1;
    count = step +
            (left != 0 ? count_in_order(&state.finished, step) : atomicAdd(&state.finished, step));
    if (count % GateState::gave_up == gridDim.x) store_relaxed(&state.finished, 0);
    if (count > GateState::gave_up) __threadfence();
  }
  __syncthreads();
  if (count % GateState::gave_up != gridDim.x) return;

#pragma unroll 1
  for (unsigned block = 0; count > GateState::gave_up && block < gridDim.x; ++block) {
    const unsigned resume = load_relaxed(&state.resume[block]);
    if (resume == 0) continue;
    pack_pieces(kernel, plan, resume - 1, 0);
    if (threadIdx.x == 0) store_relaxed(&state.resume[block], 0);
  }
  if (gates.receives != nullptr && keeps_receive_gate(gates))
    await_gate(gates.receives[threadIdx.x], state, 0);
}

template <class Kernel>
void launch_sites(const EarlyLauncher& launch_early, const Kernel& kernel, const SiteGates& gates,
                  Stream stream) {
  const unsigned pieces = blocks_for(static_cast<std::size_t>(kernel.sites()), block_sites) *
                          static_cast<unsigned>(kernel.copies.count());
  if constexpr (std::is_base_of_v<qcd::PackArguments, Kernel>) {
    if (gates.sends != nullptr) {
      // An interior needs room beside the pack.
      const unsigned most = gates.overlapped ? 512 : 1024;
      return launch_early(pack_through_gates<Kernel>, std::min(pieces, most), block_sites, 0,
                          stream, kernel, GatedPack(kernel, gates, pieces));
    }
  }
  const unsigned blocks = pieces + (gates.overlapped ? 1 : 0);
  launch_early(for_each_site<Kernel>, blocks, block_sites, 0, stream, kernel, gates);
}

}  // namespace

void run_sites(const SiteKernel& kernel, Stream stream) {
  // These kernels have no plan that could keep a launcher, and each GPU needs its own.
  // A std::map here crashes Clang 15 under HIP.
  thread_local std::vector<std::optional<EarlyLauncher>> launchers;
  int ordinal = 0;
  check(SEAM_GPU(GetDevice)(&ordinal), "name its device");
  const auto device = static_cast<std::size_t>(ordinal);
  if (launchers.size() <= device) launchers.resize(device + 1);
  if (!launchers[device]) launchers[device].emplace();
  std::visit(
      [&](const auto& which) { launch_sites(*launchers[device], which, kernel.gates, stream); },
      kernel.which);
}

}  // namespace seam::detail::gpu
