# Shared by Seam's build and its installed package.

# Provides Kokkos::kokkos, unless the project already has it, and sets SEAM_KOKKOS_FOUND. The
# arguments go to find_package.
function(seam_find_kokkos)
  if(NOT TARGET Kokkos::kokkos)
    # Otherwise Kokkos warns, and forces this into the cache of the whole project.
    set(CMAKE_CXX_EXTENSIONS OFF)
    find_package(Kokkos CONFIG ${ARGN})
    set(Kokkos_DEVICES "${Kokkos_DEVICES}" PARENT_SCOPE)
    set(Kokkos_VERSION "${Kokkos_VERSION}" PARENT_SCOPE)
  endif()
  set(SEAM_KOKKOS_FOUND OFF PARENT_SCOPE)
  if(NOT TARGET Kokkos::kokkos)
    return()
  endif()
  set(SEAM_KOKKOS_FOUND ON PARENT_SCOPE)

  # The target in Debian's Trilinos names an include folder that does not exist.
  get_target_property(folder Kokkos::kokkos INTERFACE_INCLUDE_DIRECTORIES)
  if(TARGET trilinos_kokkoscore AND NOT EXISTS "${folder}")
    find_path(SEAM_KOKKOS_INCLUDE_DIR Kokkos_Core.hpp PATH_SUFFIXES trilinos REQUIRED)
    set_target_properties(Kokkos::kokkos PROPERTIES
      INTERFACE_INCLUDE_DIRECTORIES "${SEAM_KOKKOS_INCLUDE_DIR}")
  endif()
endfunction()
