target_sources(seam_core_objects PRIVATE first_points.cpp shared_points.cpp sharers.cpp topology.cpp)
