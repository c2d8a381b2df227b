# seam-bench checks every result itself, and exits with 1 if one is wrong.
# The box leaves one rank without an element.
seam_mpi_test(bench.peers.np3 3 $<TARGET_FILE:seam_bench>
              peers box:2x1x1 pipe:1 --order 2,5 --samples 1 --json)
