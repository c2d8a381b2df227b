! What all of the module's handles have in common.
module seam_handles
  use, intrinsic :: iso_c_binding
  use seam_c_interface
  use seam_errors
  implicit none
  private
  public :: adopt, address_of, release, refused_init, refused_handle, refused_start
  public :: progress_of, description_of, counters_of, callback_for, or_default, seam_work
  public :: copy_zero_based

  ! Fortran copies derived types freely. All copies point to one cell with the C handle, so that
  ! freeing one is seen by the others. For that, the cell's 8 bytes are never given back.
  type, public :: shared_handle
    type(c_ptr), pointer, private :: cell => null()
  end type

  ! An operation in flight.
  type, public :: operation
    type(shared_handle) :: owner
    integer(c_int64_t) :: ticket = 0
  end type

  ! The path that the latest call took. Choices are spelled as in the options.
  type, public :: seam_description
    character(16) :: backend = "", route = "", send = "", receive = "", same_node = "", &
                     reduction = ""
    logical :: stream_ordered = .false., tuned = .false., cached = .false.
    integer :: stages = 0, messages = 0
    character(256) :: line = ""
  end type

  type, public :: seam_counters
    integer(c_int64_t) :: calls = 0, messages = 0, bytes = 0
    real(c_double) :: seconds_waiting = 0
  end type

  abstract interface
    ! The caller's own work, which the tuner runs between start and finish.
    subroutine seam_work(stream)
      import
      type(c_ptr), intent(in) :: stream
    end subroutine
  end interface

  type, public :: work_context
    procedure(seam_work), pointer, nopass :: work => null()
  end type

  type, public :: zero_based_list
    integer(c_int64_t), allocatable :: indices(:)
  end type

contains

  subroutine adopt(handle, address)
    type(shared_handle), intent(inout) :: handle
    type(c_ptr), intent(in) :: address

    if (c_associated(address)) allocate (handle%cell, source=address)
  end subroutine

  ! Null if the handle is unset or freed, which every C function reports as such.
  type(c_ptr) function address_of(handle)
    type(shared_handle), intent(in) :: handle

    address_of = c_null_ptr
    if (associated(handle%cell)) address_of = handle%cell
  end function

  subroutine release(handle, free)
    type(shared_handle), intent(inout) :: handle
    procedure(free_function) :: free
    integer(c_int) :: status

    if (.not. associated(handle%cell)) return
    status = free(handle%cell)
    ! A program that has dealt with a failure must be able to free the handle that it disabled.
    if (status /= seam_error_invalid_state) call check(status)
  end subroutine

  logical function refused_init(handle, stat, errmsg) result(refused)
    type(shared_handle), intent(in) :: handle
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    refused = c_associated(address_of(handle))
    if (refused) call raise(seam_error_invalid_state, &
                            "the handle is already set up; free it first", stat, errmsg)
  end function

  logical function refused_handle(handle, name, stat, errmsg) result(refused)
    type(shared_handle), intent(in) :: handle
    character(*), intent(in) :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    refused = .not. c_associated(address_of(handle))
    if (refused) call raise(seam_error_invalid_state, &
                            "the " // name // " was never set up, or has been freed", stat, errmsg)
  end function

  ! Points `pending` at `owner`, unless that would lose an operation that is still in flight.
  logical function refused_start(pending, owner, progress, stat, errmsg) result(refused)
    type(operation), intent(inout) :: pending
    type(shared_handle), intent(in) :: owner
    procedure(progress_function) :: progress
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: done

    refused = pending%ticket /= 0
    ! A copy may have been finished, or the handle freed.
    if (refused) refused = progress(address_of(pending%owner), pending%ticket, done) == seam_success
    if (refused) then
      call raise(seam_error_invalid_state, &
                 "`pending` still holds an operation in flight; finish it first", stat, errmsg)
    else
      pending = operation(owner)
    end if
  end function

  subroutine progress_of(pending, progress, done, stat, errmsg)
    type(operation), intent(in) :: pending
    procedure(progress_function) :: progress
    logical, intent(out), optional :: done
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: status, c_done

    status = progress(address_of(pending%owner), pending%ticket, c_done)
    call check(status, stat, errmsg)
    if (present(done)) done = .true.
    if (present(done) .and. status == seam_success) done = c_done /= 0
  end subroutine

  type(seam_description) function description_of(handle, describe, stat, errmsg) result(described)
    type(shared_handle), intent(in) :: handle
    procedure(describe_function) :: describe
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_description) :: c
    integer(c_int) :: status

    described = seam_description()
    status = describe(address_of(handle), c)
    call check(status, stat, errmsg)
    if (status /= seam_success) return
    described%backend = from_c_string(c%backend)
    described%route = from_c_string(c%route)
    described%send = from_c_string(c%send)
    described%receive = from_c_string(c%receive)
    described%same_node = from_c_string(c%same_node)
    described%reduction = from_c_string(c%reduction)
    described%stream_ordered = c%stream_ordered /= 0
    described%tuned = c%tuned /= 0
    described%cached = c%cached /= 0
    described%stages = c%stages
    described%messages = c%messages
    described%line = from_c_string(c%line)
  end function

  type(seam_counters) function counters_of(handle, query, stat, errmsg) result(counters)
    type(shared_handle), intent(in) :: handle
    procedure(counters_function) :: query
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_counters) :: c

    call check(query(address_of(handle), c), stat, errmsg)
    counters = seam_counters(c%calls, c%messages, c%bytes, c%seconds_waiting)
  end function

  ! The C callback that runs `work`, if it is present, when given the address of `context`.
  type(c_funptr) function callback_for(work, context) result(callback)
    procedure(seam_work), optional :: work
    type(work_context), intent(out) :: context

    callback = c_null_funptr
    if (.not. present(work)) return
    context%work => work
    callback = c_funloc(run_work)
  end function

  subroutine run_work(stream, address) bind(C, name="")
    type(c_ptr), value :: stream, address
    type(work_context), pointer :: context

    call c_f_pointer(address, context)
    call context%work(stream)
  end subroutine

  ! Gives C a list of 1-based indices. A list that is not allocated is empty.
  subroutine copy_zero_based(indices, copy, first, count)
    integer, allocatable, intent(in) :: indices(:)
    type(zero_based_list), target, intent(inout) :: copy
    type(c_ptr), intent(out) :: first
    integer(c_size_t), intent(out) :: count

    first = c_null_ptr
    count = 0
    if (allocated(indices)) count = size(indices, kind=c_size_t)
    if (count == 0) return
    copy%indices = indices - 1_c_int64_t
    first = c_loc(copy%indices)
  end subroutine

  pure integer(c_int) function or_default(number, default)
    integer, intent(in), optional :: number
    integer, intent(in) :: default

    or_default = default
    if (present(number)) or_default = number
  end function

end module
