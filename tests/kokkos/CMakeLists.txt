seam_test(views SOURCES views_test.cpp KOKKOS_RANKS 1 3)
seam_uses_kokkos(test_views)
