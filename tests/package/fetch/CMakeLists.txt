cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)

set(settings CMAKE_BUILD_TYPE CMAKE_CXX_FLAGS CMAKE_CXX_STANDARD CMAKE_CXX_EXTENSIONS
             CMAKE_CUDA_ARCHITECTURES BUILD_SHARED_LIBS BUILD_TESTING CMAKE_RUNTIME_OUTPUT_DIRECTORY)
foreach(setting IN LISTS settings)
  set(before_${setting} "${${setting}}")
endforeach()

include(FetchContent)
FetchContent_Declare(Seam GIT_REPOSITORY "${URL}" GIT_TAG "${COMMIT}")
FetchContent_MakeAvailable(Seam)

foreach(setting IN LISTS settings)
  if(NOT "${${setting}}" STREQUAL "${before_${setting}}")
    message(FATAL_ERROR "Seam changed ${setting} to ${${setting}}")
  endif()
endforeach()
if(TARGET seam_tool OR TARGET seam_mesh OR TARGET seam_test_main)
  message(FATAL_ERROR "Seam builds tools or tests as a subproject")
endif()

add_executable(user ../cpp/main.cpp)
target_link_libraries(user PRIVATE Seam::seam)
set_target_properties(user PROPERTIES EXPORT_COMPILE_COMMANDS ON)
