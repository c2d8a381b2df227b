
add_subdirectory(lattice)
