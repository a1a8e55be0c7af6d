! What laggard-timers adds to the modules perf_mod and gptl. perf_mod passes these on.
module laggard_timers
  use, intrinsic :: iso_fortran_env, only: int32, int64
  use laggard_bindings, only: core_mark, core_set_factor
  implicit none
  private
  public :: laggard_mark, laggard_set_factor

  interface laggard_mark
    module procedure mark_int32, mark_int64
  end interface

contains

  subroutine laggard_set_factor(name, value)
    character(len=*), intent(in) :: name, value
    call core_set_factor(name, len(name), value, len(value))
  end subroutine

  subroutine mark_int64(step, value)
    character(len=*), intent(in) :: step
    integer(int64), intent(in) :: value
    call core_mark(step, len(step), value)
  end subroutine

  subroutine mark_int32(step, value)
    character(len=*), intent(in) :: step
    integer(int32), intent(in), optional :: value
    integer(int64) :: wide
    wide = 0
    if (present(value)) wide = value
    call mark_int64(step, wide)
  end subroutine
end module
