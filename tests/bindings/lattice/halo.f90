! The lattice halo from Fortran. A number encodes its global site, so any rank knows every value.
module halo_tests
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit, real32, real64
  use seam
  use test_mpi
  implicit none

  integer, parameter :: local(4) = [4, 6, 4, 4], sites = product(local), layer = sites / local(4)
  type(seam_lattice) :: lattice
  type(seam_box) :: box
  type(seam_spinor_view) :: in_view, out_view
  integer :: extents(4), stat, failures = 0, extra_calls = 0
  character(300) :: message = ""

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what

    if (holds) return
    failures = failures + 1
    if (failures <= 10) write (error_unit, '(2a)') "failed: ", what
  end subroutine

  subroutine expect_error(code, words)
    integer, intent(in) :: code
    character(*), intent(in) :: words

    call expect(stat == code .and. index(message, words) > 0, words // "; got " // trim(message))
  end subroutine

  ! The numbers of a site, by colour and spin. `x` is local, and may lie outside the box.
  pure function values(x, slice)
    integer, intent(in) :: x(4), slice
    complex(real64) :: values(3, 4)
    integer :: site, k

    site = sum(modulo(box%origin + x, extents) * [1, 4, 24, 96])
    values = reshape([(cmplx(site + 1000 * slice, 100 * k - mod(site, 37), real64), k = 1, 12)], &
                     [3, 4])
  end function

  ! Position `n`, from 0, of a box whose first coordinate runs fastest.
  pure function locate(n, lengths) result(x)
    integer, intent(in) :: n, lengths(4)
    integer :: x(4), k

    x = [(mod(n / product(lengths(:k - 1)), lengths(k)), k = 1, 4)]
  end function

  pure function locate_ghost(n, mu, side, depth) result(x)
    integer, intent(in) :: n, mu, side, depth
    integer :: x(4), order(4)

    order = [pack([1, 2, 3, 4], [1, 2, 3, 4] /= mu), mu]
    x(order) = locate(n, [local(order(:3)), depth])
    x(mu) = x(mu) + merge(-depth, local(mu), side == seam_backward)
  end function

  pure integer function parity_of(x)
    integer, intent(in) :: x(4)

    parity_of = modulo(sum(x), 2)
  end function

  subroutine make_filled(field)
    type(seam_spinor), intent(inout) :: field
    complex(real64), allocatable :: psi(:, :, :, :, :)
    integer :: n, slice, x(4)

    allocate (psi(4, 3, 0:sites / 2 - 1, 2, 0:1))
    do slice = 1, 2
      do n = 0, sites - 1
        x = locate(n, local)
        psi(:, :, n / 2, slice, 1 - parity_of(x)) = transpose(values(x, slice))
      end do
    end do
    call field%init(lattice, seam_spinor_format(slices=2))
    call field%load(psi, seam_host_order(seam_ukqcd, colour_major=.true., odd_first=.true.))
  end subroutine

  ! Two layers of the odd sites of the second slice, in y and t alone.
  subroutine test_whole_sites(field)
    type(seam_spinor), intent(in) :: field
    type(seam_halo), parameter :: halo = &
      seam_halo(depth=2, dimensions=[.false., .true., .false., .true.])
    type(seam_spinor) :: odd, part
    type(seam_pending_halo) :: pending
    complex(real64), allocatable :: zone(:, :, :)
    logical :: arrived
    integer :: mu, side, n, x(4)

    call odd%init_parity(field, seam_odd)
    call part%init_component(odd, 2)
    call odd%free()
    call halo%prepare(part)
    call halo%pack(part, pending)
    call pending%send()
    call halo%start(part, pending, stat, message)
    call expect_error(seam_error_invalid_state, "in flight")
    do mu = 2, 4, 2
      allocate (zone(3, 4, 0:sites / local(mu) - 1))
      do side = seam_backward, seam_forward
        arrived = .false.
        do while (.not. arrived)
          call pending%test(mu, side, arrived)
        end do
        call pending%wait_face(mu, side)
        call pending%store(mu, side, zone)
        do n = 0, 2 * size(zone, 3) - 1
          x = locate_ghost(n, mu, side, 2)
          if (parity_of(x) == 1) call expect(all(zone(:, :, n / 2) == values(x, 2)), "whole sites")
        end do
      end do
      if (mu == 4) call pending%store(1, seam_forward, zone, stat, message)
      deallocate (zone)
    end do
    call expect_error(seam_error_invalid_argument, "no ghost zones in x")
    call pending%wait()
    call part%free()
    call pending%wait(stat, message)
    call expect_error(seam_error_invalid_state, "freed")
  end subroutine

  subroutine test_projected_doublet(field)
    type(seam_spinor), intent(in) :: field
    complex(real64), parameter :: i = (0, 1)
    type(seam_halo), parameter :: halo = &
      seam_halo(project=.true., dagger=.true., twist=seam_twist_doublet, a=0.5_real64, &
                b=0.3_real64, c=0.2_real64, wire=seam_float32)
    type(seam_pending_halo) :: pending
    type(seam_ghosts) :: ghosts
    complex(real32) :: zone(3, 2, 0:sites / local(1) / 2 - 1, 2, 0:1)
    complex(real64) :: psi(3, 4)
    integer :: n, x(4)

    call halo%exchange(field, pending)
    ghosts = pending%ghosts()
    call expect(all(ghosts%dimensions) .and. all(ghosts%extents == local) .and. ghosts%depth == 1 &
                .and. all(ghosts%zone%precision == seam_float32), "the zones' description")
    call pending%store(1, seam_forward, zone)
    call pending%release()
    do n = 0, 2 * size(zone, 3) - 1
      x = locate_ghost(n, 1, seam_forward, 1)
      ! gamma_5 swaps the halves of the spins. 1 + gamma_x pairs spin 1 with 4, and 2 with 3.
      psi = halo%a * (values(x, 1) - i * halo%b * cshift(values(x, 1), 2, dim=2) + &
                      halo%c * values(x, 2))
      psi(:, :2) = psi(:, [1, 2]) + i * psi(:, [4, 3])
      call expect(all(abs(zone(:, :, n / 2, 1, parity_of(x)) - psi(:, :2)) < 1e-3), "half spinors")
    end do
  end subroutine

  ! The first slice of a view, as documented.
  function sites_of(view, x) result(u)
    type(seam_spinor_view), intent(in) :: view
    integer, intent(in) :: x(4)
    real(real32), pointer :: u(:, :, :)

    call c_f_pointer(view%data(parity_of(x)), u, [view%chunk, view%stride, view%reals / view%chunk])
  end function

  ! Adds the site at position `from` of `source`, which lies one step later, to position `to`.
  subroutine add_later_site(to, source, from)
    integer, intent(in) :: to, from
    type(seam_spinor_view), intent(in) :: source
    real(real32), pointer :: u(:, :, :), v(:, :, :)

    u => sites_of(out_view, locate(to, local))
    v => sites_of(source, locate(to, local) + [0, 0, 0, 1])
    u(:, to / 2 + 1, :) = u(:, to / 2 + 1, :) + v(:, from / 2 + 1, :)
  end subroutine

  subroutine shift_interior(stream)
    type(c_ptr), intent(in) :: stream
    integer :: n

    do n = 0, sites - layer - 1
      call add_later_site(n, in_view, n + layer)
    end do
  end subroutine

  subroutine shift_boundary(ghosts, dimensions, stream)
    type(seam_ghosts), intent(in) :: ghosts
    logical, intent(in) :: dimensions(4)
    type(c_ptr), intent(in) :: stream
    integer :: n

    if (.not. dimensions(4)) return
    do n = 0, layer - 1
      call add_later_site(sites - layer + n, ghosts%zone(seam_forward, 4), n)
    end do
  end subroutine

  subroutine shift_at_once(ghosts, stream)
    type(seam_ghosts), intent(in) :: ghosts
    type(c_ptr), intent(in) :: stream

    call shift_interior(stream)
    call shift_boundary(ghosts, ghosts%dimensions, stream)
  end subroutine

  subroutine shift_extra(stream)
    type(c_ptr), intent(in) :: stream

    extra_calls = extra_calls + 1
  end subroutine

  ! out(x) = in(x + t), by host loops. The output lies in the caller's memory.
  subroutine test_stencil(field)
    type(seam_spinor), intent(in) :: field
    type(seam_spinor_format), parameter :: format = &
      seam_spinor_format(precision=seam_float32, slices=2, pad=5)
    type(seam_halo) :: halo
    type(seam_spinor) :: in, out
    real(real32), allocatable, target :: memory(:)
    complex(real64), allocatable :: psi(:, :, :, :, :)
    integer :: n, x(4)

    allocate (memory(lattice%spinor_bytes(format) / 4), source=0.0_real32)
    call out%wrap(lattice, c_loc(memory), 4 * size(memory, kind=c_size_t), format)
    call in%init(lattice, format, seam_mapped_memory)
    call in%assign(field)
    in_view = in%view()
    out_view = out%view()
    call halo%apply(in, shift_interior, shift_boundary, [out], shift_extra, "up")
    call halo%apply(in, outputs=[out], single_pass=shift_at_once)

    allocate (psi(3, 4, 0:sites / 2 - 1, 2, 0:1))
    call out%store(psi, seam_host_order(seam_ukqcd))
    do n = 0, sites - 1
      x = locate(n, local)
      call expect(all(psi(:, :, n / 2, 1, parity_of(x)) == 2 * values(x + [0, 0, 0, 1], 1)), &
                  "shift")
    end do
    call expect(extra_calls > 0, "extra work")
    call in%free()
    call out%free()
  end subroutine

  ! gfortran passes a section that ASSOCIATE names as it is, whatever the dummy asks for.
  subroutine test_sections(field)
    type(seam_spinor), intent(in) :: field
    type(seam_halo) :: halo
    type(seam_spinor) :: copy
    type(seam_pending_halo) :: pending
    complex(real64), allocatable :: plain(:), rows(:, :)

    allocate (plain(12 * 2 * sites), rows(2, 12 * 2 * sites))
    rows = -1
    call field%store(plain)
    call copy%init(lattice, seam_spinor_format(slices=2))
    associate (psi => rows(1, :), zone => rows(1, :12 * 2 * layer))
      call field%store(psi)
      call expect(all(psi == plain), "a field stored to a section")
      call copy%load(psi)
      call halo%exchange(field, pending)
      call pending%store(4, seam_forward, plain(:size(zone)))
      call pending%release()
      call halo%exchange(copy, pending)
      call pending%store(4, seam_forward, zone)
      call expect(all(abs(zone - plain(:size(zone))) < 1e-9), "a section loaded; a zone stored")
    end associate
    call expect(all(rows(2, :) == -1), "the entries between those of a section")
    call copy%free()
  end subroutine

  subroutine test_geometry_in_sections(unset)
    integer, intent(in), optional :: unset(:)
    type(seam_lattice) :: other
    type(seam_box) :: part
    integer :: table(3, 4)
    logical :: flags(2, 4)

    table = transpose(reshape([extents, box%grid, box%position], [4, 3]))
    flags = .false.
    flags(1, 3:) = .true.
    associate (lengths => table(1, :), grid => table(2, :), position => table(3, :), &
               forced => flags(1, :))
      call other%init(MPI_COMM_WORLD, lengths, grid, position, forced)
      part = other%box()
      call expect(all(part%extents == local .and. part%origin == box%origin .and. &
                      (part%partitioned .eqv. forced)), "a geometry in sections")
      call other%free()
      call other%init(MPI_COMM_WORLD, lengths, unset, unset)
      part = other%box()
      call expect(all(part%extents * part%grid == extents), "absent lists that are passed on")
      call other%free()
      call other%init(MPI_COMM_WORLD, lengths, grid(:3), stat=stat, errmsg=message)
      call expect_error(seam_error_invalid_argument, "4 dimensions")
    end associate
  end subroutine

  subroutine test_sources()
    type(seam_spinor_format), parameter :: format = seam_spinor_format(basis=seam_chiral)
    type(seam_spinor) :: field
    character, allocatable, target :: flat(:)

    call field%init_uninitialised(lattice, format)
    call field%set_random(1_c_int64_t)
    call expect(aimag(number(1, 1)) /= 0, "a random source")
    call field%set_point(box%origin + [1, 0, 3, 2], 4, 2)
    call expect(number(4, 2) == 1, "a point source")
    call field%set_constant(2, 3)
    call expect(number(2, 3) == 1, "a constant source")
    call field%set_sinusoid(3, 2, 5.0_real64)
    call expect(abs(number(1, 1) - 4) < 1e-14_real64, "a sinusoid")
    call field%set_corner([.true., .false., .true., .false.], 3, 1, 7.0_real64)

    allocate (flat(lattice%spinor_bytes(format)))
    call field%copy_to(c_loc(flat), size(flat, kind=c_size_t))
    call field%set_zero()
    call expect(number(3, 1) == 0, "a field of zeros")
    call field%copy_from(c_loc(flat), size(flat, kind=c_size_t))
    call field%prefetch(seam_to_host)
    call expect(number(3, 1) == 7, "a corner source, through a flat buffer")
    call expect(index(field%to_string(), "basis=chiral") > 0, "a field's description")
    call field%set_constant(5, 1, stat=stat, errmsg=message)
    call expect_error(seam_error_invalid_argument, "from 1 in Fortran")
    call field%free()
    call lattice%trim_pool()

  contains

    ! At the local site (1, 0, 3, 2), through an array that is padded in z.
    complex(real64) function number(spin, colour)
      integer, intent(in) :: spin, colour
      complex(real64), allocatable :: psi(:, :, :, :, :, :, :)

      allocate (psi(3, 4, 0:1, 0:5, -2:5, 0:3, 0:1), source=(0.0_real64, 0.0_real64))
      call field%store(psi, seam_host_order(seam_chiral, padding=[0, 0, 2, 0]))
      number = psi(colour, spin, 0, 0, 3, 2, seam_even)
    end function
  end subroutine

  subroutine test_refusals(field)
    type(seam_spinor), intent(in) :: field
    type(seam_lattice) :: other
    type(seam_spinor) :: unset

    call other%init(integer_world, [4, 5, 4, 4], stat=stat, errmsg=message)
    call expect_error(seam_error_invalid_argument, "5")
    call unset%init(lattice, seam_spinor_format(precision=real64), stat=stat, errmsg=message)
    call expect_error(seam_error_invalid_argument, "is not a seam_precision")
    call field%load([1.0, 2.0], stat=stat, errmsg=message)
    call expect_error(seam_error_invalid_argument, "2")
  end subroutine

end module

program test_lattice_fortran
  use halo_tests
  implicit none
  type(seam_spinor) :: field
  type(seam_description) :: description
  type(seam_counters) :: counters
  character(16) :: mode, backend
  integer :: rank, ranks

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
  call get_command_argument(1, mode)
  backend = "host"
  if (mode == "--gpu") then
    call seam_require("backend=hip", stat)
    backend = merge("hip ", "cuda", stat == seam_success)
    call seam_require("backend=" // backend, stat, message)
    if (stat /= seam_success) then
      if (rank == 0) print '(2a)', "Skipped: ", trim(message)
      call MPI_Finalize(ierror)
      stop 77
    end if
  end if

  extents = local * [1, 1, 1, ranks]
  call lattice%init(MPI_COMM_WORLD, extents, grid=[1, 1, 1, 0], forced=spread(.true., 1, 4), &
                    position=[0, 0, 0, ranks - 1 - rank], options="backend=" // backend)
  box = lattice%box()
  call expect(all(box%extents == local) .and. all(box%partitioned) .and. box%grid(4) == ranks &
              .and. box%origin(4) == 4 * (ranks - 1 - rank), "the box")

  call make_filled(field)
  call test_whole_sites(field)
  call test_projected_doublet(field)
  description = lattice%describe()
  counters = lattice%counters()
  call expect(description%backend == backend .and. counters%calls == 2, "the lattice's reports")
  if (backend == "host") call test_stencil(field)
  call test_sections(field)
  call test_geometry_in_sections()
  call test_sources()
  call test_refusals(field)
  call lattice%free()
  call field%free()
  call MPI_Finalize(ierror)
  if (failures > 0) error stop
end program
