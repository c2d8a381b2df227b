// The host kernels that have a file of their own.
#pragma once

#include <cstddef>
#include <memory>

#include "kernels/kernels.hpp"

namespace seam::detail::host {

std::unique_ptr<FoldKernel> plan_fold(const FoldRows& rows, int threads);
std::unique_ptr<FoldKernel> plan_plain_fold(const FoldRows& rows, int threads);
std::unique_ptr<GroupKernel> plan_groups(const Lists<Index>& groups, std::size_t points,
                                         int threads);
void run_sites(const SiteKernel& kernel, int threads);
void run_teams(const TeamKernel& kernel, int threads);

}  // namespace seam::detail::host
