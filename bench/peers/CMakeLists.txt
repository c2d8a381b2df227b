target_sources(seam_bench PRIVATE command.cpp peak_memory.cpp race.cpp seam_contenders.cpp)

# Peers are linked only on request, so that an installed seam-bench does not come to need them.
set(SEAM_BENCH_GSLIB "" CACHE PATH "Where the gslib to compare with is installed")
option(SEAM_BENCH_PETSC "Compare with the PETSc that pkg-config finds" OFF)

# A peer's headers and macros stay in a target of their own.
function(seam_bench_peer name)
  add_library(seam_bench_${name} STATIC ${name}_contenders.cpp)
  seam_compile_settings(seam_bench_${name})
  target_link_libraries(seam_bench_${name} PRIVATE seam_core ${ARGN})
  target_link_libraries(seam_bench PRIVATE seam_bench_${name})
  string(TOUPPER ${name} capitals)
  target_compile_definitions(seam_bench PRIVATE SEAM_WITH_${capitals})
endfunction()

if(SEAM_BENCH_GSLIB)
  find_library(gslib_library gs PATHS "${SEAM_BENCH_GSLIB}" PATH_SUFFIXES lib lib64
               NO_DEFAULT_PATH NO_CACHE REQUIRED)
  seam_bench_peer(gslib "${gslib_library}")
  target_include_directories(seam_bench_gslib SYSTEM PRIVATE "${SEAM_BENCH_GSLIB}/include")

  foreach(library IN ITEMS gslib seam)
    add_executable(short_lived_${library} EXCLUDE_FROM_ALL short_lived.c)
    target_include_directories(short_lived_${library} SYSTEM PRIVATE "${SEAM_BENCH_GSLIB}/include")
  endforeach()
  target_link_libraries(short_lived_gslib PRIVATE "${gslib_library}" MPI::MPI_C m)
  target_link_libraries(short_lived_seam PRIVATE seam_gslib "${gslib_library}" MPI::MPI_C m)
endif()

if(SEAM_BENCH_PETSC)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(PETSc REQUIRED IMPORTED_TARGET GLOBAL PETSc>=3.16)
  seam_bench_peer(petsc PkgConfig::PETSc)
endif()
