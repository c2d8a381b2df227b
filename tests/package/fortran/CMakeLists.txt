cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES Fortran)

find_package(Seam 1 REQUIRED COMPONENTS fortran gslib)
add_executable(user main.f90)
target_link_libraries(user PRIVATE Seam::fortran Seam::gslib)
