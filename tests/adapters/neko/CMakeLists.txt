find_package(Python3 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(STATUS "The Neko adapter's tests need Python 3")
  return()
endif()
add_test(NAME neko.hook COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/hook_test.py")

if(NOT SEAM_FORTRAN OR NOT MPI_Fortran_HAVE_F08_MODULE)
  return()
endif()

# Hooks a copy of the stand-in, less the lines that match `omitted`, and builds test_`name` from it.
function(seam_neko_stand_in name precision omitted)
  set(adapter "${PROJECT_SOURCE_DIR}/adapters/neko")
  set(original "${CMAKE_CURRENT_SOURCE_DIR}/tree/src/gs/gather_scatter.f90")
  set(tree "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  set(hooked "${tree}/src/gs/gather_scatter.f90")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${original}")
  file(READ "${original}" text)
  string(REGEX REPLACE "[^\n]*${omitted}\n" "" text "${text}")
  file(CONFIGURE OUTPUT "${tree}.f90" CONTENT "${text}" @ONLY)
  add_custom_command(OUTPUT "${hooked}"
    COMMAND ${CMAKE_COMMAND} -E copy_directory "${CMAKE_CURRENT_SOURCE_DIR}/tree" "${tree}"
    COMMAND ${CMAKE_COMMAND} -E copy "${tree}.f90" "${hooked}"
    COMMAND Python3::Interpreter "${adapter}/seam-neko" hook "${tree}"
    DEPENDS "${tree}.f90" "${adapter}/seam-neko" "${adapter}/seam_neko.f90")

  add_executable(test_${name} modules.F90 "${hooked}" main.F90)
  seam_fortran_settings(test_${name})
  target_compile_options(test_${name} PRIVATE
    $<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-O0 -Wno-unused-dummy-argument>)
  target_compile_definitions(test_${name} PRIVATE PRECISION=${precision})
  target_link_libraries(test_${name} PRIVATE seam_fortran)
  seam_mpi_test(${name}.np3 3 $<TARGET_FILE:test_${name}>)
endfunction()

seam_neko_stand_in(neko_2025 real64 "! 2026")
seam_neko_stand_in(neko_2026 real32 "! never")
target_compile_definitions(test_neko_2026 PRIVATE THREE_COMPONENTS)
find_package(OpenMP QUIET COMPONENTS Fortran)
if(OpenMP_Fortran_FOUND)
  target_link_libraries(test_neko_2026 PRIVATE OpenMP::OpenMP_Fortran)
endif()

set(set_variable ${CMAKE_COMMAND} -E env)
seam_mpi_test(neko.off 2 ${set_variable} SEAM_NEKO=off $<TARGET_FILE:test_neko_2026> own_path)
seam_mpi_test(neko.async 2 ${set_variable} SEAM_NEKO=async $<TARGET_FILE:test_neko_2026>)
seam_stop_test(neko.stops "SEAM_NEKO is \"no\". it must be on, off or async"
  ${set_variable} SEAM_NEKO=no $<TARGET_FILE:test_neko_2026>)
