# Each example checks its own answer, and is a test on the rank counts given.
function(seam_example name source library)
  add_executable(example_${name} ${source})
  seam_compile_settings(example_${name})
  set_target_properties(example_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(example_${name} PRIVATE ${library})
  if(SEAM_BUILD_TESTS)
    string(REPLACE "_" "." test ${name})
    foreach(ranks IN LISTS ARGN)
      seam_mpi_test(example.${test}.np${ranks} ${ranks} $<TARGET_FILE:example_${name}>)
    endforeach()
  endif()
endfunction()

seam_example(minimal minimal.c Seam::seam 3)
set_target_properties(example_minimal PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(example_minimal PRIVATE -pedantic)

# Passes if the program does, and prints the same residuals on 1, 2 and 7 ranks.
function(seam_same_residuals name)
  if(SEAM_BUILD_TESTS AND SEAM_TEST_MAX_RANKS GREATER_EQUAL 7)
    string(REPLACE "_" "." test example.${name}.reproducible)
    add_test(NAME ${test} COMMAND "${PROJECT_SOURCE_DIR}/tests/transform/same_residuals.sh"
      $<TARGET_FILE:example_${name}> ${MPIEXEC_EXECUTABLE} ${MPIEXEC_PREFLAGS} ${MPIEXEC_NUMPROC_FLAG})
    set_tests_properties(${test} PROPERTIES
      ENVIRONMENT "${SEAM_TEST_ENVIRONMENT}" TIMEOUT 600 SKIP_RETURN_CODE 77 LABELS "${ARGN}"
      RUN_SERIAL ON) # Beside another test, its thousands of short waits take minutes.
  endif()
endfunction()

seam_example(poisson_host poisson.cpp Seam::seam 5)
seam_same_residuals(poisson_host)

if(SEAM_GPU)
  configure_file(poisson.cpp poisson.cu COPYONLY)
  seam_example(poisson_gpu "" Seam::seam 1 5)
  seam_same_residuals(poisson_gpu gpu)
  seam_gpu_sources(example_poisson_gpu "${CMAKE_CURRENT_BINARY_DIR}/poisson.cu")
  target_include_directories(example_poisson_gpu PRIVATE .)
  target_compile_options(example_poisson_gpu PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
  if(SEAM_BUILD_TESTS)
    seam_mpi_test(example.poisson.gpu.graph.np2 2 $<TARGET_FILE:example_poisson_gpu> --graph)
    if(TEST example.poisson.gpu.graph.np2)
      set_property(TEST example.poisson.gpu.graph.np2 APPEND PROPERTY ENVIRONMENT
                   SEAM_OPTIONS=same_node=off,send=mapped,receive=mapped,schedule=stepwise)
    endif()
  endif()
endif()

if(SEAM_FORTRAN AND MPI_Fortran_HAVE_F08_MODULE)
  seam_example(poisson_fortran poisson.f90 Seam::fortran 1 5)
  seam_fortran_settings(example_poisson_fortran)
endif()

# Other compilers need to be told the GPU, each in its own way. A GCC whose offload compiler is
# broken fails at the link, which must not stop a build of the library alone.
if(SEAM_BUILD_TESTS AND SEAM_FORTRAN AND MPI_Fortran_HAVE_F08_MODULE AND CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
  foreach(model IN ITEMS openmp openacc)
    seam_example(offload_${model} offload.F90 "Seam::fortran;seam_gpu_runtime;-f${model}" 2)
    seam_fortran_settings(example_offload_${model})
    target_compile_options(example_offload_${model} PRIVATE -f${model})
  endforeach()
endif()

add_subdirectory(lattice)

if(SEAM_KOKKOS)
  add_executable(example_kokkos kokkos.cpp)
  seam_compile_settings(example_kokkos)
  seam_uses_kokkos(example_kokkos)
  target_link_libraries(example_kokkos PRIVATE Seam::kokkos)
  if(SEAM_BUILD_TESTS)
    seam_mpi_test(example.kokkos.np3 3 $<TARGET_FILE:example_kokkos>)
  endif()
endif()
