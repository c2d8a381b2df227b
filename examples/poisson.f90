! Solves -Laplace(u) = f in a box with u = 0 on its walls, by spectral elements and conjugate
! gradients, and checks that the error falls spectrally with the order. Look at `set_up` and
! `multiply` for how Seam is used.
program poisson
  use, intrinsic :: iso_fortran_env, only: int64, dp => real64
  use mpi_f08
  use seam
  implicit none

  real(dp), parameter :: pi = acos(-1.0_dp)
  integer, parameter :: box(3) = [2, 2, 10]  ! In elements.
  real(dp), parameter :: side = 0.5_dp       ! Of an element.

  type(seam_gs) :: gs
  type(seam_mask) :: walls
  integer :: n, elements                            ! Points along an edge; elements on this rank.
  integer, allocatable :: boundary(:), interior(:)  ! Elements that touch other ranks, and the rest.
  real(dp), allocatable :: node(:), weight(:), stiffness(:, :)
  real(dp), allocatable, dimension(:, :, :, :) :: exact, load, share

  integer :: rank, ranks, order
  real(dp) :: error, previous
  logical :: spectral

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)

  spectral = .true.
  error = 1
  do order = 3, 9, 2
    n = order + 1
    call make_basis()
    call set_up()
    previous = error
    error = rms(solution() - exact)
    spectral = spectral .and. error < previous / 50
    if (rank == 0) print '(a, i0, a, es9.3)', "order ", order, ": error ", error
    call walls%free()
    call gs%free()
    deallocate (exact, load)
  end do

  call MPI_Finalize()
  if (.not. (spectral .and. error < 1e-9_dp)) error stop "the error does not fall spectrally"

contains

  ! The exact solution is wave(x) wave(y) sin(pi z).
  real(dp) function wave(t)
    real(dp), intent(in) :: t

    wave = exp(t) * sin(pi * t)
  end function

  real(dp) function wave_curvature(t)
    real(dp), intent(in) :: t

    wave_curvature = exp(t) * ((1 - pi**2) * sin(pi * t) + 2 * pi * cos(pi * t))
  end function

  ! The Gauss-Lobatto-Legendre basis on [0, side].
  subroutine make_basis()
    real(dp) :: x(n), legendre(n, 0:order), slope(n, n)
    integer :: i, j, k, newton

    x = [(-cos(pi * i / order), i = 0, order)]
    do newton = 1, 20
      legendre(:, 0) = 1
      legendre(:, 1) = x
      do k = 2, order
        legendre(:, k) = ((2 * k - 1) * x * legendre(:, k - 1) - (k - 1) * legendre(:, k - 2)) / k
      end do
      x = x - (x * legendre(:, order) - legendre(:, order - 1)) / (n * legendre(:, order))
    end do
    node = side * (x + 1) / 2
    weight = side / (order * n * legendre(:, order)**2)
    slope = 0
    do concurrent (i = 1:n, j = 1:n, i /= j)
      slope(i, j) = legendre(i, order) / (legendre(j, order) * (node(i) - node(j)))
    end do
    slope(1, 1) = -order * n / (2 * side)
    slope(n, n) = -slope(1, 1)
    stiffness = matmul(transpose(slope), spread(weight, 2, n) * slope)
  end subroutine

  subroutine set_up()
    integer(int64), allocatable :: ids(:, :, :, :)
    logical, allocatable :: on_wall(:, :, :, :)
    integer :: first, e, i, j, k, cell(3), line(3), lines(3)
    real(dp) :: x(3), across

    first = product(box) * rank / ranks
    elements = product(box) * (rank + 1) / ranks - first
    allocate (ids(n, n, n, elements), on_wall(n, n, n, elements))
    allocate (exact(n, n, n, elements), load(n, n, n, elements))
    lines = box * order + 1
    do e = 1, elements
      cell = mod((first + e - 1) / [1, box(1), box(1) * box(2)], box)
      do k = 1, n; do j = 1, n; do i = 1, n
        line = cell * order + [i, j, k] - 1
        ids(i, j, k, e) = 1 + line(1) + lines(1) * (line(2) + lines(2) * line(3))
        on_wall(i, j, k, e) = any(line == 0 .or. line == lines - 1)
        x = side * cell + node([i, j, k])
        exact(i, j, k, e) = wave(x(1)) * wave(x(2)) * sin(pi * x(3))
        across = wave_curvature(x(1)) * wave(x(2)) + wave(x(1)) * wave_curvature(x(2))
        load(i, j, k, e) = product(weight([i, j, k])) &
                           * (pi**2 * exact(i, j, k, e) - across * sin(pi * x(3)))
      end do; end do; end do
    end do

    call gs%init(MPI_COMM_WORLD, ids)
    call walls%init(gs, pack([(i, i = 1, size(ids))], reshape(on_wall, [size(ids)])))
    boundary = gs%boundary_elements(n**3)
    interior = pack([(e, e = 1, elements)], [(all(boundary /= e), e = 1, elements)])
    ! So that a point counts once in a dot product.
    share = reshape(1 / real(gs%multiplicity(), dp), shape(ids))
  end subroutine

  ! au = A u. The interior elements are computed while the messages travel.
  subroutine multiply(u, au)
    real(dp), intent(in) :: u(n, n, n, elements)
    real(dp), target, intent(out) :: au(n, n, n, elements)
    type(seam_pending) :: pending

    call multiply_elements(boundary, u, au)
    call gs%start(au, pending, mask=walls)
    call multiply_elements(interior, u, au)
    call pending%finish()
  end subroutine

  subroutine multiply_elements(list, u, au)
    integer, intent(in) :: list(:)
    real(dp), intent(in) :: u(n, n, n, elements)
    real(dp), intent(inout) :: au(n, n, n, elements)
    integer :: at, e, i, j, k

    do at = 1, size(list)
      e = list(at)
      do concurrent (k = 1:n, j = 1:n, i = 1:n)
        au(i, j, k, e) = weight(j) * weight(k) * dot_product(stiffness(:, i), u(:, j, k, e)) &
                         + weight(i) * weight(k) * dot_product(stiffness(:, j), u(i, :, k, e)) &
                         + weight(i) * weight(j) * dot_product(stiffness(:, k), u(i, j, :, e))
      end do
    end do
  end subroutine

  real(dp) function dot(a, b)
    real(dp), intent(in) :: a(n, n, n, elements), b(n, n, n, elements)

    dot = sum(a * b * share)
    call MPI_Allreduce(MPI_IN_PLACE, dot, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
  end function

  real(dp) function rms(a)
    real(dp), intent(in) :: a(n, n, n, elements)

    rms = sqrt(dot(a, a) / real(gs%global_unique_count(), dp))
  end function

  function solution() result(u)
    real(dp), allocatable, dimension(:, :, :, :) :: u, residual, direction, a_direction
    real(dp) :: norm, goal, alpha, beta
    integer :: iteration

    allocate (u, residual, direction, a_direction, source=0 * load)
    residual = load
    call gs%apply(residual, mask=walls)
    norm = dot(residual, residual)
    goal = 1e-26_dp * norm
    beta = 0
    do iteration = 1, 2000
      direction = residual + beta * direction
      call multiply(direction, a_direction)
      alpha = norm / dot(direction, a_direction)
      u = u + alpha * direction
      residual = residual - alpha * a_direction
      beta = dot(residual, residual) / norm
      norm = beta * norm
      if (norm <= goal) exit
    end do
  end function

end program
