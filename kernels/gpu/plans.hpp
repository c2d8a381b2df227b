// The four GPU kernels, each planned in its own file.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "backend/kernels.hpp"

namespace seam::detail::gpu {

std::unique_ptr<FoldKernel> plan_fold(Device& device, const FoldRows& rows);
std::unique_ptr<UpdateKernel> plan_updates(Device& device, std::span<const Update> updates);
std::unique_ptr<MoveKernel> plan_moves(Device& device, std::span<const Move> moves);

// The two forms of GroupKernel.

std::unique_ptr<GroupKernel> plan_column_kernel(Device& device, const Lists<Index>& groups);

}  // namespace seam::detail::gpu
