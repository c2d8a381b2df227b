target_sources(seam_core_objects PRIVATE device.cpp host_device.cpp)

if(SEAM_GPU)
  seam_gpu_sources(seam_core_objects gpu_device.cpp gpu_flags.cu gpu_probe.cpp)
else()
  target_sources(seam_core_objects PRIVATE no_gpu.cpp)
endif()
