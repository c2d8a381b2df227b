module test_host
  use, intrinsic :: iso_c_binding, only: c_associated, c_ptr
  use test_support
  implicit none

  integer :: overlaps = 0

contains

  subroutine test_layouts_and_masks(gs)
    type(seam_gs), intent(in) :: gs
    real(real64), target :: pairs(2, n), padded(n + 3, 2), u(n), v(n)
    integer :: expected(n, 2), rows(2, 2)
    type(seam_pending) :: first, second
    type(seam_mask) :: walls
    logical :: done

    pairs(1, :) = values(1); pairs(2, :) = values(2)
    padded = -1
    padded(:n, :) = transpose(pairs)
    call gs%prepare(seam_real64, width=2, in_flight=2, overlap=count_overlap)
    associate (described => gs%describe())
      call expect(described%tuned .eqv. overlaps > 0, "the tuner runs the caller's work")
      call expect(described%backend == "host", "description")
    end associate
    call gs%start(seam_interleaved(seam_field(pairs), 2), first)
    call gs%start(seam_strided(seam_field(padded), 2, n + 3), second, seam_max)
    call second%progress(done)
    call second%finish()
    call first%finish()
    call expect(all([transpose(pairs)] == [sums(1), sums(2)]), "interleaved")
    call expect(all([padded] == [maxima(1), -1, -1, -1, maxima(2), -1, -1, -1]), "strided")

    u = values(1)
    expected(:, 1) = sums(1)
    expected([1, n], 1) = 0
    call walls%init(gs, [1, n])
    call gs%apply(u, mask=walls)
    call expect(all(u == expected(:, 1)), "a mask counts from 1")
    call walls%free()

    u = values(1); v = values(2)
    expected(:, 2) = sums(2)
    expected(5, 2) = 0
    rows = reshape([1, 2, n, 3], [2, 2])
    call walls%init(gs, [seam_point_list(rows(1, :)), seam_point_list([5])])
    call gs%apply(u, v, mask=walls)
    call expect(all([u, v] == [expected]), "a mask for each component")
    call walls%free()

    u = values(1)
    call gs%start_gather(seam_field(u), seam_field(v), first, seam_max)
    call first%finish()
    call gs%start_update_ghosts(seam_field(v), first)
    call first%finish()
    call gs%start_reduce_ghosts(seam_field(v), first, seam_max)
    call first%finish()
    call gs%start_scatter(seam_field(v), seam_field(u), first)
    call first%finish()
    call expect(all(u == maxima(1)), "compact vectors in two steps")
  end subroutine

  subroutine count_overlap(stream)
    type(c_ptr), intent(in) :: stream

    if (.not. c_associated(stream)) overlaps = overlaps + 1
  end subroutine

  subroutine test_queries(gs)
    type(seam_gs), intent(in) :: gs
    type(seam_gs) :: flagged
    integer(int64) :: ids(n), copies(n)
    integer :: u(n), i, r
    integer, allocatable :: owned(:)

    ids = ids_on(rank)
    copies = [(sum([(count(ids_on(r) == ids(i) .and. ids(i) /= 0), r = 0, ranks - 1)]), i = 1, n)]
    call expect(gs%size() == n, "size")
    call expect(all(gs%multiplicity() == copies), "multiplicity")
    call expect(gs%global_unique_count() == 7 * ranks + 4, "unique count")
    call expect(gs%owned_count() + gs%ghost_count() == 7 + 4, "compact length")
    call expect(same(gs%boundary_elements(12), pack([2], ranks > 1)), "boundary elements")
    associate (peers => gs%peers())
      call expect(size(peers) == ranks - 1 .and. all(peers%words_sent == 4), "peers")
    end associate
    call expect(len(seam_version()) >= 5, "version")

    call seam_unique(MPI_COMM_WORLD, ids)
    call expect(same(gs%owned_points(), pack([(i, i = 1, n)], ids > 0)), "owned points")
    call flagged%init(integer_world, ids)
    u = values(1)
    call flagged%apply(u, transpose=.true.)
    call expect(all(u == merge(sums(1), values(1), ids > 0)), "transpose")
    associate (counters => flagged%counters())
      call expect(counters%calls == 1, "counters")
    end associate
    u = values(1)
    call flagged%apply(u, ignore_flags=.true.)
    call expect(all(u == sums(1)), "flags ignored")
    u = values(1)
    allocate(owned(flagged%owned_count()))
    call flagged%gather_owned(u, owned)
    call expect(same(owned, pack(u, ids > 0)), "owned points gathered")
    call flagged%free()
  end subroutine

  logical function same(a, b)
    integer, intent(in) :: a(:), b(:)

    same = size(a) == size(b)
    if (same) same = all(a == b)
  end function

  subroutine test_sections(gs)
    type(seam_gs), intent(in) :: gs
    type :: particle
      real(real64) :: x = 0, y = -1
    end type
    type(particle), target :: particles(n)
    real(real64), target :: rows(2, n)
    real(real64), allocatable, target :: missing(:)
    type(seam_pending) :: pending

    rows = -1
    rows(1, :) = values(1)
    particles%x = values(1)
    call gs%start(rows(1, :), pending, stat=stat, errmsg=message)
    call expect_error(seam_error_invalid_argument, "not contiguous")
    call gs%start(particles%x, pending, stat=stat, errmsg=message)
    call expect_error(seam_error_invalid_argument, "not contiguous")
    call gs%start(missing, pending, stat=stat, errmsg=message)
    call expect_error(seam_error_invalid_argument, "not allocated")

    call gs%apply(rows(1, :))
    call gs%apply(particles%x)
    call expect(all(rows(1, :) == sums(1)) .and. all(rows(2, :) == -1), "a section")
    call expect(all(particles%x == sums(1)) .and. all(particles%y == -1), "a component")
    call apply_to_assumed_size(rows, gs)
  end subroutine

  subroutine apply_to_assumed_size(u, gs)
    real(real64), intent(inout) :: u(*)
    type(seam_gs), intent(in) :: gs

    u(:n) = values(2)
    call gs%apply(u(:n))
    call expect(all(u(:n) == sums(2)), "an assumed-size array")
  end subroutine

  subroutine test_exchange_arguments()
    type(seam_exchange) :: loop
    type(seam_pending_exchange) :: pending
    type(seam_index_list) :: list
    integer :: rows(2, 2), columns(4, 2), pairs(2, 4), k
    integer, allocatable :: unset(:)

    rows = reshape([2, 1, 4, 3], [2, 2])
    columns = reshape([(k, k = 1, 8)], [4, 2])
    pairs = 0
    call loop%init(MPI_COMM_WORLD, [seam_index_list(rank, rows(1, :))], &
                   [seam_index_list(rank=rank, indices=rows(2, :))])
    call loop%post_receives(seam_int32, pending, width=2)
    call pending%send(pairs, stat=stat, errmsg=message)
    call expect_error(seam_error_invalid_argument, "last extent")
    call pending%send(columns)
    call pending%finish(columns)
    call expect(all([columns] == [2, 2, 4, 4, 6, 6, 8, 8]), "lists made from array sections")
    call loop%free()

    list = seam_index_list(rank, unset)
    call expect(list%rank == rank .and. .not. allocated(list%indices), "an unallocated list")
  end subroutine

  subroutine test_idle_rank_and_arrays_in_flight()
    type(seam_gs) :: gs
    type(seam_pending) :: pending
    real(real64), target :: u(1), v(1), w(1)
    integer :: ierror

    call gs%init(MPI_COMM_WORLD, [merge(0_int64, 1_int64, rank == 0)], "route=pairwise")
    if (rank > 0) then
      u = 1; v = 2; w = 3
      call gs%start(u, v, w, pending)
      call gs%apply(v, stat=stat, errmsg=message)
      call expect_error(seam_error_invalid_argument, "in flight")
      call pending%finish()
      call expect(all([u, v, w] == [1, 2, 3] * (ranks - 1)), "sums without the idle rank")
    end if
    call MPI_Barrier(MPI_COMM_WORLD, ierror)
    call gs%free()
  end subroutine

  subroutine test_errors()
    type(seam_gs) :: gs, copy
    type(seam_exchange) :: ring
    type(seam_pending) :: pending
    type(seam_mask) :: walls
    real(real64), target :: u(n)
    integer, target :: whole(n)
    integer(int64) :: none(0)

    u = values(1)
    call gs%apply(u, stat=stat, errmsg=message)
    call expect_error(seam_error_invalid_state, "never")
    call pending%finish(stat, message)
    call expect_error(seam_error_invalid_state, "never")
    call gs%init(MPI_COMM_WORLD, none, merge("route=scenic", "            ", rank == 0), &
                 stat, message)
    call expect_error(seam_error_invalid_option, "scenic")
    call ring%init(MPI_COMM_WORLD, [seam_index_list(rank, [rank])], [seam_index_list(rank, [1])], &
                   stat=stat, errmsg=message)
    call expect_error(seam_error_invalid_argument, "from 1 in Fortran")

    call gs%init(MPI_COMM_WORLD, ids_on(rank), stat=stat)
    call expect(stat == seam_success, "stat is 0 on success")
    call gs%init(MPI_COMM_WORLD, none, stat=stat, errmsg=message)
    call expect_error(seam_error_invalid_state, "already")
    call gs%apply(u(:n - 1), stat=stat, errmsg=message)
    call expect_error(seam_error_invalid_argument, "23")
    call gs%apply(seam_separate([seam_field(u), seam_field(whole)]), stat=stat, errmsg=message)
    call expect_error(seam_error_invalid_argument, "same type")
    call walls%init(gs, [n + 1], stat, message)
    call expect_error(seam_error_invalid_argument, "from 1 in Fortran")
    call gs%apply(u, mask=walls, stat=stat, errmsg=message)
    call expect_error(seam_error_invalid_state, "mask")
    call gs%start(u, pending)
    call gs%start(whole, pending, stat=stat, errmsg=message)
    call expect_error(seam_error_invalid_state, "finish it first")

    copy = gs
    call gs%free()
    call expect(all(u == sums(1)), "freeing finishes what is in flight")
    call pending%finish(stat, message)
    call expect_error(seam_error_invalid_state, "freed")
    call copy%apply(u, stat=stat, errmsg=message)
    call expect_error(seam_error_invalid_state, "freed")
    call expect(size(copy%multiplicity(stat, message)) == 0, "a failed query is empty")
    call expect_error(seam_error_invalid_state, "freed")
    call copy%free()

    call gs%init(MPI_COMM_WORLD, none)
    call gs%apply(u(1:0))
    call expect(gs%size() == 0, "a rank without points")
    call gs%free()
  end subroutine

end module
