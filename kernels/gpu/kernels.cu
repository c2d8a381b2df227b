#include "backend/kernels.hpp"

#include "kernels/gpu/plans.hpp"

namespace seam::detail {
namespace {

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
                                           std::size_t /*points*/) override {
    return gpu::plan_column_kernel(device_, groups);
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
