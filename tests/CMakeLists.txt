find_package(GTest REQUIRED)
include(SeamTests)

add_subdirectory(support)
