seam_test(plan SOURCES plan_test.cpp LIBRARIES seam_core)

# Discovery is tested here because it is the router's main client, and shares the failing allocator.
seam_test(route SOURCES collective_test.cpp discovery_test.cpp failures.cpp RANKS 1 2 5 11)
