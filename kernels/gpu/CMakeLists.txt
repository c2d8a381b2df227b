# Planning is plain C++, so that every build compiles and tests it.
target_sources(seam_core_objects PRIVATE
  chunks.cpp pages.cpp row_groups.cpp strips.cpp tiles.cpp visiting_order.cpp visits.cpp)
seam_gpu_sources(seam_core_objects
  fold.cu fused.cu kernels.cu list_kernel.cu long_rows.cu moves.cu row_tiles.cu sites.cu
  strip_kernels.cu teams.cu tile_kernel.cu updates.cu)
