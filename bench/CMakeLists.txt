add_executable(seam_bench
  main.cpp
  local/command.cpp local/problem.cpp local/trial.cpp
)
seam_gpu_sources(seam_bench local/schemes.cu local/stopwatch.cu)
seam_compile_settings(seam_bench)
set_target_properties(seam_bench PROPERTIES OUTPUT_NAME seam-bench)
target_link_libraries(seam_bench PRIVATE seam_tool_support)
seam_install_program(seam_bench)
