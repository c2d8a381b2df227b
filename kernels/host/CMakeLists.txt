target_sources(seam_core_objects PRIVATE
  batches.cpp fold.cpp groups.cpp kernels.cpp passes.cpp plain_fold.cpp sheets.cpp sites.cpp teams.cpp
  threads.cpp tile_order.cpp tiles.cpp)
# These are slow to compile and seldom change.
set_source_files_properties(sites.cpp passes.cpp plain_fold.cpp TARGET_DIRECTORY seam_core_objects
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(SEAM_OPENMP)
  separate_arguments(openmp_flags NATIVE_COMMAND "${OpenMP_CXX_FLAGS}")
  set_source_files_properties(threads.cpp "${PROJECT_SOURCE_DIR}/src/base/openmp.cpp"
    TARGET_DIRECTORY seam_core_objects PROPERTIES COMPILE_OPTIONS "${openmp_flags}")
  target_link_libraries(seam_core_objects PRIVATE ${OpenMP_CXX_LIBRARIES})
endif()
