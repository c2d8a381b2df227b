target_sources(seam_core_objects PRIVATE
  buffers.cpp gates.cpp gpu_aware_mpi.cpp mpi_channel.cpp nccl_channel.cpp neighbours.cpp
  node_channel.cpp progress_thread.cpp thread_channel.cpp transfer.cpp transfer_stages.cpp
  transports.cpp ucx.cpp)
# It may include a GPU runtime; see seam_gpu_sources.
set_source_files_properties(nccl_channel.cpp TARGET_DIRECTORY seam_core_objects
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

target_sources(seam_core_objects PRIVATE symmetric_channel.cpp symmetric_heap.cpp)
if(SEAM_NVSHMEM)
  seam_gpu_sources(seam_core_objects nvshmem.cpp)
else()
  target_sources(seam_core_objects PRIVATE no_nvshmem.cpp)
  # Or the unity batch would differ between CUDA and HIP; see seam_gpu_sources.
  set_source_files_properties(no_nvshmem.cpp TARGET_DIRECTORY seam_core_objects
                              PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
