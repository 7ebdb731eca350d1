! Tests of contexts and of the device runtime.
module runtime
  use checks
  implicit none

contains

  subroutine test_queries(backend)
    integer, intent(in) :: backend
    type(whorl_device_info) :: info
    character(32) :: version
    write (version, "(i0, 2('.', i0))") WHORL_VERSION_MAJOR, WHORL_VERSION_MINOR, WHORL_VERSION_PATCH
    call expect(whorl_version()//"|" == trim(version)//"|", "the module's version")
    call expect(whorl_context_backend(ctx) == backend, "the back end that was asked for")
    call expect(whorl_transport_name(WHORL_TRANSPORT_GPU_MPI) == "gpu-mpi", "a transport's name")
    call expect(len(whorl_transport_name(WHORL_TRANSPORT_NVSHMEM + 1)) == 0, "no name past the last")
    call expect(whorl_context_transport(ctx) /= WHORL_TRANSPORT_AUTO, "a chosen transport")
    call ok(whorl_transport_available(ctx, WHORL_TRANSPORT_MPI))
    call ok(whorl_context_bind(ctx))
    call ok(whorl_device_describe(whorl_context_device(ctx), info))
    call expect(len(whorl_string(info%name)) > 0 .and. info%memory_bytes > 2**20, "a device's name and memory")
    call expect((info%major > 0) .eqv. (backend == WHORL_BACKEND_CUDA), "a compute capability for GPUs alone")
    call expect(whorl_device_describe(whorl_device_count(), info) == WHORL_ERR_DEVICE, "no GPU past the last")
    if (backend == WHORL_BACKEND_CUDA) call expect(whorl_cuda_version(WHORL_CUDA_DRIVER) >= 12000, "a driver")
    call expect(whorl_cuda_version(WHORL_CUDA_COMPILER) >= 0, "a version of CUDA, or zero")
  end subroutine

  subroutine note_message(user, level, message) bind(c)
    type(c_ptr), value :: user
    integer(c_int32_t), value :: level
    character(kind=c_char), intent(in) :: message(*)
    integer, pointer :: leaks
    call c_f_pointer(user, leaks)
    if (level == WHORL_LOG_WARNING .and. index(whorl_string(message), "24 bytes: lost (solver.f90:12)") > 0) &
      leaks = leaks + 1
  end subroutine

  !> With the communicator as the module mpi has it.
  subroutine test_log_function(backend)
    use mpi, only: MPI_COMM_SELF
    integer, intent(in) :: backend
    procedure(whorl_log_function), pointer :: log
    type(whorl_context) :: own
    type(c_ptr) :: memory
    integer, target, volatile :: leaks
    leaks = 0
    log => note_message
    call ok(whorl_context_create(MPI_COMM_SELF, own, &
                                 whorl_context_options(backend=backend, log=c_funloc(log), log_user=c_loc(leaks))))
    call ok(whorl_malloc(own, WHORL_MEMORY_PINNED, 24_c_size_t, "lost   ", memory, file="solver.f90 ", line=12))
    call whorl_context_destroy(own)
    call whorl_context_destroy(own)
    call expect(leaks == 1, "one report of the leak, with its name and place")
  end subroutine

  subroutine test_log_unit()
    use mpi_f08, only: MPI_COMM_SELF
    type(whorl_context) :: own
    character(200) :: line
    integer :: unit, status
    open (newunit=unit, status="scratch")
    status = whorl_context_create(MPI_COMM_SELF, own, device=1000, log_unit=unit)
    rewind (unit)
    read (unit, "(a)") line
    close (unit)
    call expect(status /= WHORL_OK .and. .not. c_associated(own%handle), "no context on GPU 1000")
    call expect(index(line, "whorl: error: ") == 1 .and. index(line, "GPU") + index(line, "CUDA") > 0, line)
    call expect(index(whorl_last_error(own), "no context") > 0, "a message even without a context")
  end subroutine

  subroutine test_memory()
    integer(c_size_t) :: before, now, peak, available
    type(c_ptr) :: memory
    call ok(whorl_memory_used(ctx, WHORL_MEMORY_DEVICE, current=before))
    memory = on_device(2_c_size_t**20)
    call ok(whorl_memory_used(ctx, WHORL_MEMORY_DEVICE, now))
    call ok(whorl_free(ctx, memory))
    call expect(.not. c_associated(memory), "a null pointer after whorl_free")
    call ok(whorl_memory_used(ctx, WHORL_MEMORY_DEVICE, peak=peak))
    call expect(now - before == 2**20 .and. peak >= now, "the count of bytes")
    call ok(whorl_memory_available(ctx, available))
    call expect(available > 2**20, "free memory")
    call refused(whorl_malloc(ctx, WHORL_MEMORY_DEVICE, 2_c_size_t**60, "vast", memory), WHORL_ERR_MEMORY, "vast (")
  end subroutine

  !> Of each type, of several ranks, and with gaps.
  subroutine test_copies()
    integer, parameter :: numbers(*) = [1, 2, 3, 4, 5, 6]
    real(c_double) :: doubles(2, 3)
    real(c_float) :: singles(12)
    integer(c_int32_t) :: scalar, none(0)
    integer(c_int64_t) :: longs(2, 6)
    type(c_ptr) :: a, b
    a = on_device(48_c_size_t)
    b = on_device(48_c_size_t)
    call ok(whorl_copy(ctx, a, real(numbers, c_double)))
    call ok(whorl_copy(ctx, b, a, 48_c_size_t))
    call ok(whorl_copy(ctx, doubles, b))
    call expect(all(nint(doubles) == reshape(numbers, [2, 3])), "doubles")
    singles = 0
    call ok(whorl_copy(ctx, a, real(numbers, c_float)))
    call ok(whorl_copy(ctx, singles(::2), a))
    call expect(all(nint(singles(::2)) == numbers) .and. all(nint(singles(2::2)) == 0), "singles, with gaps")
    longs = reshape([numbers, -numbers], [2, 6], order=[2, 1])
    call ok(whorl_copy(ctx, a, longs(2, :)))
    call ok(whorl_copy(ctx, longs(1, :), a))
    call expect(all(longs(1, :) == -numbers), "a row of long integers")
    call ok(whorl_copy(ctx, a, numbers(3:)))
    call ok(whorl_copy(ctx, a, none))
    call ok(whorl_copy(ctx, scalar, a))
    call expect(scalar == 3, "a scalar")
    call ok(whorl_free(ctx, a))
    call ok(whorl_free(ctx, b))
  end subroutine

  subroutine test_streams()
    integer(c_size_t), parameter :: bytes = 4096
    type(whorl_stream) :: first, second
    type(whorl_event) :: start, filled
    type(c_ptr) :: managed, pinned
    integer(c_int8_t), pointer :: seen(:)
    real(c_double) :: seconds
    call ok(whorl_stream_create(ctx, WHORL_PRIORITY_HIGH, first))
    call ok(whorl_stream_adopt(ctx, whorl_stream_native(whorl_context_stream(ctx)), second))
    call ok(whorl_event_create(ctx, start))
    call ok(whorl_event_create(ctx, filled))
    call ok(whorl_malloc(ctx, WHORL_MEMORY_MANAGED, bytes, "managed", managed))
    call ok(whorl_malloc(ctx, WHORL_MEMORY_PINNED, bytes, "pinned", pinned))
    call refused(whorl_event_elapsed(start, filled, seconds), WHORL_ERR_ARGUMENT, "recorded")
    call refused(whorl_prefetch_async(first, managed, bytes, 77), WHORL_ERR_ARGUMENT, "device 77")

    call ok(whorl_profiler_start(ctx))
    call whorl_range_push(ctx, "fill")
    call ok(whorl_event_record(start, first))
    call ok(whorl_prefetch_async(first, managed, bytes, whorl_context_device(ctx)))
    call ok(whorl_memset_async(first, managed, 7, bytes))
    call ok(whorl_event_record(filled, first))
    call ok(whorl_stream_wait(second, filled))
    call ok(whorl_copy_async(second, pinned, managed, bytes))
    call ok(whorl_stream_synchronize(second))
    call whorl_range_pop(ctx)
    call ok(whorl_profiler_stop(ctx))
    call c_f_pointer(pinned, seen, [bytes])
    call expect(all(seen == 7), "the bytes that the other stream set")
    call ok(whorl_event_synchronize(filled))
    call ok(whorl_event_elapsed(start, filled, seconds))
    call expect(seconds >= 0 .and. seconds < 600, "a time between the events")

    call ok(whorl_free(ctx, managed))
    call ok(whorl_free(ctx, pinned))
    call whorl_event_destroy(start)
    call whorl_event_destroy(filled)
    call whorl_stream_destroy(first)
    call whorl_stream_destroy(second)
    call expect(.not. (c_associated(start%handle) .or. c_associated(first%handle)), "empty handles")
  end subroutine

end module
