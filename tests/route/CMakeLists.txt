seam_test(plan SOURCES plan_test.cpp LIBRARIES seam_core)

# Discovery is tested here because it is the router's main client, and shares the failing allocator.
seam_test(route
  SOURCES collective_test.cpp discovery_test.cpp failures.cpp
          mesh_traffic_test.cpp "${PROJECT_SOURCE_DIR}/src/tool/traffic.cpp"
  LIBRARIES seam_mesh
  RANKS 1 2 5 11)
