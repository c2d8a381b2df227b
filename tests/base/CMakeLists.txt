seam_test(text SOURCES text_test.cpp LIBRARIES seam_test_rig RANKS 1)
