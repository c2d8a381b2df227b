! A spinor field's sources, bytes and description. Part of lattice.f90.in.
!
! Spins and colours count from 1.

  subroutine set_zero(spinor, stream, stat, errmsg)
    class(seam_spinor), intent(in) :: spinor
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call check(c_spinor_set_zero(address_of(spinor%handle), stream_or_null(stream)), stat, errmsg)
  end subroutine

  ! One at a global site, and zero elsewhere.
  subroutine set_point(spinor, site, spin, colour, slice, stream, stat, errmsg)
    class(seam_spinor), intent(in) :: spinor
    integer, intent(in) :: site(:), spin, colour
    integer, intent(in), optional :: slice
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (size(site) /= 4) then
      call raise(seam_error_invalid_argument, &
                 "site needs an entry for each of the 4 dimensions", stat, errmsg)
      return
    end if
    call check_indices(c_spinor_set_point(address_of(spinor%handle), [site], spin - 1, colour - 1, &
                                          or_default(slice, 1) - 1, stream_or_null(stream)), &
                       stat, errmsg)
  end subroutine

  ! `value`, by default one, at one spin and colour of every site.
  subroutine set_constant(spinor, spin, colour, value, stream, stat, errmsg)
    class(seam_spinor), intent(in) :: spinor
    integer, intent(in) :: spin, colour
    real(real64), intent(in), optional :: value
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call check_indices(c_spinor_set_constant(address_of(spinor%handle), spin - 1, colour - 1, &
                                             real_or(value, 1), stream_or_null(stream)), &
                       stat, errmsg)
  end subroutine

  ! The same on the sites whose coordinates are odd where `corner` is true, and even elsewhere.
  subroutine set_corner(spinor, corner, spin, colour, value, stream, stat, errmsg)
    class(seam_spinor), intent(in) :: spinor
    logical, intent(in) :: corner(:)
    integer, intent(in) :: spin, colour
    real(real64), intent(in), optional :: value
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (size(corner) /= 4) then
      call raise(seam_error_invalid_argument, &
                 "corner needs an entry for each of the 4 dimensions", stat, errmsg)
      return
    end if
    call check_indices(c_spinor_set_corner(address_of(spinor%handle), mask_of(corner), spin - 1, &
                                           colour - 1, real_or(value, 1), stream_or_null(stream)), &
                       stat, errmsg)
  end subroutine

  ! offset + sin(pi half_waves x(mu) / extents(mu)) at every spin and colour.
  subroutine set_sinusoid(spinor, mu, half_waves, offset, stream, stat, errmsg)
    class(seam_spinor), intent(in) :: spinor
    integer, intent(in) :: mu, half_waves
    real(real64), intent(in), optional :: offset
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call check_indices(c_spinor_set_sinusoid(address_of(spinor%handle), mu - 1, half_waves, &
                                             real_or(offset, 0), stream_or_null(stream)), &
                       stat, errmsg)
  end subroutine

  subroutine set_random(spinor, seed, stream, stat, errmsg)
    class(seam_spinor), intent(in) :: spinor
    integer(int64), intent(in) :: seed
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call check(c_spinor_set_random(address_of(spinor%handle), seed, &
                                   stream_or_null(stream)), stat, errmsg)
  end subroutine

  ! The field's exact bytes, to or from a buffer of just `spinor_bytes`.
  subroutine copy_to(spinor, buffer, bytes, stream, stat, errmsg)
    class(seam_spinor), intent(in) :: spinor
    type(c_ptr), intent(in) :: buffer
    integer(c_size_t), intent(in) :: bytes
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call check(c_spinor_copy_to(address_of(spinor%handle), buffer, bytes, &
                                stream_or_null(stream)), stat, errmsg)
  end subroutine

  subroutine copy_from(spinor, buffer, bytes, stream, stat, errmsg)
    class(seam_spinor), intent(in) :: spinor
    type(c_ptr), intent(in) :: buffer
    integer(c_size_t), intent(in) :: bytes
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call check(c_spinor_copy_from(address_of(spinor%handle), buffer, bytes, &
                                  stream_or_null(stream)), stat, errmsg)
  end subroutine

  ! Starts moving wrapped managed memory, by default to the device.
  subroutine prefetch(spinor, to, stream, stat, errmsg)
    class(seam_spinor), intent(in) :: spinor
    integer, intent(in), optional :: to
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call check(c_spinor_prefetch(address_of(spinor%handle), or_default(to, seam_to_device), &
                                 stream_or_null(stream)), stat, errmsg)
  end subroutine

  function to_string(spinor, stat, errmsg) result(text)
    class(seam_spinor), intent(in) :: spinor
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: text
    character(kind=c_char) :: line(256)

    line = c_null_char
    call check(c_spinor_to_string(address_of(spinor%handle), line, size(line, kind=c_size_t)), &
               stat, errmsg)
    text = from_c_string(line)
  end function

  pure real(real64) function real_or(given, default)
    real(real64), intent(in), optional :: given
    integer, intent(in) :: default

    real_or = real(default, real64)
    if (present(given)) real_or = given
  end function
