! Arrays and streams as type(c_ptr). On the host back end they are plain host memory.
module test_device
  use, intrinsic :: iso_c_binding
  use test_support
  implicit none

  interface
    type(c_ptr) function test_select_gpu(rank) bind(C)
      import
      integer(c_int), value :: rank
    end function

    type(c_ptr) function test_allocate(bytes) bind(C)
      import
      integer(c_size_t), value :: bytes
    end function

    subroutine test_copy(to, from, bytes) bind(C)
      import
      type(c_ptr), value :: to, from
      integer(c_size_t), value :: bytes
    end subroutine
  end interface

contains

  subroutine test_pointers(options, stream)
    character(*), intent(in) :: options
    type(c_ptr), intent(in) :: stream
    type(seam_gs) :: gs
    type(seam_exchange) :: ring
    type(seam_mask) :: walls
    type(seam_pending) :: pending
    type(seam_pending_exchange) :: halo
    type(c_ptr) :: u(3), shared
    type(seam_field) :: columns
    real(real64) :: on_host(n)
    integer :: c

    call gs%init(MPI_COMM_WORLD, ids_on(rank), options)
    u(1) = uploaded(values(1))
    call gs%apply(seam_field(u(1), seam_real64, n), seam_max, stream)
    call expect(holds(u(1), maxima(1)), options // ": apply")

    call walls%init(gs, [1])
    u = [(uploaded(values(c)), c = 1, 3)]
    call gs%start(seam_separate([(seam_field(u(c), seam_real64), c = 1, 3)]), pending, &
                  stream=stream, mask=walls)
    call pending%finish()
    do c = 1, 3
      call expect(holds(u(c), eoshift(eoshift(sums(c), 1), -1)), options // ": three arrays")
    end do

    on_host = values(1)
    call gs%apply(on_host)
    call expect(all(on_host == sums(1)), options // ": a host array on the same handle")

    call make_ring(ring, options)
    shared = uploaded([(values(c), c = 1, 3)])
    columns = seam_strided(seam_field(shared, seam_real64, 3 * n), 3, n)
    call ring%post_receives(seam_real64, halo, 3)
    call halo%send(columns, stream)
    call halo%finish(columns, seam_sum, stream)
    call expect(holds(shared, [(after_ring(c, 1), c = 1, 3)]), options // ": vector exchange")

    call ring%free()
    call walls%free()
    call gs%free()
  end subroutine

  type(c_ptr) function uploaded(numbers)
    integer, intent(in) :: numbers(:)
    real(real64), target :: copy(size(numbers))

    copy = numbers
    uploaded = test_allocate(8 * size(copy, kind=c_size_t))
    call test_copy(uploaded, c_loc(copy), 8 * size(copy, kind=c_size_t))
  end function

  logical function holds(array, numbers)
    type(c_ptr), intent(in) :: array
    integer, intent(in) :: numbers(:)
    real(real64), target :: copy(size(numbers))

    call test_copy(c_loc(copy), array, 8 * size(copy, kind=c_size_t))
    holds = all(copy == numbers)
  end function

end module
