add_library(seam_test_main STATIC main.cpp)
seam_compile_settings(seam_test_main)
target_include_directories(seam_test_main PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(seam_test_main PUBLIC seam_core GTest::gtest)
