# Chooses the GPU back end. Sets SEAM_GPU to CUDA, HIP or nothing, and defines seam_gpu_runtime
# and seam_gpu_sources().

include(CheckLanguage)

set(SEAM_GPU "")
add_library(seam_gpu_runtime INTERFACE)

if(SEAM_ENABLE_CUDA)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
      set(CMAKE_CUDA_ARCHITECTURES 90)
    endif()
    enable_language(CUDA)
    find_package(CUDAToolkit REQUIRED)
    set(SEAM_GPU CUDA)
    target_compile_definitions(seam_gpu_runtime INTERFACE SEAM_WITH_GPU SEAM_WITH_CUDA)
    target_link_libraries(seam_gpu_runtime INTERFACE CUDA::cudart_static)
  elseif(NOT SEAM_ENABLE_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "SEAM_ENABLE_CUDA is on, but nvcc was not found. Set CUDACXX to it.")
  endif()
endif()

# Adds .cu files to a target, for whichever GPU back end is built. Without one it adds nothing.
function(seam_gpu_sources target)
  if(SEAM_GPU)
    target_sources(${target} PRIVATE ${ARGN})
    target_link_libraries(${target} PRIVATE seam_gpu_runtime)
  endif()
endfunction()

# Only the header: the library is opened at run time.
if(SEAM_GPU AND SEAM_ENABLE_NCCL)
  find_path(SEAM_NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
endif()
seam_settle(NCCL "${SEAM_NCCL_INCLUDE_DIR}" "nccl.h was not found.")
if(SEAM_NCCL)
  target_compile_definitions(seam_gpu_runtime INTERFACE SEAM_WITH_NCCL)
  target_include_directories(seam_gpu_runtime SYSTEM INTERFACE "${SEAM_NCCL_INCLUDE_DIR}")
endif()
