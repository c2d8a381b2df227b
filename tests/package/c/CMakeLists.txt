cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES C)

find_package(Seam 1 REQUIRED)
add_executable(user ../../../examples/minimal.c)
target_link_libraries(user PRIVATE Seam::seam)
