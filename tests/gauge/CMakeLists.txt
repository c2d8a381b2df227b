seam_test(gauge_files SOURCES files.cpp LIBRARIES seam_gauge)
