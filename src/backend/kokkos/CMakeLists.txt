# Always static: Kokkos is often static too, and a shared library would get a second copy of its
# state. Tests and benchmarks take the objects beside seam_core.
add_library(seam_kokkos_objects OBJECT spaces.cpp)
seam_compile_settings(seam_kokkos_objects)
seam_uses_kokkos(seam_kokkos_objects)
target_link_libraries(seam_kokkos_objects PRIVATE seam_private_headers)

add_library(seam_kokkos STATIC $<TARGET_OBJECTS:seam_kokkos_objects>)
target_link_libraries(seam_kokkos PUBLIC seam Kokkos::kokkos)
seam_install_library(seam_kokkos kokkos)
