add_executable(seam_bench
  main.cpp field.cpp lattice.cpp
  halo/exchange.cpp halo/measures.cpp halo/omissions.cpp halo/overlap.cpp
  local/actions.cpp local/command.cpp local/loopback.cpp local/problem.cpp local/trial.cpp
  solver/dot.cpp solver/transform.cpp
)
seam_gpu_sources(seam_bench local/schemes.cu local/stopwatch.cu solver/reading.cu)
seam_compile_settings(seam_bench)
set_target_properties(seam_bench PROPERTIES OUTPUT_NAME seam-bench)
target_link_libraries(seam_bench PRIVATE seam_lattice seam_tool_support)
seam_install_program(seam_bench)
add_subdirectory(peers)

if(SEAM_KOKKOS)
  # A target of its own, because Kokkos may bring its own compiler.
  add_library(seam_bench_views STATIC local/views.cpp)
  seam_compile_settings(seam_bench_views)
  seam_uses_kokkos(seam_bench_views)
  target_link_libraries(seam_bench_views PRIVATE seam_kokkos_objects seam_core)
  target_compile_definitions(seam_bench PRIVATE SEAM_WITH_KOKKOS)
  target_link_libraries(seam_bench PRIVATE seam_bench_views)
endif()

configure_file(cluster/check.sh "${PROJECT_BINARY_DIR}/bin/seam-check" COPYONLY)
install(PROGRAMS cluster/check.sh TYPE BIN RENAME seam-check)
