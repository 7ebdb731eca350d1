! What the tests of the Fortran module share.
module checks
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  use whorl
  implicit none
  type(whorl_context) :: ctx
  integer :: rank, ranks

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    write (error_unit, "(a, i0, 2a)") "rank ", rank, " expected: ", what
    error stop
  end subroutine

  subroutine ok(status)
    integer, intent(in) :: status
    if (status /= WHORL_OK) call expect(.false., "success, and not: "//whorl_last_error(ctx))
  end subroutine

  subroutine refused(status, wanted, words)
    integer, intent(in) :: status, wanted
    character(*), intent(in) :: words
    call expect(status == wanted, "a refusal with: "//words)
    call expect(index(whorl_last_error(ctx), words) > 0, words//", and not: "//whorl_last_error(ctx))
  end subroutine

  !> The caller frees it.
  type(c_ptr) function on_device(bytes)
    integer(c_size_t), intent(in) :: bytes
    call ok(whorl_malloc(ctx, WHORL_MEMORY_DEVICE, bytes, "an array of a test", on_device))
  end function

end module
