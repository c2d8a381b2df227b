# What `cmake --install` and CPack ship.

# seam_install_library(TARGET NAME): installs a library, which users then link as Seam::NAME.
function(seam_install_library target name)
  if(NOT TARGET Seam::${name})
    add_library(Seam::${name} ALIAS ${target})
  endif()
endfunction()

# seam_install_program(TARGET)
function(seam_install_program target)
endfunction()
