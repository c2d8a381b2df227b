// The shape of a launch with one thread for each lane of each item.
#pragma once

#include <cstddef>

#include "kernels/gpu/runtime.hpp"

// For a kernel parameter that holds an array. nvcc would copy it to every thread's stack before
// indexing it, which doubles the time of these kernels.
#if defined(__NVCC__) && (!defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700)
#define SEAM_IN_PLACE __grid_constant__
#else
#define SEAM_IN_PLACE
#endif

// A kernel that lives on the loads that it has in flight gives up registers for threads: with `few`
// it gets 32 where that fills a multiprocessor.
#if __CUDA_ARCH__ == 700 || __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
#define SEAM_FEW_REGISTERS(few) __launch_bounds__(max_block_threads, (few) ? 2 : 1)
#else
#define SEAM_FEW_REGISTERS(few) __launch_bounds__(max_block_threads)
#endif

namespace seam::detail::gpu {

inline constexpr unsigned block_threads = 256;
inline constexpr unsigned max_block_threads = 1024;

constexpr unsigned blocks_for(std::size_t items, std::size_t per_block) {
  return static_cast<unsigned>((items + per_block - 1) / per_block);
}

/// Lanes vary fastest, so that neighbouring threads touch neighbouring scalars and none divides.
struct LaneGrid {
  LaneGrid(std::size_t items, int lanes, unsigned threads = block_threads) {
    const auto all_lanes = static_cast<unsigned>(lanes);
    block.x = blocks_for(all_lanes, blocks_for(all_lanes, 32));
    block.y = threads / block.x;
    grid.x = blocks_for(items, block.y);
    grid.y = blocks_for(all_lanes, block.x);
  }

  dim3 grid;
  dim3 block;
};

__device__ inline std::size_t my_item() {
  return std::size_t{blockIdx.x} * blockDim.y + threadIdx.y;
}

__device__ inline int my_lane() { return static_cast<int>(blockIdx.y * blockDim.x + threadIdx.x); }

}  // namespace seam::detail::gpu
