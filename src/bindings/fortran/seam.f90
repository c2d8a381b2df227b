! Seam's Fortran interface. The names below are all of it; the modules they come from are private.
module seam
  use seam_c_interface, only: seam_counters, seam_peer
  use seam_errors, only: seam_success, seam_error_invalid_argument, seam_error_invalid_option, &
    seam_error_mismatch, seam_error_unavailable, seam_error_limit_exceeded, &
    seam_error_out_of_memory, seam_error_timeout, seam_error_invalid_state, seam_error_mpi, &
    seam_error_device, seam_error_file
  use seam_exchanges, only: seam_exchange, seam_pending_exchange, seam_index_list
  use seam_fields, only: seam_field, seam_interleaved, seam_strided, seam_separate, &
    seam_type, seam_real32, seam_real64, seam_int32, seam_int64, seam_complex_real32, &
    seam_complex_real64, seam_op, seam_sum, seam_product, seam_min, seam_max, seam_average, &
    seam_replace
  use seam_gather_scatters, only: seam_gs, seam_pending, seam_mask, seam_point_list, seam_unique, &
    seam_action, seam_apply, seam_apply_transposed, seam_gather, seam_scatter, &
    seam_update_ghosts, seam_reduce_ghosts
  use seam_handles, only: seam_description, seam_work
  use seam_library, only: seam_version, seam_require
  implicit none
end module
