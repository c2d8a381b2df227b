# What `seam` and `seam-bench` share.
add_library(seam_tool_support STATIC
  support/command_line.cpp support/floor.cpp support/json.cpp support/mesh_input.cpp
  support/program.cpp support/terminal.cpp support/timing.cpp support/verify.cpp)
seam_compile_settings(seam_tool_support)
seam_gpu_sources(seam_tool_support support/floor_gpu.cu)
target_link_libraries(seam_tool_support
  PUBLIC seam_core seam_mesh
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
if(SEAM_OPENMP)
  target_link_libraries(seam_tool_support PRIVATE OpenMP::OpenMP_CXX)
endif()
# The floor must be vectorised in every kind of build.
set_source_files_properties(support/floor.cpp PROPERTIES
  COMPILE_OPTIONS -O3 SKIP_UNITY_BUILD_INCLUSION ON)
# Optimising these two headers would triple their compile time, and nothing waits for them.
set_source_files_properties(support/command_line.cpp support/json.cpp PROPERTIES
  COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(seam_tool
  main.cpp
  info.cpp
  lattice.cpp
  plan.cpp traffic.cpp
  run.cpp run_report.cpp)
seam_compile_settings(seam_tool)
set_target_properties(seam_tool PROPERTIES OUTPUT_NAME seam)
target_link_libraries(seam_tool PRIVATE seam_tool_support seam_gauge seam_lattice)
seam_install_program(seam_tool)
