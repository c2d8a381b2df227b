! Runs Neko's gs_t on Seam. `seam-neko hook` copies this file into Neko's tree, where it is compiled
! as part of gather_scatter.f90. So it may use only modules that Neko builds before that file.
module seam_neko
  use, intrinsic :: iso_c_binding, only: c_ptr, c_null_ptr, c_associated, c_loc
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use mpi_f08, only: MPI_Allreduce, MPI_Bcast, MPI_CHARACTER, MPI_IN_PLACE, MPI_LOGICAL, MPI_LOR
  use seam, only: seam_gs, seam_field, seam_separate, seam_real, seam_op, seam_sum, seam_product, &
    seam_min, seam_max
  use comm, only: NEKO_COMM
  use device, only: device_get_ptr, device_event_record, device_sync, glb_cmd_queue
  use dofmap, only: dofmap_t
  use gs_bcknd, only: gs_bcknd_t, GS_BCKND_CPU, GS_BCKND_SX, GS_BCKND_DEV
  use gs_cpu, only: gs_cpu_t
  use gs_ops, only: GS_OP_ADD, GS_OP_MUL, GS_OP_MIN, GS_OP_MAX
  use logger, only: neko_log
  use neko_config, only: NEKO_BCKND_CUDA, NEKO_BCKND_HIP, NEKO_BCKND_DEVICE, NEKO_BCKND_SX
  use num_types, only: rp
  use profiler, only: profiler_start_region, profiler_end_region
  use utils, only: neko_error
  implicit none
  private
  public :: seam_neko_init, seam_neko_op, seam_neko_op3

  ! The handle lives in gs%bcknd, so gs_t keeps its layout and gs%free() reaches it. Extending a
  ! concrete type spares it the gather and scatter bindings, whose arguments vary with the version.
  type, extends(gs_cpu_t) :: gs_seam_t
    type(seam_gs) :: gs
    logical :: on_device = .false.
    logical :: async = .false.
  contains
    procedure, pass(this) :: free => free_handle
  end type

  ! Neko's own name and number for the region, so that its profile reads the same.
  character(*), parameter :: region = "gather_scatter"
  integer, parameter :: region_id = 5

contains

  ! Collective. Each of these three returns false, having done nothing, where Neko's path is to run.
  logical function seam_neko_init(slot, dofs, bcknd) result(done)
    class(gs_bcknd_t), allocatable, intent(inout) :: slot
    type(dofmap_t), intent(in) :: dofs
    integer, intent(in), optional :: bcknd
    character(:), allocatable :: options, mode
    type(gs_seam_t), allocatable :: handle
    logical :: any_empty

    options = options_for(bcknd)
    mode = chosen_mode()
    done = mode /= "off" .and. options /= "" .and. any(rp == [real32, real64])
    if (.not. done) return

    ! A rank without elements may skip calls, which only this route allows.
    any_empty = size(dofs%dof) == 0
    call MPI_Allreduce(MPI_IN_PLACE, any_empty, 1, MPI_LOGICAL, MPI_LOR, NEKO_COMM)
    if (any_empty) options = options // ",route=pairwise"

    allocate(handle)
    handle%on_device = index(options, "backend=host") == 0
    handle%async = mode == "async"
    if (handle%on_device) handle%gs_stream = glb_cmd_queue
    call handle%gs%init(NEKO_COMM%MPI_VAL, dofs%dof, options)
    ! Now, because hsmg makes its first calls from two threads at once.
    call handle%gs%prepare(seam_real(rp))
    call move_alloc(handle, slot)

    call neko_log%message("Backend      : Seam, " // options)
    call neko_log%end_section()
  end function

  logical function seam_neko_op(slot, u, n, op, event) result(done)
    class(gs_bcknd_t), intent(in) :: slot
    integer, intent(in) :: n, op
    real(rp), target, intent(inout) :: u(n)
    type(c_ptr), intent(in), optional :: event

    done = .false.
    select type (slot)
    type is (gs_seam_t)
      call reduce(slot, field_of(slot, u, n), op, event)
      done = .true.
    end select
  end function

  logical function seam_neko_op3(slot, u, v, w, n, op, event) result(done)
    class(gs_bcknd_t), intent(in) :: slot
    integer, intent(in) :: n, op
    real(rp), target, intent(inout) :: u(n), v(n), w(n)
    type(c_ptr), intent(in), optional :: event

    done = .false.
    select type (slot)
    type is (gs_seam_t)
      call reduce(slot, seam_separate([field_of(slot, u, n), field_of(slot, v, n), &
                                       field_of(slot, w, n)]), op, event)
      done = .true.
    end select
  end function

  subroutine free_handle(this)
    class(gs_seam_t), intent(inout) :: this

    call this%gs%free()
  end subroutine

  ! Empty for a back end that Seam lacks.
  function options_for(bcknd) result(options)
    integer, intent(in), optional :: bcknd
    character(:), allocatable :: options
    integer :: wanted

    wanted = GS_BCKND_CPU
    if (NEKO_BCKND_DEVICE == 1) wanted = GS_BCKND_DEV
    if (NEKO_BCKND_SX == 1) wanted = GS_BCKND_SX
    if (present(bcknd)) wanted = bcknd

    options = ""
    if (wanted == GS_BCKND_CPU) then
      options = "backend=host"
      !$ options = "backend=host,threads=auto"
    else if (wanted == GS_BCKND_DEV) then
      if (NEKO_BCKND_CUDA == 1) options = "backend=cuda"
      if (NEKO_BCKND_HIP == 1) options = "backend=hip"
    end if
  end function

  ! Rank 0 decides, since a launcher may not pass the variable to other nodes.
  function chosen_mode() result(mode)
    character(32) :: mode

    call get_environment_variable("SEAM_NEKO", mode)
    call MPI_Bcast(mode, len(mode), MPI_CHARACTER, 0, NEKO_COMM)
    mode = adjustl(mode)
    if (all(mode /= [character(5) :: "", "on", "off", "async"])) then
      call neko_error('SEAM_NEKO is "' // trim(mode) // '"; it must be on, off or async')
    end if
  end function

  type(seam_field) function field_of(handle, u, n)
    type(gs_seam_t), intent(in) :: handle
    integer, intent(in) :: n
    real(rp), target, intent(in) :: u(n)

    if (n == 0) then ! An empty array has no address, and Neko maps it to none.
      field_of = seam_field(c_null_ptr, seam_real(rp), n)
    else if (handle%on_device) then
      field_of = seam_field(device_get_ptr(u), seam_real(rp), n)
    else
      field_of = seam_field(c_loc(u), seam_real(rp), n)
    end if
  end function

  type(seam_op) function op_of(op)
    integer, intent(in) :: op

    select case (op)
    case (GS_OP_ADD)
      op_of = seam_sum
    case (GS_OP_MUL)
      op_of = seam_product
    case (GS_OP_MIN)
      op_of = seam_min
    case (GS_OP_MAX)
      op_of = seam_max
    case default
      call neko_error("Seam does not know this gather-scatter op")
    end select
  end function

  subroutine reduce(handle, field, op, event)
    type(gs_seam_t), intent(in) :: handle
    type(seam_field), intent(in) :: field
    integer, intent(in) :: op
    type(c_ptr), intent(in), optional :: event

    call profiler_start_region(region, region_id)
    ! Callers change gs_stream between calls.
    call handle%gs%apply(field, op_of(op), handle%gs_stream)
    if (handle%on_device) call hand_back(handle, event)
    call profiler_end_region(region, region_id)
  end subroutine

  ! Neko's own path always waits for the stream, and a threaded Schwarz solve on the second stream
  ! relies on that. On the main stream, the caller's wait for its event does as well.
  subroutine hand_back(handle, event)
    type(gs_seam_t), intent(in) :: handle
    type(c_ptr), intent(in), optional :: event
    logical :: on_main_stream, has_event

    on_main_stream = c_associated(handle%gs_stream, glb_cmd_queue)
    ! Only on request: the caller's wait for its event then ends at once, and the stream alone
    ! orders what follows.
    if (handle%async .and. on_main_stream) return

    has_event = .false.
    if (present(event)) has_event = c_associated(event)
    if (has_event) call device_event_record(event, handle%gs_stream)
    if (.not. (has_event .and. on_main_stream)) call device_sync(handle%gs_stream)
  end subroutine
end module
