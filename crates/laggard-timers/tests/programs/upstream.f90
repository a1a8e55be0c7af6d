! The module gptl, as MPAS and others use it. Run beside a file gptlnl that sets a depth limit of 2.
program upstream
  use gptl
  use laggard_timers, only: laggard_set_factor
  implicit none
  integer :: status, calls, i, handle(2) = [0, -7]
  real :: resident

  call gptlprocess_namelist('gptlnl', 11, status)
  call check(status, 'namelist')
  call check(gptlsetoption(gptloverhead, 0) + gptlsetoption(gptlsync_mpi, 1) + gptlinitialize(), 'options')
  call laggard_set_factor('mesh', 'x1.2562')
  call check(gptlstart(name='total time'), 'start')
  do i = 1, 2
    call check(gptlstart_handle('step  ', handle(1)), 'handle')
    call check(gptlstart('too deep'), 'depth')
    call check(gptlstop('too deep'), 'depth')
    call check(gptlstop_handle('step', handle(1)), 'handle')
  end do
  call check(gptlstop('total time'), 'stop')
  call check(gptlget_count('step', 0, calls), 'count')
  call check(calls - 2 + handle(2) + 7, 'calls')
  call check(gptlget_memusage(resident), 'memory')
  call check(merge(0, 1, resident > 0.5 .and. resident < 1000), 'mebibytes')

  call check(gptlstart_threadohd_outer('loop'), 'outer')
  !$omp parallel
  call check(gptlstart_threadohd_inner('loop'), 'inner')
  call check(gptlstop_threadohd_inner('loop'), 'inner')
  !$omp end parallel
  call check(gptlstop_threadohd_outer('loop'), 'outer')
  call check(gptlpr(0), 'print')

contains

  subroutine check(failure, what)
    integer, intent(in) :: failure
    character(len=*), intent(in) :: what
    if (failure /= 0) error stop what
  end subroutine
end program
