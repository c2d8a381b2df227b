! The functions of <seam/seam.h>. Those that share a signature share an abstract interface.
module seam_c_interface
  use, intrinsic :: iso_c_binding
  use seam_fields, only: c_field
  implicit none

  type, bind(C) :: c_apply
    integer(c_int) :: op, transpose
    type(c_ptr) :: mask, stream
    integer(c_int64_t) :: reserved(4) = 0
  end type

  type, bind(C) :: c_index_list
    integer(c_int) :: rank
    type(c_ptr) :: indices
    integer(c_size_t) :: count
  end type

  type, bind(C) :: c_description
    character(kind=c_char), dimension(16) :: backend, route, send, receive, same_node, reduction
    integer(c_int) :: stream_ordered, tuned, cached, stages, messages
    character(kind=c_char) :: line(256)
    integer(c_int64_t) :: reserved(8)
  end type

  type, bind(C) :: c_counters
    integer(c_int64_t) :: calls = 0, messages = 0, bytes = 0
    real(c_double) :: seconds_waiting = 0
    integer(c_int64_t) :: reserved(8) = 0
  end type

  type, bind(C) :: seam_peer
    integer(c_int) :: rank = 0
    integer(c_size_t) :: words_sent = 0, words_received = 0
  end type

  abstract interface
    integer(c_int) function free_function(handle) bind(C)
      import
      type(c_ptr), intent(inout) :: handle
    end function

    integer(c_int) function progress_function(handle, ticket, done) bind(C)
      import
      type(c_ptr), value :: handle
      integer(c_int64_t), value :: ticket
      integer(c_int), intent(out) :: done
    end function

    integer(c_int) function describe_function(handle, description) bind(C)
      import
      type(c_ptr), value :: handle
      type(c_description), intent(out) :: description
    end function

    integer(c_int) function counters_function(handle, counters) bind(C)
      import
      type(c_ptr), value :: handle
      type(c_counters), intent(inout) :: counters
    end function

    integer(c_int) function count_function(gs, count) bind(C)
      import
      type(c_ptr), value :: gs
      integer(c_size_t), intent(inout) :: count
    end function

    integer(c_int) function list_function(gs, list, capacity, count) bind(C)
      import
      type(c_ptr), value :: gs
      integer(c_int64_t), intent(out) :: list(*)
      integer(c_size_t), value :: capacity
      integer(c_size_t), intent(inout) :: count
    end function
  end interface

  procedure(free_function), bind(C, name="seam_gs_free") :: c_gs_free
  procedure(free_function), bind(C, name="seam_mask_free") :: c_mask_free
  procedure(free_function), bind(C, name="seam_transform_free") :: c_transform_free
  procedure(free_function), bind(C, name="seam_transform_rows_free") :: c_transform_rows_free
  procedure(free_function), bind(C, name="seam_exchange_free") :: c_exchange_free
  procedure(progress_function), bind(C, name="seam_gs_progress") :: c_gs_progress
  procedure(progress_function), bind(C, name="seam_exchange_progress") :: c_exchange_progress
  procedure(describe_function), bind(C, name="seam_gs_describe") :: c_gs_describe
  procedure(describe_function), bind(C, name="seam_exchange_describe") :: c_exchange_describe
  procedure(counters_function), bind(C, name="seam_gs_counters") :: c_gs_counters
  procedure(counters_function), bind(C, name="seam_exchange_counters") :: c_exchange_counters
  procedure(count_function), bind(C, name="seam_gs_size") :: c_gs_size
  procedure(count_function), bind(C, name="seam_gs_owned_count") :: c_gs_owned_count
  procedure(count_function), bind(C, name="seam_gs_ghost_count") :: c_gs_ghost_count
  procedure(list_function), bind(C, name="seam_gs_multiplicity") :: c_gs_multiplicity
  procedure(list_function), bind(C, name="seam_gs_owned_points") :: c_gs_owned_points
  procedure(list_function), bind(C, name="seam_gs_compact_index") :: c_gs_compact_index

  interface
    type(c_ptr) function c_version() bind(C, name="seam_version")
      import
    end function

    integer(c_int) function c_require(capability) bind(C, name="seam_require")
      import
      character(kind=c_char), intent(in) :: capability(*)
    end function

    integer(c_int) function c_gs_create(comm, ids, count, options, gs) &
        bind(C, name="seam_fortran_gs_create")
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: ids
      integer(c_size_t), value :: count
      character(kind=c_char), intent(in) :: options(*)
      type(c_ptr), intent(out) :: gs
    end function

    integer(c_int) function c_unique(comm, ids, count, options) bind(C, name="seam_fortran_unique")
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: ids
      integer(c_size_t), value :: count
      character(kind=c_char), intent(in) :: options(*)
    end function

    integer(c_int) function c_gs_prepare(gs, type, width, in_flight, overlap, context, action) &
        bind(C, name="seam_gs_prepare")
      import
      type(c_ptr), value :: gs, context
      integer(c_int), value :: type, width, in_flight, action
      type(c_funptr), value :: overlap
    end function

    integer(c_int) function c_gs_apply(gs, u, how) bind(C, name="seam_gs_apply")
      import
      type(c_ptr), value :: gs
      type(c_field), value :: u
      type(c_apply), intent(in) :: how
    end function

    integer(c_int) function c_gs_gather_with(gs, points, owned, how) &
        bind(C, name="seam_gs_gather_with")
      import
      type(c_ptr), value :: gs
      type(c_field), value :: points, owned
      type(c_apply), intent(in) :: how
    end function

    integer(c_int) function c_gs_gather_owned(gs, points, owned, stream) &
        bind(C, name="seam_gs_gather_owned")
      import
      type(c_ptr), value :: gs, stream
      type(c_field), value :: points, owned
    end function

    integer(c_int) function c_gs_scatter_with(gs, owned, points, how) &
        bind(C, name="seam_gs_scatter_with")
      import
      type(c_ptr), value :: gs
      type(c_field), value :: points, owned
      type(c_apply), intent(in) :: how
    end function

    integer(c_int) function c_gs_update_ghosts(gs, compact, stream) &
        bind(C, name="seam_gs_update_ghosts")
      import
      type(c_ptr), value :: gs, stream
      type(c_field), value :: compact
    end function

    integer(c_int) function c_gs_reduce_ghosts(gs, compact, op, stream) &
        bind(C, name="seam_gs_reduce_ghosts")
      import
      type(c_ptr), value :: gs, stream
      type(c_field), value :: compact
      integer(c_int), value :: op
    end function

    integer(c_int) function c_gs_start(gs, u, how, ticket) bind(C, name="seam_gs_start")
      import
      type(c_ptr), value :: gs
      type(c_field), value :: u
      type(c_apply), intent(in) :: how
      integer(c_int64_t), intent(out) :: ticket
    end function

    integer(c_int) function c_gs_start_gather_with(gs, points, owned, how, ticket) &
        bind(C, name="seam_gs_start_gather_with")
      import
      type(c_ptr), value :: gs
      type(c_field), value :: points, owned
      type(c_apply), intent(in) :: how
      integer(c_int64_t), intent(out) :: ticket
    end function

    integer(c_int) function c_gs_start_scatter_with(gs, owned, points, how, ticket) &
        bind(C, name="seam_gs_start_scatter_with")
      import
      type(c_ptr), value :: gs
      type(c_field), value :: points, owned
      type(c_apply), intent(in) :: how
      integer(c_int64_t), intent(out) :: ticket
    end function

    integer(c_int) function c_gs_start_update_ghosts(gs, compact, stream, ticket) &
        bind(C, name="seam_gs_start_update_ghosts")
      import
      type(c_ptr), value :: gs, stream
      type(c_field), value :: compact
      integer(c_int64_t), intent(out) :: ticket
    end function

    integer(c_int) function c_gs_start_reduce_ghosts(gs, compact, op, stream, ticket) &
        bind(C, name="seam_gs_start_reduce_ghosts")
      import
      type(c_ptr), value :: gs, stream
      type(c_field), value :: compact
      integer(c_int), value :: op
      integer(c_int64_t), intent(out) :: ticket
    end function

    integer(c_int) function c_gs_dot(gs, u, v, count, results, stream, transform) &
        bind(C, name="seam_gs_dot")
      import
      type(c_ptr), value :: gs, stream, transform
      type(c_field), intent(in) :: u(*), v(*)
      integer(c_size_t), value :: count
      type(c_field), value :: results
    end function

    integer(c_int) function c_transform_create(gs, rows, transform) &
        bind(C, name="seam_transform_create")
      import
      type(c_ptr), value :: gs, rows
      type(c_ptr), intent(out) :: transform
    end function

    integer(c_int) function c_apply_set_ignore_flags(how, ignore) &
        bind(C, name="seam_apply_set_ignore_flags")
      import
      type(c_apply), intent(inout) :: how
      integer(c_int), value :: ignore
    end function

    integer(c_int) function c_apply_set_transform(how, transform) &
        bind(C, name="seam_apply_set_transform")
      import
      type(c_apply), intent(inout) :: how
      type(c_ptr), value :: transform
    end function

    integer(c_int) function c_gs_finish(gs, ticket) bind(C, name="seam_gs_finish")
      import
      type(c_ptr), value :: gs
      integer(c_int64_t), value :: ticket
    end function

    integer(c_int) function c_gs_global_unique_count(gs, count) &
        bind(C, name="seam_gs_global_unique_count")
      import
      type(c_ptr), value :: gs
      integer(c_int64_t), intent(inout) :: count
    end function

    integer(c_int) function c_gs_boundary_elements(gs, points_per_element, list, capacity, count) &
        bind(C, name="seam_gs_boundary_elements")
      import
      type(c_ptr), value :: gs
      integer(c_size_t), value :: points_per_element, capacity
      integer(c_int64_t), intent(out) :: list(*)
      integer(c_size_t), intent(inout) :: count
    end function

    integer(c_int) function c_gs_peers(gs, list, capacity, count) bind(C, name="seam_gs_peers")
      import
      type(c_ptr), value :: gs
      type(seam_peer), intent(inout), optional :: list(*)
      integer(c_size_t), value :: capacity
      integer(c_size_t), intent(inout) :: count
    end function

    integer(c_int) function c_mask_create(gs, points, count, mask) bind(C, name="seam_mask_create")
      import
      type(c_ptr), value :: gs
      integer(c_int64_t), intent(in) :: points(*)
      integer(c_size_t), value :: count
      type(c_ptr), intent(out) :: mask
    end function

    integer(c_int) function c_mask_create_by_component(gs, points, counts, width, mask) &
        bind(C, name="seam_mask_create_by_component")
      import
      type(c_ptr), value :: gs
      type(c_ptr), intent(in) :: points(*)
      integer(c_size_t), intent(in) :: counts(*)
      integer(c_int), value :: width
      type(c_ptr), intent(out) :: mask
    end function

    integer(c_int) function c_exchange_create(comm, sends, send_count, receives, receive_count, &
        options, exchange) bind(C, name="seam_fortran_exchange_create")
      import
      integer(c_int), value :: comm
      type(c_index_list), intent(in) :: sends(*), receives(*)
      integer(c_size_t), value :: send_count, receive_count
      character(kind=c_char), intent(in) :: options(*)
      type(c_ptr), intent(out) :: exchange
    end function

    integer(c_int) function c_exchange_prepare(exchange, type, width, in_flight, overlap, context) &
        bind(C, name="seam_exchange_prepare")
      import
      type(c_ptr), value :: exchange, context
      integer(c_int), value :: type, width, in_flight
      type(c_funptr), value :: overlap
    end function

    integer(c_int) function c_exchange_apply(exchange, from, to, op, stream) &
        bind(C, name="seam_exchange_apply")
      import
      type(c_ptr), value :: exchange, stream
      type(c_field), value :: from, to
      integer(c_int), value :: op
    end function

    integer(c_int) function c_exchange_post_receives(exchange, type, width, ticket) &
        bind(C, name="seam_exchange_post_receives")
      import
      type(c_ptr), value :: exchange
      integer(c_int), value :: type, width
      integer(c_int64_t), intent(out) :: ticket
    end function

    integer(c_int) function c_exchange_send(exchange, ticket, from, stream) &
        bind(C, name="seam_exchange_send")
      import
      type(c_ptr), value :: exchange, stream
      integer(c_int64_t), value :: ticket
      type(c_field), value :: from
    end function

    integer(c_int) function c_exchange_finish(exchange, ticket, to, op, stream) &
        bind(C, name="seam_exchange_finish")
      import
      type(c_ptr), value :: exchange, stream
      integer(c_int64_t), value :: ticket
      type(c_field), value :: to
      integer(c_int), value :: op
    end function
  end interface

end module
