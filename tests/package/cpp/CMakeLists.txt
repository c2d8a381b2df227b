cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)

# A release serves a project that asks for an earlier major version.
find_package(Seam 0.1 REQUIRED)
add_executable(user main.cpp)
target_link_libraries(user PRIVATE Seam::seam)
