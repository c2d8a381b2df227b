# The build's switches, and the packages that every build needs.

include(GNUInstallDirs)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  option(BUILD_SHARED_LIBS "Build shared libraries" ON)
  option(BUILD_TESTING "Build the tests" ON)
  set(SEAM_BUILD_TESTS ${BUILD_TESTING})
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
endif()

option(SEAM_BUILD_TOOLS "Build seam, seam-bench and the examples" ${PROJECT_IS_TOP_LEVEL})
option(SEAM_WERROR "Treat warnings as errors" OFF)
foreach(feature IN ITEMS CUDA HIP KOKKOS NCCL FORTRAN OPENMP)
  set(SEAM_ENABLE_${feature} AUTO CACHE STRING "ON, OFF, or AUTO to use ${feature} if it is found")
endforeach()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
