! Gauge fields and hopping terms from Fortran. With links that shift the colours round, a constant
! field's result is known at every site.
module hop_tests
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit, real64
  use seam
  implicit none

  integer, parameter :: half = 2 * 2 * 2 * 4 / 2
  complex(real64), parameter :: i = (0, 1)
  type(seam_lattice) :: lattice
  integer :: failures = 0, extra_calls = 0

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what

    if (holds) return
    failures = failures + 1
    write (error_unit, '(2a)') "failed: ", what
  end subroutine

  subroutine count_call(stream)
    type(c_ptr), intent(in) :: stream

    extra_calls = extra_calls + 1
  end subroutine

  ! Two slices, in which the first spin and colour is 1 on every site.
  subroutine make_constant(field, spins)
    type(seam_spinor), intent(inout) :: field
    integer, intent(in) :: spins
    complex(real64) :: psi(3 * spins, half * 4)

    psi = 0
    psi(1, :) = 1
    call field%free()
    call field%init(lattice, seam_spinor_format(spins=spins, precision=seam_fixed16, slices=2))
    call field%load(psi, seam_host_order(basis=seam_ukqcd))
  end subroutine

  subroutine expect_everywhere(field, site, what)
    type(seam_spinor), intent(in) :: field
    complex(real64), intent(in) :: site(:)
    character(*), intent(in) :: what
    complex(real64) :: psi(size(site), half * 4)

    call field%store(psi, seam_host_order(basis=seam_ukqcd))
    call expect(all(abs(psi - spread(site, 2, half * 4)) < 1e-3), what)
  end subroutine

end module

program hops
  use hop_tests
  use test_mpi
  implicit none
  complex(real64) :: u(3, 3, 4, half, 2)
  complex(real64), pointer :: behind(:, :)
  type(seam_gauge) :: gauge, long_gauge
  type(seam_spinor) :: in, out, unset
  type(seam_hop) :: hop
  type(seam_plaquette) :: plaquette
  real(real64) :: trace
  type(seam_link_view) :: view
  integer :: rank, ranks, k, stat
  character(300) :: message

  call MPI_Init(stat)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, stat)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, stat)
  call lattice%init(MPI_COMM_WORLD, [2, 2, 2, 4 * ranks], grid=[1, 1, 1, ranks], &
                    forced=[.false., .false., .false., .true.], options="backend=host")

  ! The links in t take colour 1 to 2, and their adjoints take it to 3. The others are 1/2.
  u = 0
  do k = 1, 3
    u(k, k, :3, :, :) = 1
    u(k, mod(k, 3) + 1, 4, :, :) = 1
  end do
  call gauge%init(lattice, u, seam_gauge_format(seam_fixed16, numbers=12, anisotropy=2))
  call long_gauge%init(lattice, u, seam_gauge_format(seam_float32, 8, length=3))
  call gauge%plaquette(plaquette)
  call expect(abs(plaquette%spatial - 0.0625) + abs(plaquette%temporal - 0.25) < 1e-3, "plaquette")
  call gauge%link_trace(trace)
  call expect(abs(trace - 0.375) < 1e-3, "link trace")

  ! D gives 3 in colour 1 and 2 in colour 3, and gamma_5 moves spin 1 to spin 3.
  call make_constant(in, 4)
  call make_constant(out, 4)
  hop = seam_hop(a=-1, twist=seam_twist_factors(seam_twist_singlet, 2, 0.5), &
                 x_twist=seam_twist_factors(seam_twist_doublet, c=9))
  call hop%wilson(out, gauge, in, x=in, extra=count_call)
  call expect_everywhere(out, [4, 0, -4, (0, k = 1, 9)] + i * [(0, k = 1, 6), -3, 0, -2, 0, 0, 0], &
                         "Wilson")
  call expect(extra_calls == 1, "the extra work")

  hop = seam_hop(dagger=.true.)
  call hop%fifth(out, -1.0_real64, in, x=in)
  call expect_everywhere(out, [3, (0, k = 1, 11)] + 0 * i, "fifth")
  call hop%wilson(out, gauge, in, x=unset, stat=stat, errmsg=message)
  call expect(stat == seam_error_invalid_state .and. index(message, "`x`") > 0, "an unset x")

  call make_constant(in, 1)
  call make_constant(out, 1)
  call hop%staggered(out, gauge, long_gauge, in)
  call expect_everywhere(out, [0, -2, 2] + 0 * i, "staggered")
  call gauge%free()

  call gauge%init(lattice, 2 * u, seam_gauge_format(numbers=12), stat, message)
  call expect(stat == seam_error_invalid_argument .and. index(message, "not unitary") > 0, message)
  call gauge%init(lattice, u, seam_gauge_format(boundary_phase=[i**0, i**0, i**0, i]))
  view = gauge%view()
  call c_f_pointer(view%behind(4)%data(seam_odd), behind, [view%behind(4)%stride, 9])
  call expect(behind(1, 4) == merge(i, i**0, rank == 0), "the links from behind")

  call gauge%free()
  call long_gauge%free()
  call in%free()
  call out%free()
  call lattice%free()
  call MPI_Finalize(stat)
  if (failures > 0) error stop 1
end program
