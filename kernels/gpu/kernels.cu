#include "backend/kernels.hpp"

#include "backend/gpu_runtime.hpp"
#include "kernels/gpu/pages.hpp"
#include "kernels/gpu/plans.hpp"

namespace seam::detail {
namespace {

gpu::Limits current_limits() {
  int device = 0;
  gpu::Properties properties{};
  gpu::check(SEAM_GPU(GetDevice)(&device), "name the current device");
  gpu::check(SEAM_GPU(GetDeviceProperties)(&properties, device), "describe itself");
  return {static_cast<unsigned>(properties.warpSize), properties.sharedMemPerBlock,
          static_cast<std::size_t>(properties.l2CacheSize),
          static_cast<std::size_t>(properties.multiProcessorCount) *
              properties.maxThreadsPerMultiProcessor};
}

class GpuKernels final : public Kernels {
 public:
  explicit GpuKernels(Device& device) : device_(device) {}

  std::unique_ptr<FoldKernel> plan_fold(const FoldRows& rows) override {
    return gpu::plan_fold(device_, rows);
  }
  std::unique_ptr<UpdateKernel> plan_updates(std::span<const Update> updates) override {
    return gpu::plan_updates(device_, updates);
  }
  std::unique_ptr<GroupKernel> plan_groups(const Lists<Index>& groups,
                                           std::size_t points) override {
    // While the GPU is mostly idle only latency counts, and rows have less of it.
    const gpu::Limits limits = current_limits();
    if (limits.mostly_idle_with(groups.size()) || gpu::is_scattered(groups)) {
      return gpu::plan_row_kernel(device_, limits, groups);
    }
    return gpu::plan_tile_kernel(device_, limits, groups, points);
  }
  std::unique_ptr<MoveKernel> plan_moves(std::span<const Move> moves) override {
    return gpu::plan_moves(device_, moves);
  }

 private:
  Device& device_;
};

}  // namespace

std::unique_ptr<Kernels> make_gpu_kernels(Device& device) {
  return std::make_unique<GpuKernels>(device);
}

}  // namespace seam::detail
