# Says what this build will have, and what would add the rest.

function(seam_report label enabled yes no)
  if(enabled)
    message(STATUS "  ${label} ${yes}")
  else()
    message(STATUS "  ${label} no: ${no}")
  endif()
endfunction()

list(JOIN CMAKE_${SEAM_GPU_LANGUAGE}_ARCHITECTURES ", " architectures)
message(STATUS "Seam ${PROJECT_VERSION}")
seam_report("GPU:    " "${SEAM_GPU}" "${SEAM_GPU} for ${architectures}"
            "CUDA: ${SEAM_NO_CUDA} HIP: ${SEAM_NO_HIP}")
seam_report("NCCL:   " "${SEAM_NCCL}" yes "${SEAM_NO_NCCL}")
seam_report("NVSHMEM:" "${SEAM_NVSHMEM}" yes "${SEAM_NO_NVSHMEM}")
seam_report("Kokkos: " "${SEAM_KOKKOS}" yes "${SEAM_NO_KOKKOS}")
seam_report("OpenMP: " "${SEAM_OPENMP}" yes "${SEAM_NO_OPENMP}")
seam_report("Fortran:" "${SEAM_FORTRAN}" yes "${SEAM_NO_FORTRAN}")
seam_report("Tools:  " "${SEAM_BUILD_TOOLS}" yes "SEAM_BUILD_TOOLS needs CLI11, nlohmann-json, zlib")
seam_report("Tests:  " "${SEAM_BUILD_TESTS}" yes "BUILD_TESTING needs GoogleTest and zlib")
