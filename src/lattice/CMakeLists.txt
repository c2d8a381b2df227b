seam_component(seam_lattice
  faces.cpp gauge.cpp geometry.cpp grid.cpp halo.cpp hops.cpp layout.cpp overlap.cpp spinor.cpp
  basis.cpp packing.cpp pool.cpp spinor_bytes.cpp spinor_values.cpp)
target_link_libraries(seam_lattice PUBLIC seam_core)
