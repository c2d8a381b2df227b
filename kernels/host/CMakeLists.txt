target_sources(seam_core_objects PRIVATE fold.cpp groups.cpp kernels.cpp)
