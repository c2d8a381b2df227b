! The operations on fields. Part of gather_scatter.F90.in.

  subroutine apply_field(gs, u, op, stream, mask, transpose, stat, errmsg, transform, ignore_flags)
    class(seam_gs), intent(in) :: gs
    type(seam_field), target, intent(in) :: u
    type(seam_op), intent(in), optional :: op
    type(c_ptr), intent(in), optional :: stream
    type(seam_mask), intent(in), optional :: mask
    logical, intent(in), optional :: transpose, ignore_flags
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(seam_transform), intent(in), optional :: transform
    type(c_apply) :: how

    if (refused_field(u, stat, errmsg)) return
    if (refused_how(how, op, stream, mask, transpose, stat, errmsg, transform, ignore_flags)) return
    call check(c_gs_apply(address_of(gs%handle), to_c(u), how), stat, errmsg)
  end subroutine

  ! Until `finish`, entries shared with other ranks may be read but not written.
  subroutine start_field(gs, u, pending, op, stream, mask, transpose, &
                         stat, errmsg, transform, ignore_flags)
    class(seam_gs), intent(in) :: gs
    type(seam_field), target, intent(in) :: u
    type(seam_pending), intent(inout) :: pending
    type(seam_op), intent(in), optional :: op
    type(c_ptr), intent(in), optional :: stream
    type(seam_mask), intent(in), optional :: mask
    logical, intent(in), optional :: transpose, ignore_flags
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(seam_transform), intent(in), optional :: transform
    type(c_apply) :: how

    if (refused_field(u, stat, errmsg)) return
    if (refused_how(how, op, stream, mask, transpose, stat, errmsg, transform, ignore_flags)) return
    if (refused_start(pending%operation, gs%handle, c_gs_progress, stat, errmsg)) return
    call check(c_gs_start(address_of(gs%handle), to_c(u), how, pending%operation%ticket), &
               stat, errmsg)
  end subroutine

  logical function refused_how(how, op, stream, mask, transpose, &
                               stat, errmsg, transform, ignore_flags) result(refused)
    type(c_apply), intent(out) :: how
    type(seam_op), intent(in), optional :: op
    type(c_ptr), intent(in), optional :: stream
    type(seam_mask), intent(in), optional :: mask
    logical, intent(in), optional :: transpose, ignore_flags
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(seam_transform), intent(in), optional :: transform

    how = c_apply(code_of(op, seam_sum), 0, c_null_ptr, stream_or_null(stream))
    if (present(transpose)) how%transpose = merge(1, 0, transpose)
    if (present(ignore_flags)) &
      call check(c_apply_set_ignore_flags(how, merge(1_c_int, 0_c_int, ignore_flags)))
    refused = .false.
    if (present(transform)) then
      refused = refused_handle(transform%handle, "transform", stat, errmsg)
      if (refused) return
      call check(c_apply_set_transform(how, address_of(transform%handle)))
    end if
    if (.not. present(mask)) return
    how%mask = address_of(mask%handle)
    refused = refused_handle(mask%handle, "mask", stat, errmsg)
  end function

  subroutine gather_field(gs, points, owned, op, stream, stat, errmsg, mask, transform)
    class(seam_gs), intent(in) :: gs
    type(seam_field), target, intent(in) :: points, owned
    type(seam_op), intent(in), optional :: op
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(seam_mask), intent(in), optional :: mask
    type(seam_transform), intent(in), optional :: transform
    type(c_apply) :: how

    if (refused_field(points, stat, errmsg)) return
    if (refused_field(owned, stat, errmsg)) return
    if (refused_how(how, op=op, stream=stream, mask=mask, stat=stat, errmsg=errmsg, &
                    transform=transform)) return
    call check(c_gs_gather_with(address_of(gs%handle), to_c(points), to_c(owned), how), &
               stat, errmsg)
  end subroutine

  subroutine start_gather(gs, points, owned, pending, op, stream, stat, errmsg, mask, transform)
    class(seam_gs), intent(in) :: gs
    type(seam_field), target, intent(in) :: points, owned
    type(seam_pending), intent(inout) :: pending
    type(seam_op), intent(in), optional :: op
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(seam_mask), intent(in), optional :: mask
    type(seam_transform), intent(in), optional :: transform
    type(c_apply) :: how

    if (refused_field(points, stat, errmsg)) return
    if (refused_field(owned, stat, errmsg)) return
    if (refused_how(how, op=op, stream=stream, mask=mask, stat=stat, errmsg=errmsg, &
                    transform=transform)) return
    if (refused_start(pending%operation, gs%handle, c_gs_progress, stat, errmsg)) return
    call check(c_gs_start_gather_with(address_of(gs%handle), to_c(points), to_c(owned), how, &
                                      pending%operation%ticket), stat, errmsg)
  end subroutine

  subroutine gather_owned_field(gs, points, owned, stream, stat, errmsg)
    class(seam_gs), intent(in) :: gs
    type(seam_field), target, intent(in) :: points, owned
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (refused_field(points, stat, errmsg)) return
    if (refused_field(owned, stat, errmsg)) return
    call check(c_gs_gather_owned(address_of(gs%handle), to_c(points), to_c(owned), &
                                 stream_or_null(stream)), stat, errmsg)
  end subroutine

  subroutine scatter_field(gs, owned, points, stream, stat, errmsg, mask, transform)
    class(seam_gs), intent(in) :: gs
    type(seam_field), target, intent(in) :: owned, points
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(seam_mask), intent(in), optional :: mask
    type(seam_transform), intent(in), optional :: transform
    type(c_apply) :: how

    if (refused_field(owned, stat, errmsg)) return
    if (refused_field(points, stat, errmsg)) return
    if (refused_how(how, stream=stream, mask=mask, stat=stat, errmsg=errmsg, &
                    transform=transform)) return
    call check(c_gs_scatter_with(address_of(gs%handle), to_c(owned), to_c(points), how), &
               stat, errmsg)
  end subroutine

  subroutine start_scatter(gs, owned, points, pending, stream, stat, errmsg, mask, transform)
    class(seam_gs), intent(in) :: gs
    type(seam_field), target, intent(in) :: owned, points
    type(seam_pending), intent(inout) :: pending
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(seam_mask), intent(in), optional :: mask
    type(seam_transform), intent(in), optional :: transform
    type(c_apply) :: how

    if (refused_field(owned, stat, errmsg)) return
    if (refused_field(points, stat, errmsg)) return
    if (refused_how(how, stream=stream, mask=mask, stat=stat, errmsg=errmsg, &
                    transform=transform)) return
    if (refused_start(pending%operation, gs%handle, c_gs_progress, stat, errmsg)) return
    call check(c_gs_start_scatter_with(address_of(gs%handle), to_c(owned), to_c(points), how, &
                                       pending%operation%ticket), stat, errmsg)
  end subroutine

  subroutine update_ghosts_field(gs, compact, stream, stat, errmsg)
    class(seam_gs), intent(in) :: gs
    type(seam_field), target, intent(in) :: compact
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (refused_field(compact, stat, errmsg)) return
    call check(c_gs_update_ghosts(address_of(gs%handle), to_c(compact), stream_or_null(stream)), &
               stat, errmsg)
  end subroutine

  subroutine start_update_ghosts(gs, compact, pending, stream, stat, errmsg)
    class(seam_gs), intent(in) :: gs
    type(seam_field), target, intent(in) :: compact
    type(seam_pending), intent(inout) :: pending
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (refused_field(compact, stat, errmsg)) return
    if (refused_start(pending%operation, gs%handle, c_gs_progress, stat, errmsg)) return
    call check(c_gs_start_update_ghosts(address_of(gs%handle), to_c(compact), &
                                        stream_or_null(stream), pending%operation%ticket), &
               stat, errmsg)
  end subroutine

  subroutine reduce_ghosts_field(gs, compact, op, stream, stat, errmsg)
    class(seam_gs), intent(in) :: gs
    type(seam_field), target, intent(in) :: compact
    type(seam_op), intent(in), optional :: op
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (refused_field(compact, stat, errmsg)) return
    call check(c_gs_reduce_ghosts(address_of(gs%handle), to_c(compact), code_of(op, seam_sum), &
                                  stream_or_null(stream)), stat, errmsg)
  end subroutine

  subroutine start_reduce_ghosts(gs, compact, pending, op, stream, stat, errmsg)
    class(seam_gs), intent(in) :: gs
    type(seam_field), target, intent(in) :: compact
    type(seam_pending), intent(inout) :: pending
    type(seam_op), intent(in), optional :: op
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (refused_field(compact, stat, errmsg)) return
    if (refused_start(pending%operation, gs%handle, c_gs_progress, stat, errmsg)) return
    call check(c_gs_start_reduce_ghosts(address_of(gs%handle), to_c(compact), &
                                        code_of(op, seam_sum), stream_or_null(stream), &
                                        pending%operation%ticket), stat, errmsg)
  end subroutine

  ! Local. Moves messages along without blocking; `done` says that nothing is left to move.
  subroutine progress(pending, done, stat, errmsg)
    class(seam_pending), intent(in) :: pending
    logical, intent(out), optional :: done
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call progress_of(pending%operation, c_gs_progress, done, stat, errmsg)
  end subroutine

  subroutine finish(pending, stat, errmsg)
    class(seam_pending), intent(inout) :: pending
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: status

    status = c_gs_finish(address_of(pending%operation%owner), pending%operation%ticket)
    call check(status, stat, errmsg)
    if (status == seam_success) pending%operation%ticket = 0
  end subroutine
