! The constants, structures and functions of <seam/lattice.h>.
module seam_lattice_interface
  use, intrinsic :: iso_c_binding
  use seam_c_interface, only: counters_function, describe_function, free_function
  use seam_fields, only: c_field
  implicit none

  integer, parameter :: seam_float32 = 0, seam_float64 = 1, seam_fixed16 = 100, seam_fixed8 = 101, &
                        seam_same_precision = -1
  integer, parameter :: seam_even = 0, seam_odd = 1, seam_both_parities = 2
  integer, parameter :: seam_degrand_rossi = 0, seam_ukqcd = 1, seam_chiral = 2
  integer, parameter :: seam_device_memory = 0, seam_mapped_memory = 1
  integer, parameter :: seam_to_device = 0, seam_to_host = 1
  integer, parameter :: seam_backward = 0, seam_forward = 1
  integer, parameter :: seam_no_twist = 0, seam_twist_singlet = 1, seam_twist_doublet = 2

  type, bind(C) :: c_geometry
    integer(c_int) :: extents(4), grid(4) = 0, position(4) = 0, has_position = 0, forced = 0
    integer(c_int64_t) :: reserved(4) = 0
  end type

  type, bind(C) :: c_box
    integer(c_int) :: extents(4) = 0, origin(4) = 0, grid(4) = 0, position(4) = 0, partitioned = 0
  end type

  type, bind(C) :: c_spinor_format
    integer(c_int) :: spins, colours, precision, parity, slices, five_d_parity, basis, pad
    integer(c_int64_t) :: internal(8)
  end type

  type, bind(C) :: c_host_order
    integer(c_int) :: basis, colour_major, odd_first
    integer(c_int64_t) :: reserved(4) = 0
  end type

  ! A field or a ghost zone, for kernels. The sites of a parity and slice are an array
  ! u(chunk, stride, reals / chunk), which begins (slice - 1) * slice_bytes after data(parity).
  type, bind(C) :: seam_spinor_view
    type(c_ptr) :: data(seam_even:seam_odd) = c_null_ptr
    integer(c_size_t) :: slice_bytes = 0
    integer(c_int) :: stride = 0, reals = 0, chunk = 0, precision = 0, five_d_parity = 0
  end type

  type, bind(C) :: c_halo
    integer(c_int) :: depth, project, dagger, twist
    real(c_double) :: a, b, c
    integer(c_int) :: wire, dimensions
    type(c_ptr) :: stream
    integer(c_int64_t) :: internal(8)
  end type

  type, bind(C) :: c_ghosts
    integer(c_int) :: extents(4) = 0, depth = 0, dimensions = 0
    type(seam_spinor_view) :: zone(2, 4)
  end type

  type, bind(C) :: c_stencil
    type(c_funptr) :: interior = c_null_funptr, boundary = c_null_funptr, extra = c_null_funptr
    type(c_ptr) :: context, outputs = c_null_ptr
    integer(c_size_t) :: output_count = 0
    type(c_ptr) :: name = c_null_ptr
    integer(c_int64_t) :: reserved(4) = 0
  end type

  abstract interface
    integer(c_int) function transfer_function(spinor, array, order, stream) bind(C)
      import
      type(c_ptr), value :: spinor, stream
      type(c_field), value :: array
      type(c_host_order), intent(in) :: order
    end function

    integer(c_int) function copy_function(spinor, buffer, bytes, stream) bind(C)
      import
      type(c_ptr), value :: spinor, buffer, stream
      integer(c_size_t), value :: bytes
    end function

    integer(c_int) function begin_function(spinor, halo, ticket) bind(C)
      import
      type(c_ptr), value :: spinor
      type(c_halo), intent(in) :: halo
      integer(c_int64_t), intent(out) :: ticket
    end function

    integer(c_int) function ticket_function(spinor, ticket) bind(C)
      import
      type(c_ptr), value :: spinor
      integer(c_int64_t), value :: ticket
    end function
  end interface

  procedure(free_function), bind(C, name="seam_lattice_free") :: c_lattice_free
  procedure(free_function), bind(C, name="seam_spinor_free") :: c_spinor_free
  procedure(describe_function), bind(C, name="seam_lattice_describe") :: c_lattice_describe
  procedure(counters_function), bind(C, name="seam_lattice_counters") :: c_lattice_counters
  procedure(transfer_function), bind(C, name="seam_spinor_load") :: c_spinor_load
  procedure(transfer_function), bind(C, name="seam_spinor_store") :: c_spinor_store
  procedure(copy_function), bind(C, name="seam_spinor_copy_to") :: c_spinor_copy_to
  procedure(copy_function), bind(C, name="seam_spinor_copy_from") :: c_spinor_copy_from
  procedure(begin_function), bind(C, name="seam_halo_start") :: c_halo_start
  procedure(begin_function), bind(C, name="seam_halo_pack") :: c_halo_pack
  procedure(ticket_function), bind(C, name="seam_halo_send") :: c_halo_send
  procedure(begin_function), bind(C, name="seam_halo_exchange") :: c_halo_exchange
  procedure(ticket_function), bind(C, name="seam_halo_wait") :: c_halo_wait
  procedure(ticket_function), bind(C, name="seam_halo_release") :: c_halo_release

  interface
    type(c_spinor_format) function c_default_spinor_format() &
        bind(C, name="seam_default_spinor_format")
      import
    end function

    type(c_halo) function c_default_halo() bind(C, name="seam_default_halo")
      import
    end function

    integer(c_int) function c_lattice_create(comm, geometry, options, lattice) &
        bind(C, name="seam_fortran_lattice_create")
      import
      integer(c_int), value :: comm
      type(c_geometry), intent(in) :: geometry
      character(kind=c_char), intent(in) :: options(*)
      type(c_ptr), intent(out) :: lattice
    end function

    integer(c_int) function c_lattice_box(lattice, box) bind(C, name="seam_lattice_box")
      import
      type(c_ptr), value :: lattice
      type(c_box), intent(inout) :: box
    end function

    integer(c_int) function c_spinor_create(lattice, format, placement, spinor) &
        bind(C, name="seam_spinor_create")
      import
      type(c_ptr), value :: lattice
      type(c_spinor_format), intent(in) :: format
      integer(c_int), value :: placement
      type(c_ptr), intent(out) :: spinor
    end function

    integer(c_int) function c_spinor_wrap(lattice, format, data, bytes, spinor) &
        bind(C, name="seam_spinor_wrap")
      import
      type(c_ptr), value :: lattice, data
      type(c_spinor_format), intent(in) :: format
      integer(c_size_t), value :: bytes
      type(c_ptr), intent(out) :: spinor
    end function

    integer(c_int) function c_spinor_bytes(lattice, format, bytes) bind(C, name="seam_spinor_bytes")
      import
      type(c_ptr), value :: lattice
      type(c_spinor_format), intent(in) :: format
      integer(c_size_t), intent(inout) :: bytes
    end function

    integer(c_int) function c_spinor_parity(whole, parity, part) bind(C, name="seam_spinor_parity")
      import
      type(c_ptr), value :: whole
      integer(c_int), value :: parity
      type(c_ptr), intent(out) :: part
    end function

    integer(c_int) function c_spinor_component(whole, first, count, part) &
        bind(C, name="seam_spinor_component")
      import
      type(c_ptr), value :: whole
      integer(c_int), value :: first, count
      type(c_ptr), intent(out) :: part
    end function

    integer(c_int) function c_spinor_get_view(spinor, view) bind(C, name="seam_spinor_get_view")
      import
      type(c_ptr), value :: spinor
      type(seam_spinor_view), intent(inout) :: view
    end function

    integer(c_int) function c_spinor_assign(to, from, stream) bind(C, name="seam_spinor_assign")
      import
      type(c_ptr), value :: to, from, stream
    end function

    integer(c_int) function c_spinor_create_uninitialised(lattice, format, stream, spinor) &
        bind(C, name="seam_spinor_create_uninitialised")
      import
      type(c_ptr), value :: lattice, stream
      type(c_spinor_format), intent(in) :: format
      type(c_ptr), intent(out) :: spinor
    end function

    integer(c_int) function c_lattice_trim_pool(lattice) bind(C, name="seam_lattice_trim_pool")
      import
      type(c_ptr), value :: lattice
    end function

    integer(c_int) function c_spinor_prefetch(spinor, to, stream) &
        bind(C, name="seam_spinor_prefetch")
      import
      type(c_ptr), value :: spinor, stream
      integer(c_int), value :: to
    end function

    integer(c_int) function c_spinor_to_string(spinor, text, capacity) &
        bind(C, name="seam_spinor_to_string")
      import
      type(c_ptr), value :: spinor
      character(kind=c_char), intent(inout) :: text(*)
      integer(c_size_t), value :: capacity
    end function

    integer(c_int) function c_spinor_set_zero(spinor, stream) bind(C, name="seam_spinor_set_zero")
      import
      type(c_ptr), value :: spinor, stream
    end function

    integer(c_int) function c_spinor_set_point(spinor, site, spin, colour, slice, stream) &
        bind(C, name="seam_spinor_set_point")
      import
      type(c_ptr), value :: spinor, stream
      integer(c_int), intent(in) :: site(4)
      integer(c_int), value :: spin, colour, slice
    end function

    integer(c_int) function c_spinor_set_constant(spinor, spin, colour, value, stream) &
        bind(C, name="seam_spinor_set_constant")
      import
      type(c_ptr), value :: spinor, stream
      integer(c_int), value :: spin, colour
      real(c_double), value :: value
    end function

    integer(c_int) function c_spinor_set_corner(spinor, corner, spin, colour, value, stream) &
        bind(C, name="seam_spinor_set_corner")
      import
      type(c_ptr), value :: spinor, stream
      integer(c_int), value :: corner, spin, colour
      real(c_double), value :: value
    end function

    integer(c_int) function c_spinor_set_sinusoid(spinor, mu, half_waves, offset, stream) &
        bind(C, name="seam_spinor_set_sinusoid")
      import
      type(c_ptr), value :: spinor, stream
      integer(c_int), value :: mu, half_waves
      real(c_double), value :: offset
    end function

    integer(c_int) function c_spinor_set_random(spinor, seed, stream) &
        bind(C, name="seam_spinor_set_random")
      import
      type(c_ptr), value :: spinor, stream
      integer(c_int64_t), value :: seed
    end function

    integer(c_int) function c_halo_prepare(spinor, halo, in_flight) &
        bind(C, name="seam_halo_prepare")
      import
      type(c_ptr), value :: spinor
      type(c_halo), intent(in) :: halo
      integer(c_int), value :: in_flight
    end function

    integer(c_int) function c_halo_test(spinor, ticket, mu, side, arrived) &
        bind(C, name="seam_halo_test")
      import
      type(c_ptr), value :: spinor
      integer(c_int64_t), value :: ticket
      integer(c_int), value :: mu, side
      integer(c_int), intent(inout) :: arrived
    end function

    integer(c_int) function c_halo_wait_face(spinor, ticket, mu, side) &
        bind(C, name="seam_halo_wait_face")
      import
      type(c_ptr), value :: spinor
      integer(c_int64_t), value :: ticket
      integer(c_int), value :: mu, side
    end function

    integer(c_int) function c_halo_ghosts(spinor, ticket, ghosts) bind(C, name="seam_halo_ghosts")
      import
      type(c_ptr), value :: spinor
      integer(c_int64_t), value :: ticket
      type(c_ghosts), intent(inout) :: ghosts
    end function

    integer(c_int) function c_halo_store(spinor, ticket, mu, side, to) &
        bind(C, name="seam_halo_store")
      import
      type(c_ptr), value :: spinor
      integer(c_int64_t), value :: ticket
      integer(c_int), value :: mu, side
      type(c_field), value :: to
    end function

    integer(c_int) function c_host_order_set_padding(order, padding) &
        bind(C, name="seam_host_order_set_padding")
      import
      type(c_host_order), intent(inout) :: order
      integer(c_int), intent(in) :: padding(4)
    end function

    integer(c_int) function c_stencil_set_single_pass(stencil, pass) &
        bind(C, name="seam_stencil_set_single_pass")
      import
      type(c_stencil), intent(inout) :: stencil
      type(c_funptr), value :: pass
    end function

    integer(c_int) function c_stencil_apply(stencil, in, halo) bind(C, name="seam_stencil_apply")
      import
      type(c_stencil), intent(in) :: stencil
      type(c_ptr), value :: in
      type(c_halo), intent(in) :: halo
    end function
  end interface

contains

  pure integer(c_int) function mask_of(dimensions)
    logical, intent(in) :: dimensions(:)

    mask_of = sum([1, 2, 4, 8], mask=dimensions)
  end function

  pure function dimensions_of(mask) result(dimensions)
    integer(c_int), intent(in) :: mask
    logical :: dimensions(4)

    dimensions = btest(mask, [0, 1, 2, 3])
  end function

end module
