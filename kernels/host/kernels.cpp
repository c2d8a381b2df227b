// The host back end's kernels: updates and moves here, folds and groups beside this file.
#include <cstring>
#include <vector>

#include "kernels/addressing.hpp"
#include "kernels/dispatch.hpp"
#include "kernels/float_mode.hpp"
#include "kernels/host/plans.hpp"

namespace seam::detail {
namespace {

/// One thread applies the updates in their given order, so none needs an atomic.
class HostUpdates final : public UpdateKernel {
 public:
  explicit HostUpdates(std::span<const Update> updates)
      : updates_(updates.begin(), updates.end()) {}

  void run(const FoldCall& call, Stream /*stream*/) const override {
    const IeeeMode mode;
    dispatch<Combine::replace>(call.reducer, [&]<class T>(T, auto how) {
      for (int k = 0; k < lane_count(call.to); ++k) {
        const Lane lane = lane_of(call.to, k);
        for (const Update& update : updates_) {
          const T* source = address<T>(update.source, call.to, call.source_places, lane);
          T* target = address<T>(update.target, call.to, call.target_places, lane);
          *target = combine<decltype(how)::value>(*target, *source);
        }
      }
    });
  }

 private:
  std::vector<Update> updates_;
};

class HostMoves final : public MoveKernel {
 public:
  explicit HostMoves(std::span<const Move> moves) : moves_(moves.begin(), moves.end()) {}

  void run(std::size_t word_bytes, Stream /*stream*/) const override {
    for (const Move& move : moves_) {
      if (move.words == 0) continue;
      std::memcpy(word_address(move.to, 0, word_bytes), word_address(move.from, 0, word_bytes),
                  move.words * word_bytes);
    }
  }

 private:
  std::vector<Move> moves_;
};

class HostKernels final : public Kernels {
 public:
  explicit HostKernels(int threads) : threads_(threads) {}

  std::unique_ptr<FoldKernel> plan_fold(const FoldRows& rows) override {
    return rows.plain ? host::plan_plain_fold(rows, threads_) : host::plan_fold(rows, threads_);
  }
  std::unique_ptr<UpdateKernel> plan_updates(std::span<const Update> updates) override {
    return std::make_unique<HostUpdates>(updates);
  }
  std::unique_ptr<GroupKernel> plan_groups(const Lists<Index>& groups,
                                           std::size_t points) override {
    return host::plan_groups(groups, points, threads_);
  }
  std::unique_ptr<MoveKernel> plan_moves(std::span<const Move> moves) override {
    return std::make_unique<HostMoves>(moves);
  }
  void run_sites(const SiteKernel& kernel, Stream /*stream*/) override {
    host::run_sites(kernel, threads_);
  }
  void run_teams(const TeamKernel& kernel, Stream /*stream*/) override {
    host::run_teams(kernel, threads_);
  }

 private:
  int threads_;
};

}  // namespace

std::unique_ptr<Kernels> make_host_kernels(int threads) {
  return std::make_unique<HostKernels>(threads);
}

}  // namespace seam::detail
