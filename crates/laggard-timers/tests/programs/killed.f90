! Gets SIGTERM inside two timers.
program killed
  use perf_mod
  implicit none
  integer, parameter :: sigterm = 15

  call t_initf('no namelist', LogPrint=.false.)
  call laggard_set_factor('commit', '9f2')
  call t_startf('run loop')
  call t_set_prefixf('a:')
  call t_startf('radiation')
  call kill(getpid(), sigterm)
  call sleep(60)
end program
