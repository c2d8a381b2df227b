cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)

find_package(Seam 1 REQUIRED COMPONENTS kokkos)
add_executable(user ../../../examples/kokkos.cpp)
target_link_libraries(user PRIVATE Seam::kokkos)
