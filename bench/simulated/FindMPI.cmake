# Stands in for CMake's module of this name, which would find the machine's real MPI.
find_path(SMPI_INCLUDE_DIR smpi.h PATH_SUFFIXES smpi REQUIRED)
find_library(SMPI_LIBRARY simgrid REQUIRED)

add_library(MPI::MPI_C INTERFACE IMPORTED GLOBAL)
target_include_directories(MPI::MPI_C INTERFACE "${SMPI_INCLUDE_DIR}" "${SMPI_INCLUDE_DIR}/..")
target_link_libraries(MPI::MPI_C INTERFACE "${SMPI_LIBRARY}")
set(MPI_FOUND TRUE)
