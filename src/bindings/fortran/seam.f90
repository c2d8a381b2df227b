! Seam's Fortran interface. The names below are all of it; the modules they come from are private.
module seam
  use seam_c_interface, only: seam_peer
  use seam_errors, only: seam_success, seam_error_invalid_argument, seam_error_invalid_option, &
    seam_error_mismatch, seam_error_unavailable, seam_error_limit_exceeded, &
    seam_error_out_of_memory, seam_error_timeout, seam_error_invalid_state, seam_error_mpi, &
    seam_error_device, seam_error_file
  use seam_exchanges, only: seam_exchange, seam_pending_exchange, seam_index_list
  use seam_fields, only: seam_field, seam_interleaved, seam_strided, seam_separate, &
    seam_type, seam_real32, seam_real64, seam_int32, seam_int64, seam_complex_real32, &
    seam_complex_real64, seam_op, seam_sum, seam_product, seam_min, seam_max, seam_average, &
    seam_replace, seam_real, seam_integer, seam_complex
  use seam_gather_scatters, only: seam_gs, seam_pending, seam_mask, seam_point_list, seam_unique, &
    seam_action, seam_apply, seam_apply_transposed, seam_gather, seam_scatter, &
    seam_update_ghosts, seam_reduce_ghosts, seam_apply_ignoring_flags, seam_gather_owned, &
    seam_transform
  use seam_halos, only: seam_halo, seam_pending_halo, seam_ghosts, seam_boundary_work, &
    seam_single_pass_work
  use seam_handles, only: seam_counters, seam_description, seam_work
  use seam_lattice_interface, only: seam_spinor_view, seam_float32, seam_float64, seam_fixed16, &
    seam_fixed8, seam_same_precision, seam_even, seam_odd, seam_both_parities, seam_ukqcd, &
    seam_degrand_rossi, seam_device_memory, seam_mapped_memory, seam_backward, seam_forward, &
    seam_no_twist, seam_twist_singlet, seam_twist_doublet, seam_chiral, seam_to_device, &
    seam_to_host
  use seam_lattices, only: seam_lattice, seam_box, seam_spinor, seam_spinor_format, seam_host_order
  use seam_library, only: seam_version, seam_require
  use seam_operator_interface, only: seam_plaquette, seam_link_view, seam_twist_factors
  use seam_operators, only: seam_gauge, seam_gauge_format, seam_hop
  use seam_transforms, only: seam_transform_rows
  implicit none
end module
