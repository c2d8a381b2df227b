seam_test(kernels
  SOURCES fold_test.cpp groups_test.cpp oracle.cpp samples.cpp update_move_test.cpp
          ../support/device.cpp
  RANKS 1 GPU_RANKS 1 KOKKOS_RANKS 1)
