find_package(GTest REQUIRED)

add_subdirectory(support)
add_subdirectory(gauge)
