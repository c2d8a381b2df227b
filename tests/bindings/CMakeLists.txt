seam_test(bindings SOURCES c_test.cpp gslib_test.cpp LIBRARIES seam_c seam_gslib RANKS 1 5)

# Passes if the program stops with this message.
function(seam_stop_test name message)
  seam_mpi_test(${name} 2 ${ARGN})
  if(TEST ${name})
    set_tests_properties(${name} PROPERTIES
      PASS_REGULAR_EXPRESSION "${message}" FAIL_REGULAR_EXPRESSION "went on" TIMEOUT 120)
  endif()
endfunction()

seam_stop_test(gslib.stops "rank 1: gs_op: handle 0 was never set up, or has been freed"
  $<TARGET_FILE:test_bindings> --gtest_also_run_disabled_tests --gtest_filter=*Stops*)

function(seam_symbols_test library pattern)
  add_test(NAME symbols.${library} COMMAND ${CMAKE_COMMAND}
    -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:${library}> -DPATTERN=${pattern}
    -DLIST=${CMAKE_CURRENT_SOURCE_DIR}/symbols.txt -P ${CMAKE_CURRENT_SOURCE_DIR}/symbols.cmake)
endfunction()
seam_symbols_test(seam seam_)
seam_symbols_test(seam_gslib f?gslib_)

add_subdirectory(lattice)

if(SEAM_FORTRAN)
  add_subdirectory(fortran)
endif()
