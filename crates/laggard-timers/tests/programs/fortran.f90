! perf_mod and gptl.inc, which share one set of timers. Run with the namelist fortran.nml on three ranks.
program fortran
  use mpi
  use perf_mod
  implicit none
  include 'gptl.inc'
  character(len=256) :: file
  character(len=24) :: padded = 'padded name', name
  integer :: rank, error, unit, unset, sizes(6) = -7
  integer(8) :: handle = 0
  real(8) :: wall, usr, sys

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call t_startf('before')
  call t_stampf(wall, usr, sys)
  call check(.not. t_profile_onf() .and. wall == 0, 'off before t_initf')

  ! Only rank 0 has the namelist.
  file = 'missing'
  if (rank == 0) call get_command_argument(1, file)
  call t_initf(NLFilename=file, LogPrint=.false., LogUnit=0, mpicom=MPI_COMM_WORLD, MasterTask=rank == 1, MaxThreads=1)
  call t_initf('ignored')
  call t_getLogUnit(LogUnit=unit)
  call check(t_profile_onf() .and. t_barrier_onf() .and. .not. t_single_filef() .and. unit == 0, 'namelist')

  call t_set_prefixf(prefix_string='a:  ')
  call t_startf(event=padded, handle=unset)
  error = gptlstop('padded name')
  error = gptlstart_handle(padded, handle)
  error = gptlstop_handle(padded, handle)
  call t_unset_prefixf()
  error = gptlget_regionname(0, 0, name)
  call check(name == 'a:padded name' .and. calls(name) == 2, 'one set of timers')

  call t_adj_detailf(detail_adjustment=3)
  call check(t_profile_onf(), 'detail at the limit')
  call t_adj_detailf(1)
  call t_disablef()
  call t_adj_detailf(-4)
  call t_barrierf('sync', MPI_COMM_WORLD)
  call check(.not. t_profile_onf(), 'switches nest')
  call t_enablef()
  call t_barrierf(event='sync')
  call t_barrierf(mpicom=MPI_COMM_WORLD)
  error = gptlbarrier(MPI_COMM_WORLD, 'sync ')
  call check(calls('sync') == 2, 'barriers')

  call t_startstop_valsf('given', walltime=1.0_8 + rank, callcount=2000000 + rank)
  call t_startstop_valsf('given', walltime=0.5_8, callcount=-1)
  call t_startstop_valsf('given', walltime=-9.0_8)
  error = gptlget_wallclock('given', -1, wall)
  call check(wall == 1.5 + rank .and. calls('given') == 2000001 + rank, 'given values')
  if (rank == 2) call t_startstop_valsf('last rank only', 0.125_8)
  error = gptlget_memusage(sizes(1), sizes(2), sizes(3), sizes(4), sizes(5))
  call check(sizes(5) > 0 .and. sizes(6) == -7, 'memory')

  call laggard_set_factor('grid ', padded)
  call t_prf()
  call t_prf(filename='chosen', mpicom=MPI_COMM_WORLD, global_stats=.false., output_thispe=rank == 1)
  call t_prf(num_outpe=-1, stride_outpe=1, single_file=.true.)
  call t_prf('no/such/directory', single_file=.true.)
  error = gptlpr_summary_file(MPI_COMM_WORLD, 'direct  ')
  call t_finalizef()
  call check(.not. t_profile_onf(), 'off after t_finalizef')
  call MPI_Finalize(error)

contains

  integer function calls(timer)
    character(len=*), intent(in) :: timer
    integer :: running
    integer(8) :: counts(1)
    real(8) :: seconds(3)
    if (gptlquery(timer, 0, calls, running, seconds(1), seconds(2), seconds(3), counts, 0) /= 0) calls = -1
  end function

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(len=*), intent(in) :: what
    if (.not. holds) error stop what
  end subroutine
end program
