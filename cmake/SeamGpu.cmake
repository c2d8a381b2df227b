# Chooses the GPU back end, of which a build has at most one. Sets
#
#   SEAM_GPU            CUDA, HIP or nothing
#   SEAM_GPU_LANGUAGE   the CMake language of .cu files: CUDA also on HIP's NVIDIA platform
#   SEAM_GPU_LIBRARIES  the runtime's files, for users of a static libseam
#
# and defines the target seam_gpu_runtime and seam_gpu_sources().

include(SeamCuda)
include(SeamHip)

if(SEAM_INSIST_CUDA AND SEAM_INSIST_HIP)
  message(FATAL_ERROR "A build has one GPU back end. Turn off SEAM_ENABLE_CUDA or SEAM_ENABLE_HIP.")
endif()

set(SEAM_GPU "")
add_library(seam_gpu_runtime INTERFACE)

set(hip_advice "HIP was not found. Set ROCM_PATH or HIP_PATH to its prefix.")
if(SEAM_ENABLE_HIP AND NOT SEAM_INSIST_CUDA)
  seam_find_hip()
endif()
seam_settle(HIP "${hip_platform}" "${hip_advice}")

if(hip_platform STREQUAL "amd")
  # Without this, hipconfig takes any machine with nvcc for HIP's NVIDIA platform.
  set(ENV{HIP_PLATFORM} amd)
  if(NOT CMAKE_HIP_COMPILER_LOADED)
    seam_locate_amd_compiler()
  endif()
  seam_confirm(HIP HIP LANGUAGES CXX HIP SOURCES kernel.cu runtime.cpp
               INCLUDES "${SEAM_HIP_INCLUDE_DIR}" DEFINITIONS SEAM_WITH_HIP __HIP_PLATFORM_AMD__)
endif()

if(SEAM_HIP AND hip_platform STREQUAL "amd")
  set(SEAM_GPU HIP)
  set(SEAM_GPU_LANGUAGE HIP)
  enable_language(HIP)
  set(SEAM_GPU_LIBRARIES "${SEAM_HIP_LIBRARY}")
  target_link_libraries(seam_gpu_runtime INTERFACE "${SEAM_HIP_LIBRARY}")
  target_compile_definitions(seam_gpu_runtime INTERFACE __HIP_PLATFORM_AMD__)
else()
  if(SEAM_HIP OR SEAM_ENABLE_CUDA)
    seam_find_nvcc()
  endif()
  if(nvcc_found)
    seam_choose_cuda_host_compiler()
  endif()
  set(advice "no nvcc of version 12 or later was found. Set CUDACXX to one.")
  if(SEAM_HIP)
    seam_settle(HIP "${nvcc_found}" "${advice}")
  else()
    seam_settle(CUDA "${nvcc_found}" "${advice}")
    seam_confirm(CUDA CUDA LANGUAGES CUDA SOURCES kernel.cu)
  endif()
  if(SEAM_HIP OR SEAM_CUDA)
    set(SEAM_GPU CUDA)
    set(SEAM_GPU_LANGUAGE CUDA)
    enable_language(CUDA)
    find_package(CUDAToolkit REQUIRED)
    get_target_property(SEAM_GPU_LIBRARIES CUDA::cudart_static IMPORTED_LOCATION)
    target_link_libraries(seam_gpu_runtime INTERFACE CUDA::cudart_static)
  endif()
  if(SEAM_HIP)
    set(SEAM_GPU HIP)
    list(APPEND SEAM_GPU_LIBRARIES "${CUDA_cuda_driver_LIBRARY}")
    target_link_libraries(seam_gpu_runtime INTERFACE CUDA::cuda_driver)
    target_compile_definitions(seam_gpu_runtime INTERFACE __HIP_PLATFORM_NVIDIA__)
  endif()
endif()

if(SEAM_GPU)
  target_compile_definitions(seam_gpu_runtime INTERFACE SEAM_WITH_GPU SEAM_WITH_${SEAM_GPU})
endif()
if(SEAM_HIP)
  target_include_directories(seam_gpu_runtime SYSTEM INTERFACE "${SEAM_HIP_INCLUDE_DIR}")
endif()

# Only the header is needed: the library is opened at run time.
if(SEAM_ENABLE_NCCL AND SEAM_GPU_LANGUAGE STREQUAL "CUDA")
  find_path(SEAM_NCCL_INCLUDE_DIR nccl.h PATH_SUFFIXES include
            HINTS ${NCCL_ROOT} ENV NCCL_ROOT ENV NCCL_HOME ${CUDAToolkit_INCLUDE_DIRS})
elseif(SEAM_ENABLE_NCCL AND SEAM_GPU_LANGUAGE STREQUAL "HIP")
  find_path(SEAM_NCCL_INCLUDE_DIR NAMES rccl/rccl.h rccl.h PATH_SUFFIXES include
            HINTS ${RCCL_ROOT} ENV RCCL_ROOT "${SEAM_HIP_INCLUDE_DIR}")
endif()
seam_settle(NCCL "${SEAM_NCCL_INCLUDE_DIR}"
            "it needs a GPU back end, and nccl.h or rccl.h. Set NCCL_ROOT or RCCL_ROOT.")
seam_confirm(NCCL NCCL LANGUAGES CXX SOURCES nccl.cpp
             INCLUDES "${SEAM_NCCL_INCLUDE_DIR}" ${SEAM_HIP_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS}
             DEFINITIONS $<$<STREQUAL:${SEAM_GPU_LANGUAGE},HIP>:__HIP_PLATFORM_AMD__>)
if(SEAM_NCCL)
  target_compile_definitions(seam_gpu_runtime INTERFACE SEAM_WITH_NCCL)
  target_include_directories(seam_gpu_runtime SYSTEM INTERFACE "${SEAM_NCCL_INCLUDE_DIR}")
endif()

# The same goes for NVSHMEM. NVIDIA's Linux packages keep it in a folder for each CUDA.
set(nvshmem_headers "")
if(SEAM_ENABLE_NVSHMEM AND SEAM_GPU STREQUAL "CUDA")
  find_path(SEAM_NVSHMEM_INCLUDE_DIR nvshmem_host.h
            PATH_SUFFIXES include nvshmem_${CUDAToolkit_VERSION_MAJOR}
            HINTS ${NVSHMEM_ROOT} ENV NVSHMEM_ROOT ENV NVSHMEM_HOME ENV NVSHMEM_PREFIX)
  set(nvshmem_headers "${SEAM_NVSHMEM_INCLUDE_DIR}")
endif()
seam_settle(NVSHMEM "${nvshmem_headers}"
            "it needs the CUDA back end, and nvshmem_host.h. Set NVSHMEM_ROOT.")
seam_confirm(NVSHMEM NVSHMEM LANGUAGES CXX SOURCES nvshmem.cpp
             INCLUDES "${nvshmem_headers}" ${CUDAToolkit_INCLUDE_DIRS})
if(SEAM_NVSHMEM)
  target_include_directories(seam_gpu_runtime SYSTEM INTERFACE "${nvshmem_headers}")
endif()

# Adds .cu files, and C++ that calls the runtime, for whichever GPU back end is built, if any. They
# stay out of unity batches, which are then the same for CUDA and HIP and can be cached.
function(seam_gpu_sources target)
  if(SEAM_GPU)
    target_sources(${target} PRIVATE ${ARGN})
    target_link_libraries(${target} PRIVATE seam_gpu_runtime)
    set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target}
                                PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    # On its NVIDIA platform, HIP declares graphs and stream capture only to nvcc.
    if(SEAM_GPU STREQUAL SEAM_GPU_LANGUAGE)
      list(FILTER ARGN INCLUDE REGEX "\\.cu$")
    endif()
    if(ARGN)
      set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target}
                                  PROPERTIES LANGUAGE ${SEAM_GPU_LANGUAGE})
    endif()
  endif()
endfunction()
