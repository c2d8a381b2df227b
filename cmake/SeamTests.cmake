# seam_test(NAME SOURCES file... [LIBRARIES target...] [RANKS count...] [GPU_RANKS count...]
#           [KOKKOS_RANKS count...])
#
# Builds one GoogleTest program, test_NAME, and launches it once for each rank count: as
# NAME.npCOUNT on the host back end; as NAME.gpu.npCOUNT, with the label gpu, on the GPU; and as
# NAME.kokkos.npCOUNT, with the label kokkos, on Kokkos's default space if the build has one.
# Without rank counts it is a plain program that does not start MPI.

set(SEAM_TEST_MAX_RANKS 16 CACHE STRING "Leave out tests that need more ranks than this")

# Open MPI refuses root, and more ranks than cores, unless told. Other libraries ignore these.
set(SEAM_TEST_ENVIRONMENT
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1)

# seam_mpi_test(NAME RANKS program args...): any program under mpiexec. Exit status 77 is a skip.
function(seam_mpi_test name ranks)
  if(ranks GREATER SEAM_TEST_MAX_RANKS)
    return()
  endif()
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                                ${MPIEXEC_PREFLAGS} ${ARGN})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${SEAM_TEST_ENVIRONMENT}" TIMEOUT 600 SKIP_RETURN_CODE 77)
  if(name MATCHES "\\.gpu")
    set_tests_properties(${name} PROPERTIES LABELS gpu)
  elseif(name MATCHES "\\.kokkos")
    set_tests_properties(${name} PROPERTIES LABELS kokkos)
    # By default every rank would start a spinning thread on every core.
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT
                 OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive OMP_PROC_BIND=false)
  endif()
endfunction()

function(seam_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;RANKS;GPU_RANKS;KOKKOS_RANKS")
  set(program test_${name})
  add_executable(${program} ${arg_SOURCES})
  seam_compile_settings(${program})
  set_target_properties(${program} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  # Optimising GoogleTest's macros costs more time than it saves.
  target_compile_options(${program} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Og>)
  target_include_directories(${program} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${program} PRIVATE ${arg_LIBRARIES})

  if(NOT arg_RANKS AND NOT arg_GPU_RANKS AND NOT arg_KOKKOS_RANKS)
    target_link_libraries(${program} PRIVATE GTest::gtest_main)
    add_test(NAME ${name} COMMAND ${program})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600)
    return()
  endif()

  target_link_libraries(${program} PRIVATE seam_test_main)
  foreach(ranks IN LISTS arg_RANKS)
    seam_mpi_test(${name}.np${ranks} ${ranks} $<TARGET_FILE:${program}>)
  endforeach()
  foreach(ranks IN LISTS arg_GPU_RANKS)
    seam_mpi_test(${name}.gpu.np${ranks} ${ranks} $<TARGET_FILE:${program}> --gpu)
  endforeach()
  if(SEAM_KOKKOS)
    foreach(ranks IN LISTS arg_KOKKOS_RANKS)
      seam_mpi_test(${name}.kokkos.np${ranks} ${ranks} $<TARGET_FILE:${program}> --kokkos)
    endforeach()
  endif()
endfunction()

# seam_path_test(NAME PROGRAM target PATH nccl|nvshmem FILTER pattern... RANKS count...)
#
# Launches some of a program's tests again, on the GPU and through that path, as NAME.gpu.npCOUNT.
function(seam_path_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PROGRAM;PATH" "FILTER;RANKS")
  string(TOUPPER ${arg_PATH} feature)
  list(JOIN arg_FILTER ":" filter)
  foreach(ranks IN LISTS arg_RANKS)
    if(NOT SEAM_${feature} OR ranks GREATER SEAM_TEST_MAX_RANKS)
      continue()
    endif()
    set(test ${name}.gpu.np${ranks})
    seam_mpi_test(${test} ${ranks} $<TARGET_FILE:${arg_PROGRAM}> --gpu --gtest_filter=${filter})
    set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT SEAM_TEST_PATH=${arg_PATH})
    # NVSHMEM jobs whose ranks share a GPU all use one name for their shared memory.
    if(arg_PATH STREQUAL "nvshmem" AND ranks GREATER 1)
      set_property(TEST ${test} PROPERTY RESOURCE_LOCK nvshmem)
    endif()
  endforeach()
endfunction()
