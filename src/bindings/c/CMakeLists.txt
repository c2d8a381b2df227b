seam_component(seam_c
  convert.cpp
  exchange.cpp
  gather_scatter.cpp
  halo.cpp
  lattice.cpp spinor_values.cpp
  library.cpp
  operators.cpp
  transform.cpp)
target_link_libraries(seam_c PUBLIC seam_core seam_lattice)
