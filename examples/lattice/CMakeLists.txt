# The tests check this solver against Chroma. It leaves the choice of libseam to the program.
add_library(example_lattice_solver OBJECT solver.cpp)
seam_compile_settings(example_lattice_solver)
target_include_directories(example_lattice_solver PUBLIC .)
target_compile_definitions(example_lattice_solver PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(example_lattice_solver PUBLIC seam_gauge seam_mpi)

add_executable(example_pion pion.cpp)
seam_compile_settings(example_pion)
set_target_properties(example_pion PROPERTIES
  OUTPUT_NAME pion RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(example_pion PRIVATE example_lattice_solver Seam::seam)

seam_example(twisted_mass twisted_mass.cpp Seam::seam 1 3)
if(SEAM_GPU)
  configure_file(twisted_mass.cpp twisted_mass.cu COPYONLY)
  seam_example(twisted_mass_gpu "" Seam::seam 2)
  seam_gpu_sources(example_twisted_mass_gpu "${CMAKE_CURRENT_BINARY_DIR}/twisted_mass.cu")
  target_include_directories(example_twisted_mass_gpu PRIVATE .)
endif()
