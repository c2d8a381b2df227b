add_library(seam_fortran communicators.c descriptors.c)
seam_fortran_sources(seam_fortran
  mpi.F90
  errors.f90
  fields.F90.in
  sections.f90.in
  c_interface.f90
  handles.f90
  library.f90
  transform_rows.f90
  gather_scatter.F90.in
  exchange.f90.in
  lattice_interface.f90
  lattice.f90.in
  halo.f90.in
  operator_interface.f90
  operators.f90.in
  seam.f90)
seam_compile_settings(seam_fortran)
seam_fortran_settings(seam_fortran)
target_include_directories(seam_fortran PRIVATE .)
get_target_property(modules seam_fortran Fortran_MODULE_DIRECTORY)
target_include_directories(seam_fortran INTERFACE "$<BUILD_INTERFACE:${modules}>")
target_link_libraries(seam_fortran PUBLIC MPI::MPI_Fortran PRIVATE seam)
seam_install_library(seam_fortran fortran)
