seam_test(exchange
  SOURCES channel_test.cpp exchange_test.cpp resources_test.cpp transports_test.cpp tuner_test.cpp
          libraries_test.cpp symmetric_test.cpp
  LIBRARIES seam_test_oracle
  RANKS 1 2 3 7 GPU_RANKS 1 2 3 7 KOKKOS_RANKS 3)
seam_gpu_sources(test_exchange gpu_test.cpp)

if(SEAM_NVSHMEM)
  seam_gpu_sources(test_exchange nvshmem_test.cpp)
endif()
set(on_any_path Transports.AllGive* Transports.Long* Transports.Segments* Gpu.AGraph* Library.*)
seam_path_test(nccl PROGRAM test_exchange PATH nccl FILTER ${on_any_path} RANKS 2 3 5)
seam_path_test(nvshmem PROGRAM test_exchange PATH nvshmem
               FILTER ${on_any_path} Symmetric.* Nvshmem.* RANKS 1 2 3)
seam_path_test(nvshmem_adopted PROGRAM test_exchange PATH nvshmem FILTER NvshmemNotYetStarted.*
               RANKS 3)
