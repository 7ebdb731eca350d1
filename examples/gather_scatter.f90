! A ring of line elements, four on each rank, with a field of three components in device memory. Summing it and
! dividing by the sum of ones gives each shared point the mean of its copies. The argument is cpu, cuda or none.
program gather_scatter
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  use mpi_f08
  use whorl
  implicit none
  integer, parameter :: nodes = 3, elements = 4
  type(whorl_context) :: ctx
  type(whorl_gs) :: gs
  type(c_ptr) :: u_d
  integer(c_int64_t) :: ids(nodes, elements)
  real(c_double) :: u(nodes, elements, 3), copies(nodes, elements)
  integer :: provided, rank, ranks, e, i

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  if (whorl_context_create(MPI_COMM_WORLD, ctx, options_of_argument(), log_unit=error_unit) /= WHORL_OK) &
    error stop

  do concurrent (e = 1:elements, i = 1:nodes)
    ids(i, e) = 1 + modulo((nodes - 1) * (rank * elements + e - 1) + i - 1, (nodes - 1) * elements * ranks)
  end do
  call check(whorl_gs_create(ctx, size(ids), ids, gs))
  call check(whorl_malloc(ctx, WHORL_MEMORY_DEVICE, c_sizeof(u), "u", u_d))

  copies = 1
  call check(whorl_copy(ctx, u_d, copies))
  call check(whorl_gs_apply(gs, whorl_context_stream(ctx), whorl_gs_data(values=u_d)))
  call check(whorl_copy(ctx, copies, u_d))

  do concurrent (i = 1:3)
    u(:, :, i) = real(i * ids, c_double) + spread([-1, 0, 1], 2, elements) ! jumps where elements meet
  end do
  call check(whorl_copy(ctx, u_d, u))
  call check(whorl_gs_apply(gs, whorl_context_stream(ctx), whorl_gs_data(values=u_d, fields=3)))
  call check(whorl_copy(ctx, u, u_d))
  do i = 1, 3
    if (any(abs(u(:, :, i) / copies - real(i * ids, c_double)) > 0)) error stop "the jumps did not cancel"
  end do
  print "(a, i0, a, *(1x, f0.1))", "rank ", rank, ":", u(:, :, 1) / copies

  call check(whorl_free(ctx, u_d))
  call whorl_gs_destroy(gs)
  call whorl_context_destroy(ctx)
  call MPI_Finalize()

contains

  type(whorl_context_options) function options_of_argument() result(options)
    character(4) :: device
    call get_command_argument(1, device)
    if (device == "cpu") options%backend = WHORL_BACKEND_CPU
    if (device == "cuda") options%backend = WHORL_BACKEND_CUDA
  end function

  subroutine check(status)
    integer, intent(in) :: status
    if (status == WHORL_OK) return
    write (error_unit, "(a)") whorl_last_error(ctx)
    error stop
  end subroutine

end program
