! Whorl's device runtime, gather-scatter, tensor products and point search. The names and the contracts are those
! of the C headers; docs/fortran.md says what differs. Here are the procedures that turn Fortran's strings, arrays
! and optional arguments into C's.
module whorl
  use, intrinsic :: iso_c_binding
  implicit none
  private

  public :: whorl_context_backend, whorl_context_transport, whorl_transport_available, &
            whorl_device_count, whorl_device_describe, whorl_cuda_version, whorl_context_device, &
            whorl_context_bind, whorl_memory_used, whorl_memory_available, whorl_context_stream, &
            whorl_stream_create, whorl_stream_adopt, whorl_stream_native, whorl_stream_synchronize, &
            whorl_copy_async, whorl_memset_async, whorl_prefetch_async, whorl_event_create, &
            whorl_event_record, whorl_event_synchronize, whorl_stream_wait, whorl_event_elapsed, &
            whorl_profiler_start, whorl_profiler_stop, whorl_range_pop, whorl_gs_apply, whorl_gs_begin, &
            whorl_gs_end, whorl_tensor_apply_list, whorl_locator_create
  public :: whorl_version, whorl_context_create, whorl_context_destroy, whorl_transport_name, &
            whorl_last_error, whorl_malloc, whorl_free, whorl_copy, whorl_stream_destroy, &
            whorl_event_destroy, whorl_range_push, whorl_gs_create, whorl_gs_destroy, &
            whorl_gs_assembled, whorl_gs_gather, whorl_gs_scatter, whorl_tensor_apply, &
            whorl_locator_destroy, whorl_points_find, whorl_points_destroy, whorl_points_locations, &
            whorl_points_evaluate, whorl_string, whorl_log_function

  include "whorl_types.inc"
  include "whorl_functions.inc"

  interface whorl_context_create
    module procedure context_create, context_create_f08
  end interface

  interface whorl_copy
    module procedure copy_bytes, upload_real64, upload_real32, upload_int32, upload_int64
    module procedure download_real64, download_real32, download_int32, download_int64
  end interface

  interface whorl_tensor_apply
    module procedure tensor_apply, tensor_apply_real64, tensor_apply_real32
  end interface

contains

  ! Strings

  !> The characters before the first null.
  function whorl_string(characters) result(string)
    character(kind=c_char), intent(in) :: characters(*)
    character(:), allocatable :: string
    integer :: length
    length = 0
    do while (characters(length + 1) /= c_null_char)
      length = length + 1
    end do
    allocate (character(length) :: string)
    if (length > 0) string = transfer(characters(:length), string)
  end function

  function string_at(pointer) result(string)
    type(c_ptr), intent(in) :: pointer
    character(:), allocatable :: string
    character(kind=c_char), pointer, contiguous :: characters(:)
    string = ""
    if (.not. c_associated(pointer)) return
    call c_f_pointer(pointer, characters, [huge(0)])
    string = whorl_string(characters)
  end function

  function whorl_version() result(version)
    character(:), allocatable :: version
    version = string_at(c_version())
  end function

  !> Empty past the last.
  function whorl_transport_name(transport) result(name)
    integer(c_int32_t), intent(in) :: transport
    character(:), allocatable :: name
    name = string_at(c_transport_name(transport))
  end function

  function whorl_last_error(ctx) result(message)
    type(whorl_context), intent(in) :: ctx
    character(:), allocatable :: message
    message = "there is no context; with log_unit, whorl_context_create says why it fails"
    if (c_associated(ctx%handle)) message = string_at(c_last_error(ctx))
  end function

  subroutine whorl_range_push(ctx, name)
    type(whorl_context), intent(in) :: ctx
    character(*), intent(in) :: name
    call c_range_push(ctx, trim(name)//c_null_char)
  end subroutine

  ! Contexts

  !> `device` is the number of this rank's GPU. With `log_unit`, the library's messages are written there.
  integer(c_int32_t) function context_create(comm, ctx, options, device, log_unit) result(status)
    integer, intent(in) :: comm
    type(whorl_context), intent(out) :: ctx
    type(whorl_context_options), intent(in), optional :: options
    integer(c_int32_t), intent(in), optional, target :: device
    integer, intent(in), optional :: log_unit
    type(whorl_context_options) :: chosen
    if (present(options)) chosen = options
    if (present(device)) chosen%device = c_loc(device)
    if (present(log_unit)) then
      chosen%log = c_funloc(log_to_unit)
      chosen%log_user = transfer(int(log_unit, c_intptr_t), c_null_ptr)
    end if
    status = c_context_create_f(int(comm, c_int), chosen, ctx)
  end function

  integer(c_int32_t) function context_create_f08(comm, ctx, options, device, log_unit) result(status)
    type(MPI_Comm), intent(in) :: comm
    type(whorl_context), intent(out) :: ctx
    type(whorl_context_options), intent(in), optional :: options
    integer(c_int32_t), intent(in), optional :: device
    integer, intent(in), optional :: log_unit
    status = context_create(int(comm%MPI_VAL), ctx, options, device, log_unit)
  end function

  subroutine log_to_unit(user, level, message) bind(c, name="whorl_fortran_log_to_unit")
    type(c_ptr), value :: user
    integer(c_int32_t), value :: level
    character(kind=c_char), intent(in) :: message(*)
    character(*), parameter :: labels(0:2) = [character(15) :: "whorl: error:", "whorl: warning:", "whorl:"]
    character(:), allocatable :: line
    integer :: unit, ignored
    unit = int(transfer(user, 0_c_intptr_t))
    line = trim(labels(level))//" "//whorl_string(message)
    write (unit, "(a)", iostat=ignored) line
  end subroutine

  ! Each of these leaves its handle empty, so a second call does nothing.

  subroutine whorl_context_destroy(ctx)
    type(whorl_context), intent(inout) :: ctx
    call c_context_destroy(ctx)
    ctx = whorl_context()
  end subroutine

  subroutine whorl_stream_destroy(stream)
    type(whorl_stream), intent(inout) :: stream
    call c_stream_destroy(stream)
    stream = whorl_stream()
  end subroutine

  subroutine whorl_event_destroy(event)
    type(whorl_event), intent(inout) :: event
    call c_event_destroy(event)
    event = whorl_event()
  end subroutine

  subroutine whorl_gs_destroy(gs)
    type(whorl_gs), intent(inout) :: gs
    call c_gs_destroy(gs)
    gs = whorl_gs()
  end subroutine

  subroutine whorl_locator_destroy(locator)
    type(whorl_locator), intent(inout) :: locator
    call c_locator_destroy(locator)
    locator = whorl_locator()
  end subroutine

  subroutine whorl_points_destroy(points)
    type(whorl_points), intent(inout) :: points
    call c_points_destroy(points%handle)
    points = whorl_points()
  end subroutine

  ! Memory

  !> `file` and `line` join `name` in the reports of leaks and of memory that has run out.
  integer(c_int32_t) function whorl_malloc(ctx, kind, bytes, name, memory, file, line) result(status)
    type(whorl_context), intent(in) :: ctx
    integer(c_int32_t), intent(in) :: kind
    integer(c_size_t), intent(in) :: bytes
    character(*), intent(in) :: name
    type(c_ptr), intent(out) :: memory
    character(*), intent(in), optional :: file
    integer(c_int32_t), intent(in), optional :: line
    character(:), allocatable :: origin
    integer(c_int32_t) :: number
    origin = "Fortran"
    number = 0
    if (present(file)) origin = trim(file)
    if (present(line)) number = line
    status = c_malloc_at(ctx, kind, bytes, trim(name)//c_null_char, origin//c_null_char, number, memory)
  end function

  !> Leaves the pointer null.
  integer(c_int32_t) function whorl_free(ctx, memory) result(status)
    type(whorl_context), intent(in) :: ctx
    type(c_ptr), intent(inout) :: memory
    status = c_free(ctx, memory)
    if (status == WHORL_OK) memory = c_null_ptr
  end function

  !> c_loc, which also takes an empty array.
  type(c_ptr) function address(array)
    type(*), intent(in), target :: array(..)
    address = c_null_ptr
    if (size(array, kind=c_size_t) > 0) address = c_loc(array)
  end function

  integer(c_int32_t) function copy_bytes(ctx, to, from, bytes) result(status)
    type(whorl_context), intent(in) :: ctx
    type(c_ptr), intent(in) :: to, from
    integer(c_size_t), intent(in) :: bytes
    status = c_copy(ctx, to, from, bytes)
  end function

  integer(c_int32_t) function upload_real64(ctx, to, from) result(status)
    type(whorl_context), intent(in) :: ctx
    type(c_ptr), intent(in) :: to
    real(c_double), intent(in), contiguous, target :: from(..)
    status = c_copy(ctx, to, address(from), size(from, kind=c_size_t) * (storage_size(from) / 8))
  end function

  integer(c_int32_t) function download_real64(ctx, to, from) result(status)
    type(whorl_context), intent(in) :: ctx
    real(c_double), intent(out), contiguous, target :: to(..)
    type(c_ptr), intent(in) :: from
    status = c_copy(ctx, address(to), from, size(to, kind=c_size_t) * (storage_size(to) / 8))
  end function

  integer(c_int32_t) function upload_real32(ctx, to, from) result(status)
    type(whorl_context), intent(in) :: ctx
    type(c_ptr), intent(in) :: to
    real(c_float), intent(in), contiguous, target :: from(..)
    status = c_copy(ctx, to, address(from), size(from, kind=c_size_t) * (storage_size(from) / 8))
  end function

  integer(c_int32_t) function download_real32(ctx, to, from) result(status)
    type(whorl_context), intent(in) :: ctx
    real(c_float), intent(out), contiguous, target :: to(..)
    type(c_ptr), intent(in) :: from
    status = c_copy(ctx, address(to), from, size(to, kind=c_size_t) * (storage_size(to) / 8))
  end function

  integer(c_int32_t) function upload_int32(ctx, to, from) result(status)
    type(whorl_context), intent(in) :: ctx
    type(c_ptr), intent(in) :: to
    integer(c_int32_t), intent(in), contiguous, target :: from(..)
    status = c_copy(ctx, to, address(from), size(from, kind=c_size_t) * (storage_size(from) / 8))
  end function

  integer(c_int32_t) function download_int32(ctx, to, from) result(status)
    type(whorl_context), intent(in) :: ctx
    integer(c_int32_t), intent(out), contiguous, target :: to(..)
    type(c_ptr), intent(in) :: from
    status = c_copy(ctx, address(to), from, size(to, kind=c_size_t) * (storage_size(to) / 8))
  end function

  integer(c_int32_t) function upload_int64(ctx, to, from) result(status)
    type(whorl_context), intent(in) :: ctx
    type(c_ptr), intent(in) :: to
    integer(c_int64_t), intent(in), contiguous, target :: from(..)
    status = c_copy(ctx, to, address(from), size(from, kind=c_size_t) * (storage_size(from) / 8))
  end function

  integer(c_int32_t) function download_int64(ctx, to, from) result(status)
    type(whorl_context), intent(in) :: ctx
    integer(c_int64_t), intent(out), contiguous, target :: to(..)
    type(c_ptr), intent(in) :: from
    status = c_copy(ctx, address(to), from, size(to, kind=c_size_t) * (storage_size(to) / 8))
  end function

  ! Gather-scatter

  integer(c_int32_t) function whorl_gs_create(ctx, n, ids, gs, options) result(status)
    type(whorl_context), intent(in) :: ctx
    integer(c_int32_t), intent(in) :: n
    integer(c_int64_t), intent(in) :: ids(*)
    type(whorl_gs), intent(out) :: gs
    type(whorl_gs_options), intent(in), optional :: options
    status = c_gs_create(ctx, n, ids, options, gs)
  end function

  !> `ids` is a copy.
  integer(c_int32_t) function whorl_gs_assembled(gs, count, owned, ids) result(status)
    type(whorl_gs), intent(in) :: gs
    integer(c_int32_t), intent(out), optional :: count, owned
    integer(c_int64_t), allocatable, intent(out), optional :: ids(:)
    integer(c_int64_t), pointer :: plan_ids(:)
    integer(c_int32_t) :: length
    type(c_ptr) :: first
    status = c_gs_assembled(gs, length, owned, first)
    if (status /= WHORL_OK) return
    call c_f_pointer(first, plan_ids, [length])
    if (present(count)) count = length
    if (present(ids)) allocate (ids, source=plan_ids)
  end function

  integer(c_size_t) function or_zero(stride)
    integer(c_size_t), intent(in), optional :: stride
    or_zero = 0
    if (present(stride)) or_zero = stride
  end function

  integer(c_int32_t) function whorl_gs_gather(gs, stream, data, assembled, stride) result(status)
    type(whorl_gs), intent(in) :: gs
    type(whorl_stream), intent(in) :: stream
    type(whorl_gs_data), intent(in) :: data
    type(c_ptr), intent(in) :: assembled
    integer(c_size_t), intent(in), optional :: stride
    status = c_gs_gather(gs, stream, data, assembled, or_zero(stride))
  end function

  integer(c_int32_t) function whorl_gs_scatter(gs, stream, data, assembled, stride) result(status)
    type(whorl_gs), intent(in) :: gs
    type(whorl_stream), intent(in) :: stream
    type(whorl_gs_data), intent(in) :: data
    type(c_ptr), intent(in) :: assembled
    integer(c_size_t), intent(in), optional :: stride
    status = c_gs_scatter(gs, stream, data, assembled, or_zero(stride))
  end function

  ! Tensor products. The forms with arrays take the matrices as matmul does, and transpose them for C.

  integer(c_int32_t) function tensor_apply(stream, data) result(status)
    type(whorl_stream), intent(in) :: stream
    type(whorl_tensor_data), intent(in) :: data
    status = c_tensor_apply(stream, data)
  end function

  integer(c_int32_t) function tensor_apply_real64(stream, elements, from, to, a, b, c, u, v) result(status)
    type(whorl_stream), intent(in) :: stream
    integer(c_int32_t), intent(in) :: elements, from, to
    real(c_double), intent(in) :: a(to, from), b(to, from), c(to, from)
    type(c_ptr), intent(in) :: u, v
    real(c_double), target :: rows(from, to, 3)
    rows = reshape([a, b, c], shape(rows), order=[2, 1, 3])
    status = c_tensor_apply(stream, whorl_tensor_data(type=WHORL_FLOAT64, elements=elements, from=from, to=to, &
                            a=address(rows(:, :, 1)), b=address(rows(:, :, 2)), c=address(rows(:, :, 3)), u=u, v=v))
  end function

  integer(c_int32_t) function tensor_apply_real32(stream, elements, from, to, a, b, c, u, v) result(status)
    type(whorl_stream), intent(in) :: stream
    integer(c_int32_t), intent(in) :: elements, from, to
    real(c_float), intent(in) :: a(to, from), b(to, from), c(to, from)
    type(c_ptr), intent(in) :: u, v
    real(c_float), target :: rows(from, to, 3)
    rows = reshape([a, b, c], shape(rows), order=[2, 1, 3])
    status = c_tensor_apply(stream, whorl_tensor_data(type=WHORL_FLOAT32, elements=elements, from=from, to=to, &
                            a=address(rows(:, :, 1)), b=address(rows(:, :, 2)), c=address(rows(:, :, 3)), u=u, v=v))
  end function

  ! Point search

  integer(c_int32_t) function whorl_points_find(locator, stream, query, points) result(status)
    type(whorl_locator), intent(in) :: locator
    type(whorl_stream), intent(in) :: stream
    type(whorl_points_query), intent(in) :: query
    type(whorl_points), intent(out) :: points
    status = c_points_find(locator, stream, query, points%handle)
    if (status == WHORL_OK) points%count = query%count
  end function

  !> A copy, with a location for each point that was asked for.
  function whorl_points_locations(points) result(locations)
    type(whorl_points), intent(in) :: points
    type(whorl_location) :: locations(points%count)
    type(whorl_location), pointer :: found(:)
    if (points%count == 0) return
    call c_f_pointer(c_points_locations(points%handle), found, [points%count])
    locations = found
  end function

  integer(c_int32_t) function whorl_points_evaluate(points, stream, data) result(status)
    type(whorl_points), intent(in) :: points
    type(whorl_stream), intent(in) :: stream
    type(whorl_points_data), intent(in) :: data
    status = c_points_evaluate(points%handle, stream, data)
  end function

end module whorl
