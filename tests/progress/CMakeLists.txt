add_library(seam_test_capture STATIC capture.cpp)
seam_compile_settings(seam_test_capture)
target_link_libraries(seam_test_capture PUBLIC seam_test_oracle)
seam_gpu_sources(seam_test_capture capture.cpp)

seam_test(progress
  SOURCES candidates_test.cpp endings_test.cpp failures_test.cpp thread_test.cpp
  LIBRARIES seam_test_capture
  RANKS 1 2 5 GPU_RANKS 1 3)

seam_test(progress_lattice
  SOURCES lattice_test.cpp
  LIBRARIES seam_test_capture seam_lattice
  RANKS 4 GPU_RANKS 1 2)

set(ending $<TARGET_FILE:test_progress> --gtest_also_run_disabled_tests)
seam_mpi_test(progress.funneled.np2 2 ${ending} --gtest_filter=*Endings.Funneled --funneled)
seam_mpi_test(progress.finalize.np2 2 ${ending} --gtest_filter=*Endings.Finalize)
seam_mpi_test(progress.gpu.finalize.np2 2 ${ending} --gtest_filter=*Endings.Finalize --gpu)
seam_mpi_test(progress.gpu.halt.np2 2 ${ending} --gtest_filter=*Endings.Halt --gpu)
