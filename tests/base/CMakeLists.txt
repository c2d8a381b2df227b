seam_test(text SOURCES cache_file_test.cpp text_test.cpp LIBRARIES seam_test_rig RANKS 1)
