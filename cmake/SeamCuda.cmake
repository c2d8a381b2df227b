# Finds nvcc, and an architecture that suits this machine.

# For each installed GPU, the newest architecture that it runs and nvcc knows.
function(seam_native_cuda_architectures result)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE installed ERROR_QUIET RESULT_VARIABLE failed)
  execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-arch OUTPUT_VARIABLE known ERROR_QUIET)
  string(REPLACE "." "" installed "${installed}")
  string(REGEX MATCHALL "[0-9]+" installed "${installed}")
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  list(SORT known COMPARE NATURAL ORDER DESCENDING)
  set(chosen "")
  foreach(gpu IN LISTS installed)
    foreach(architecture IN LISTS known)
      if(NOT failed AND architecture LESS_EQUAL gpu)
        list(APPEND chosen ${architecture})
        break()
      endif()
    endforeach()
  endforeach()
  list(REMOVE_DUPLICATES chosen)
  set(${result} "${chosen}" PARENT_SCOPE)
endfunction()

# Sets nvcc_works, and CMAKE_CUDA_ARCHITECTURES if the user has not.
function(seam_find_nvcc)
  set(nvcc_works OFF PARENT_SCOPE)
  if(NOT CMAKE_CUDA_COMPILER)
    # NVIDIA's packages leave nvcc off the PATH.
    find_program(nvcc nvcc HINTS ${CUDAToolkit_ROOT} ENV CUDA_PATH ENV CUDA_HOME
                 PATHS /usr/local/cuda PATH_SUFFIXES bin NO_CACHE)
    if(nvcc AND NOT DEFINED ENV{CUDACXX})
      set(ENV{CUDACXX} "${nvcc}")
    endif()
    unset(CMAKE_CUDA_COMPILER CACHE)
    check_language(CUDA)
  endif()

  # C++20 came with version 12.
  execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --version OUTPUT_VARIABLE banner ERROR_QUIET)
  if(NOT banner MATCHES "release ([0-9]+)" OR CMAKE_MATCH_1 LESS 12)
    return()
  endif()
  set(nvcc_works ON PARENT_SCOPE)

  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    seam_native_cuda_architectures(architectures)
    if(NOT architectures)
      set(architectures 80) # With PTX, which the driver translates for any later GPU.
    endif()
    if(PROJECT_IS_TOP_LEVEL)
      set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "CUDA architectures")
    else()
      set(CMAKE_CUDA_ARCHITECTURES "${architectures}" PARENT_SCOPE)
    endif()
  endif()
endfunction()
