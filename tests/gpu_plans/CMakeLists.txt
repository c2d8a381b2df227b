seam_test(gpu_plans SOURCES plans_test.cpp LIBRARIES seam_core seam_mesh)
