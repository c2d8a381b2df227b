target_sources(seam_core_objects PRIVATE collective.cpp planner.cpp router.cpp)
