target_sources(seam_core_objects PRIVATE
  gpu_aware_mpi.cpp mpi_links.cpp nccl.cpp node_links.cpp obstacles.cpp)
