target_sources(seam_core_objects PRIVATE device.cpp host_device.cpp)

if(SEAM_GPU)
  target_sources(seam_core_objects PRIVATE gpu_device.cpp gpu_probe.cpp)
  seam_gpu_sources(seam_core_objects gpu_flags.cu)
else()
  target_sources(seam_core_objects PRIVATE no_gpu.cpp)
endif()
