target_sources(seam_core_objects PRIVATE
  binding.cpp calls.cpp capabilities.cpp context.cpp engine.cpp exchange.cpp exchange_state.cpp
  index_lists.cpp operand.cpp shared_file.cpp transfer.cpp transfer_stages.cpp tune_cache.cpp
  tuner.cpp)

set_property(SOURCE capabilities.cpp TARGET_DIRECTORY seam_core_objects APPEND
  PROPERTY COMPILE_DEFINITIONS "SEAM_VERSION=\"${PROJECT_VERSION}\"")
if(SEAM_KOKKOS)
  set_property(SOURCE capabilities.cpp TARGET_DIRECTORY seam_core_objects APPEND
    PROPERTY COMPILE_DEFINITIONS SEAM_WITH_KOKKOS)
endif()
