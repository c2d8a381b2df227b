add_subdirectory(support)
add_subdirectory(gauge)
add_subdirectory(route)
add_subdirectory(layers)

if(SEAM_KOKKOS)
  add_subdirectory(kokkos)
endif()
add_subdirectory(kernels)
