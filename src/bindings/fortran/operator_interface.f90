! The structures and functions of <seam/lattice.h> for gauge fields and hopping terms.
module seam_operator_interface
  use, intrinsic :: iso_c_binding
  use seam_c_interface, only: free_function
  use seam_fields, only: c_field
  use seam_lattice_interface, only: seam_no_twist, seam_spinor_view
  implicit none

  type, bind(C) :: c_gauge_format
    integer(c_int) :: precision, numbers, length
    real(c_double) :: boundary_phase(2, 4), anisotropy
    integer(c_int64_t) :: internal(8)
  end type

  ! Means of Re tr / 3.
  type, bind(C) :: seam_plaquette
    real(c_double) :: mean = 0, spatial = 0, temporal = 0
  end type

  ! Slice mu of `links` holds U_mu, and behind(mu) its layers behind the box.
  type, bind(C) :: seam_link_view
    type(seam_spinor_view) :: links, behind(4)
    integer(c_int64_t) :: reserved(24) = 0
  end type

  ! T = a (1 +- i b gamma_5 + c swap), where the swap is that of a doublet's flavours.
  type, bind(C) :: seam_twist_factors
    integer(c_int) :: kind = seam_no_twist
    real(c_double) :: a = 1, b = 0, c = 0
  end type

  type, bind(C) :: c_hop
    real(c_double) :: a
    type(c_ptr) :: x
    integer(c_int) :: dagger, wire, dimensions
    type(c_ptr) :: stream
    type(c_funptr) :: extra
    type(c_ptr) :: context
    type(seam_twist_factors) :: twist, x_twist
    integer(c_int64_t) :: internal(8)
  end type

  procedure(free_function), bind(C, name="seam_gauge_free") :: c_gauge_free

  interface
    type(c_gauge_format) function c_default_gauge_format() bind(C, name="seam_default_gauge_format")
      import
    end function

    type(c_hop) function c_default_hop() bind(C, name="seam_default_hop")
      import
    end function

    integer(c_int) function c_gauge_create(lattice, links, format, gauge) &
        bind(C, name="seam_gauge_create")
      import
      type(c_ptr), value :: lattice
      type(c_field), value :: links
      type(c_gauge_format), intent(in) :: format
      type(c_ptr), intent(out) :: gauge
    end function

    integer(c_int) function c_gauge_plaquette(gauge, plaquette) bind(C, name="seam_gauge_plaquette")
      import
      type(c_ptr), value :: gauge
      type(seam_plaquette), intent(inout) :: plaquette
    end function

    integer(c_int) function c_gauge_link_trace(gauge, trace) bind(C, name="seam_gauge_link_trace")
      import
      type(c_ptr), value :: gauge
      real(c_double), intent(inout) :: trace
    end function

    integer(c_int) function c_gauge_get_view(gauge, view) bind(C, name="seam_gauge_get_view")
      import
      type(c_ptr), value :: gauge
      type(seam_link_view), intent(inout) :: view
    end function

    integer(c_int) function c_wilson_hop(out, links, in, hop) bind(C, name="seam_wilson_hop")
      import
      type(c_ptr), value :: out, links, in
      type(c_hop), intent(in) :: hop
    end function

    integer(c_int) function c_fifth_hop(out, mass, in, hop) bind(C, name="seam_fifth_hop")
      import
      type(c_ptr), value :: out, in
      real(c_double), value :: mass
      type(c_hop), intent(in) :: hop
    end function

    integer(c_int) function c_staggered_hop(out, fat_links, long_links, in, hop) &
        bind(C, name="seam_staggered_hop")
      import
      type(c_ptr), value :: out, fat_links, long_links, in
      type(c_hop), intent(in) :: hop
    end function
  end interface
end module
