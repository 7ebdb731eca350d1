! Calls every function of the Fortran module. The argument is cpu or cuda.
program test_fortran
  use mpi_f08
  use operators
  use runtime
  implicit none
  integer, parameter :: skipped = 77
  character(4) :: device
  integer :: backend, provided

  call get_command_argument(1, device)
  backend = merge(WHORL_BACKEND_CUDA, WHORL_BACKEND_CPU, device == "cuda")
  if (backend == WHORL_BACKEND_CUDA) then
    if (whorl_device_count() == 0) stop skipped
  end if
  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call ok(whorl_context_create(MPI_COMM_WORLD, ctx, whorl_context_options(backend=backend), log_unit=error_unit))

  call test_queries(backend)
  call test_log_function(backend)
  call test_log_unit()
  call test_memory()
  call test_copies()
  call test_streams()
  call test_gather_scatter()
  call test_assembled()
  call test_tensor_products()
  call test_point_search()

  call whorl_context_destroy(ctx)
  call MPI_Finalize()
  if (rank == 0) print "(a)", "passed"
end program
