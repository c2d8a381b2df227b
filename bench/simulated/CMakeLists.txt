# Builds the library against SimGrid's MPI, so it is a project of its own. run.sh uses it.
cmake_minimum_required(VERSION 3.22)
project(SeamSimulated LANGUAGES C CXX)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}")
foreach(feature IN ITEMS CUDA HIP KOKKOS NCCL NVSHMEM FORTRAN OPENMP)
  set(SEAM_ENABLE_${feature} OFF CACHE STRING "")
endforeach()
add_subdirectory(../.. seam EXCLUDE_FROM_ALL)

# SimGrid loads the program as a module and calls its `main` once for each rank.
add_library(scaling MODULE heap.cpp message_cost.cpp patterns.cpp scaling.cpp)
seam_compile_settings(scaling)
target_link_libraries(scaling PRIVATE seam_core)
# The module's own allocations, and not SimGrid's, go through the counting operator new.
target_link_options(scaling PRIVATE LINKER:-Bsymbolic-functions)
