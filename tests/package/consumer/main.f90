! Makes a context, so it needs MPI's Fortran module and Whorl's library. Prints the number of a transport.
program consumer
  use, intrinsic :: iso_c_binding
  use mpi
  implicit none
  interface
    integer(c_int) function create(comm, options, ctx) bind(c, name="whorl_context_create_f")
      import
      integer(c_int), value :: comm
      type(c_ptr), value :: options
      type(c_ptr) :: ctx
    end function
    integer(c_int) function transport(ctx) bind(c, name="whorl_context_transport")
      import
      type(c_ptr), value :: ctx
    end function
    subroutine destroy(ctx) bind(c, name="whorl_context_destroy")
      import
      type(c_ptr), value :: ctx
    end subroutine
  end interface
  type(c_ptr) :: ctx
  integer :: error

  call MPI_Init(error)
  if (create(MPI_COMM_WORLD, c_null_ptr, ctx) /= 0) error stop "no context"
  print "(i0)", transport(ctx)
  call destroy(ctx)
  call MPI_Finalize(error)
end program
