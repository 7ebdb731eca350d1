! The C functions of the module whorl.

! The functions that are called as they are

interface
  integer(c_int32_t) function whorl_context_backend(ctx) bind(c)
    import
    type(whorl_context), value :: ctx
  end function
  integer(c_int32_t) function whorl_context_transport(ctx) bind(c)
    import
    type(whorl_context), value :: ctx
  end function
  integer(c_int32_t) function whorl_transport_available(ctx, transport) bind(c)
    import
    type(whorl_context), value :: ctx
    integer(c_int32_t), value :: transport
  end function
  integer(c_int32_t) function whorl_device_count() bind(c)
    import
  end function
  integer(c_int32_t) function whorl_device_describe(device, info) bind(c)
    import
    integer(c_int32_t), value :: device
    type(whorl_device_info), intent(inout) :: info
  end function
  integer(c_int32_t) function whorl_cuda_version(part) bind(c)
    import
    integer(c_int32_t), value :: part
  end function
  integer(c_int32_t) function whorl_context_device(ctx) bind(c)
    import
    type(whorl_context), value :: ctx
  end function
  integer(c_int32_t) function whorl_context_bind(ctx) bind(c)
    import
    type(whorl_context), value :: ctx
  end function
  integer(c_int32_t) function whorl_memory_used(ctx, kind, current, peak) bind(c)
    import
    type(whorl_context), value :: ctx
    integer(c_int32_t), value :: kind
    integer(c_size_t), intent(out), optional :: current, peak
  end function
  integer(c_int32_t) function whorl_memory_available(ctx, bytes) bind(c)
    import
    type(whorl_context), value :: ctx
    integer(c_size_t), intent(out) :: bytes
  end function
  type(whorl_stream) function whorl_context_stream(ctx) bind(c)
    import
    type(whorl_context), value :: ctx
  end function
  integer(c_int32_t) function whorl_stream_create(ctx, priority, stream) bind(c)
    import
    type(whorl_context), value :: ctx
    integer(c_int32_t), value :: priority
    type(whorl_stream), intent(out) :: stream
  end function
  integer(c_int32_t) function whorl_stream_adopt(ctx, native, stream) bind(c)
    import
    type(whorl_context), value :: ctx
    type(c_ptr), value :: native
    type(whorl_stream), intent(out) :: stream
  end function
  type(c_ptr) function whorl_stream_native(stream) bind(c)
    import
    type(whorl_stream), value :: stream
  end function
  integer(c_int32_t) function whorl_stream_synchronize(stream) bind(c)
    import
    type(whorl_stream), value :: stream
  end function
  integer(c_int32_t) function whorl_copy_async(stream, to, from, bytes) bind(c)
    import
    type(whorl_stream), value :: stream
    type(c_ptr), value :: to, from
    integer(c_size_t), value :: bytes
  end function
  integer(c_int32_t) function whorl_memset_async(stream, memory, byte, bytes) bind(c)
    import
    type(whorl_stream), value :: stream
    type(c_ptr), value :: memory
    integer(c_int32_t), value :: byte
    integer(c_size_t), value :: bytes
  end function
  integer(c_int32_t) function whorl_prefetch_async(stream, memory, bytes, device) bind(c)
    import
    type(whorl_stream), value :: stream
    type(c_ptr), value :: memory
    integer(c_size_t), value :: bytes
    integer(c_int32_t), value :: device
  end function
  integer(c_int32_t) function whorl_event_create(ctx, event) bind(c)
    import
    type(whorl_context), value :: ctx
    type(whorl_event), intent(out) :: event
  end function
  integer(c_int32_t) function whorl_event_record(event, stream) bind(c)
    import
    type(whorl_event), value :: event
    type(whorl_stream), value :: stream
  end function
  integer(c_int32_t) function whorl_event_synchronize(event) bind(c)
    import
    type(whorl_event), value :: event
  end function
  integer(c_int32_t) function whorl_stream_wait(stream, event) bind(c)
    import
    type(whorl_stream), value :: stream
    type(whorl_event), value :: event
  end function
  integer(c_int32_t) function whorl_event_elapsed(start, stop, seconds) bind(c)
    import
    type(whorl_event), value :: start, stop
    real(c_double), intent(out) :: seconds
  end function
  integer(c_int32_t) function whorl_profiler_start(ctx) bind(c)
    import
    type(whorl_context), value :: ctx
  end function
  integer(c_int32_t) function whorl_profiler_stop(ctx) bind(c)
    import
    type(whorl_context), value :: ctx
  end function
  subroutine whorl_range_pop(ctx) bind(c)
    import
    type(whorl_context), value :: ctx
  end subroutine
  integer(c_int32_t) function whorl_gs_apply(gs, stream, data) bind(c)
    import
    type(whorl_gs), value :: gs
    type(whorl_stream), value :: stream
    type(whorl_gs_data), intent(in) :: data
  end function
  integer(c_int32_t) function whorl_gs_begin(gs, stream, data) bind(c)
    import
    type(whorl_gs), value :: gs
    type(whorl_stream), value :: stream
    type(whorl_gs_data), intent(in) :: data
  end function
  integer(c_int32_t) function whorl_gs_end(gs, stream, data) bind(c)
    import
    type(whorl_gs), value :: gs
    type(whorl_stream), value :: stream
    type(whorl_gs_data), intent(in) :: data
  end function
  integer(c_int32_t) function whorl_tensor_apply_list(stream, data, entries, list) bind(c)
    import
    type(whorl_stream), value :: stream
    type(whorl_tensor_data), intent(in) :: data
    integer(c_int32_t), value :: entries
    type(c_ptr), value :: list
  end function
  integer(c_int32_t) function whorl_locator_create(ctx, mesh, locator) bind(c)
    import
    type(whorl_context), value :: ctx
    type(whorl_locator_mesh), intent(in) :: mesh
    type(whorl_locator), intent(out) :: locator
  end function
end interface

! The functions that the procedures of whorl.f90 wrap

interface
  type(c_ptr) function c_version() bind(c, name="whorl_version")
    import
  end function
  integer(c_int32_t) function c_context_create_f(comm, options, ctx) bind(c, name="whorl_context_create_f")
    import
    integer(c_int), value :: comm
    type(whorl_context_options), intent(in) :: options
    type(whorl_context), intent(out) :: ctx
  end function
  subroutine c_context_destroy(ctx) bind(c, name="whorl_context_destroy")
    import
    type(whorl_context), value :: ctx
  end subroutine
  type(c_ptr) function c_transport_name(transport) bind(c, name="whorl_transport_name")
    import
    integer(c_int32_t), value :: transport
  end function
  type(c_ptr) function c_last_error(ctx) bind(c, name="whorl_last_error")
    import
    type(whorl_context), value :: ctx
  end function
  integer(c_int32_t) function c_malloc_at(ctx, kind, bytes, name, file, line, memory) &
      bind(c, name="whorl_malloc_at")
    import
    type(whorl_context), value :: ctx
    integer(c_int32_t), value :: kind, line
    integer(c_size_t), value :: bytes
    character(kind=c_char), intent(in) :: name(*), file(*)
    type(c_ptr), intent(out) :: memory
  end function
  integer(c_int32_t) function c_free(ctx, memory) bind(c, name="whorl_free")
    import
    type(whorl_context), value :: ctx
    type(c_ptr), value :: memory
  end function
  subroutine c_stream_destroy(stream) bind(c, name="whorl_stream_destroy")
    import
    type(whorl_stream), value :: stream
  end subroutine
  subroutine c_event_destroy(event) bind(c, name="whorl_event_destroy")
    import
    type(whorl_event), value :: event
  end subroutine
  integer(c_int32_t) function c_copy(ctx, to, from, bytes) bind(c, name="whorl_copy")
    import
    type(whorl_context), value :: ctx
    type(c_ptr), value :: to, from
    integer(c_size_t), value :: bytes
  end function
  subroutine c_range_push(ctx, name) bind(c, name="whorl_range_push")
    import
    type(whorl_context), value :: ctx
    character(kind=c_char), intent(in) :: name(*)
  end subroutine
  integer(c_int32_t) function c_gs_create(ctx, n, ids, options, gs) bind(c, name="whorl_gs_create")
    import
    type(whorl_context), value :: ctx
    integer(c_int32_t), value :: n
    integer(c_int64_t), intent(in) :: ids(*)
    type(whorl_gs_options), intent(in), optional :: options
    type(whorl_gs), intent(out) :: gs
  end function
  subroutine c_gs_destroy(gs) bind(c, name="whorl_gs_destroy")
    import
    type(whorl_gs), value :: gs
  end subroutine
  integer(c_int32_t) function c_gs_assembled(gs, count, owned, ids) bind(c, name="whorl_gs_assembled")
    import
    type(whorl_gs), value :: gs
    integer(c_int32_t), intent(out) :: count
    integer(c_int32_t), intent(out), optional :: owned
    type(c_ptr), intent(out) :: ids
  end function
  integer(c_int32_t) function c_gs_gather(gs, stream, data, assembled, stride) &
      bind(c, name="whorl_gs_gather")
    import
    type(whorl_gs), value :: gs
    type(whorl_stream), value :: stream
    type(whorl_gs_data), intent(in) :: data
    type(c_ptr), value :: assembled
    integer(c_size_t), value :: stride
  end function
  integer(c_int32_t) function c_gs_scatter(gs, stream, data, assembled, stride) &
      bind(c, name="whorl_gs_scatter")
    import
    type(whorl_gs), value :: gs
    type(whorl_stream), value :: stream
    type(whorl_gs_data), intent(in) :: data
    type(c_ptr), value :: assembled
    integer(c_size_t), value :: stride
  end function
  integer(c_int32_t) function c_tensor_apply(stream, data) bind(c, name="whorl_tensor_apply")
    import
    type(whorl_stream), value :: stream
    type(whorl_tensor_data), intent(in) :: data
  end function
  subroutine c_locator_destroy(locator) bind(c, name="whorl_locator_destroy")
    import
    type(whorl_locator), value :: locator
  end subroutine
  integer(c_int32_t) function c_points_find(locator, stream, query, points) &
      bind(c, name="whorl_points_find")
    import
    type(whorl_locator), value :: locator
    type(whorl_stream), value :: stream
    type(whorl_points_query), intent(in) :: query
    type(c_ptr), intent(out) :: points
  end function
  subroutine c_points_destroy(points) bind(c, name="whorl_points_destroy")
    import
    type(c_ptr), value :: points
  end subroutine
  type(c_ptr) function c_points_locations(points) bind(c, name="whorl_points_locations")
    import
    type(c_ptr), value :: points
  end function
  integer(c_int32_t) function c_points_evaluate(points, stream, data) bind(c, name="whorl_points_evaluate")
    import
    type(c_ptr), value :: points
    type(whorl_stream), value :: stream
    type(whorl_points_data), intent(in) :: data
  end function
end interface
