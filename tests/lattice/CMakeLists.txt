seam_test(lattice
  SOURCES geometry_test.cpp halo_test.cpp hops_test.cpp links_test.cpp reference.cpp spinor_test.cpp
          stencil_test.cpp pool_test.cpp schedule_test.cpp spinor_values_test.cpp
  LIBRARIES seam_lattice seam_test_rig
  RANKS 1 2 4 8 GPU_RANKS 1 2 4 8 KOKKOS_RANKS 1 4)
seam_gpu_sources(test_lattice user_kernel.cu)
foreach(path IN ITEMS nccl nvshmem)
  seam_path_test(lattice_${path} PROGRAM test_lattice PATH ${path} FILTER *OnEveryTransport RANKS 2)
endforeach()
