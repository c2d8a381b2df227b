seam_test(gather_scatter
  SOURCES errors_test.cpp oracle.cpp property_test.cpp usage_test.cpp
  LIBRARIES seam_test_rig
  RANKS 1 2 3 7 GPU_RANKS 1 2 3 7 KOKKOS_RANKS 1 3)

add_executable(test_after_finalize after_finalize.cpp)
seam_compile_settings(test_after_finalize)
target_link_libraries(test_after_finalize PRIVATE seam_core)
seam_mpi_test(after_finalize.np2 2 $<TARGET_FILE:test_after_finalize>)
