! The perf_mod interface of CESM and E3SM. Callers use keywords, so the names of the arguments are part of it.
module perf_mod
  use, intrinsic :: iso_c_binding, only: c_int, c_loc, c_null_char
  use, intrinsic :: iso_fortran_env, only: real64
  use laggard_bindings
  use laggard_namelists
  use laggard_timers, only: laggard_mark, laggard_set_factor
  implicit none
  private
  public :: t_initf, t_finalizef, t_prf, t_setLogUnit, t_getLogUnit, t_profile_onf, t_barrier_onf, t_single_filef
  public :: t_startf, t_stopf, t_startstop_valsf, t_barrierf, t_stampf
  public :: t_set_prefixf, t_unset_prefixf, t_adj_detailf, t_enablef, t_disablef, laggard_mark, laggard_set_factor

  logical :: initialized = .false.
  integer :: log_unit = 6
  ! The core sets this while timing is off for every thread.
  integer(c_int), target, volatile :: quiet = 0

contains

  ! There is no limit on threads, so MaxThreads is not needed.
  subroutine t_initf(NLFilename, LogPrint, LogUnit, mpicom, MasterTask, MaxThreads)
    character(len=*), intent(in) :: NLFilename
    logical, intent(in), optional :: LogPrint, MasterTask
    integer, intent(in), optional :: LogUnit, mpicom, MaxThreads
    logical :: reader

    if (initialized) return
    call core_mirror_quiet(c_loc(quiet))
    if (present(LogUnit)) log_unit = LogUnit
    if (present(MasterTask)) then
      call read_namelists(NLFilename, reader, mpicom)
    else
      call read_namelists(NLFilename, reader)
    end if
    if (reader .and. flag(LogPrint, .true.) == 1) call print_settings(log_unit)
    ! C code may have begun timing already, and then its options stand.
    if (core_is_initialized() == 0) then
      call core_set_option(option_marks, merge(0, 1, profile_disable))
      if (profile_disable) return
      call core_set_option(option_depth_limit, profile_depth_limit)
      call core_set_option(option_detail_limit, profile_detail_limit)
      call core_set_option(option_add_detail, merge(1, 0, profile_add_detail))
      call core_set_option(option_overhead, merge(1, 0, profile_ovhd_measurement))
      if (profile_papi_enable) call core_count(papi_events()//c_null_char, trim(papi_timers)//c_null_char)
      call core_initialize()
    end if
    initialized = .not. profile_disable
  end subroutine

  subroutine t_finalizef()
    if (initialized .and. core_is_initialized() /= 0) call core_finalize()
    initialized = .false.
  end subroutine

  subroutine t_prf(filename, mpicom, num_outpe, stride_outpe, single_file, global_stats, output_thispe)
    character(len=*), intent(in), optional :: filename
    integer, intent(in), optional :: mpicom, num_outpe, stride_outpe
    logical, intent(in), optional :: single_file, global_stats, output_thispe
    ! Not allocated, so that a signal handler may call this.
    character(len=4096) :: base
    integer :: rank, ranks, writers, stride, one_file, last
    logical :: chosen

    if (.not. initialized) return
    call t_startf('t_prf')
    call layer_place(mpicom, rank, ranks)
    writers = profile_outpe_num
    if (present(num_outpe)) writers = num_outpe
    stride = max(profile_outpe_stride, 1)
    if (present(stride_outpe)) stride = max(stride_outpe, 1)
    chosen = mod(rank, stride) == 0 .and. (writers < 0 .or. rank/stride < writers)
    one_file = flag(single_file, profile_single_file)
    base = 'timing'
    if (one_file == 1) base = 'timing_all'
    if (present(filename)) base = filename
    last = min(len_trim(base) + 1, len(base))
    base(last:last) = c_null_char
    call layer_write_all(mpicom, base, flag(global_stats, profile_global_stats), &
                         flag(output_thispe, chosen), one_file)
    call t_stopf('t_prf')
  end subroutine

  ! An optional argument, or its default, as a truth value for C.
  integer function flag(given, default)
    logical, intent(in), optional :: given
    logical, intent(in) :: default
    flag = merge(1, 0, default)
    if (present(given)) flag = merge(1, 0, given)
  end function

  ! Callers leave `handle` unset, so it is never read.
  subroutine t_startf(event, handle)
    character(len=*), intent(in) :: event
    integer, optional :: handle
    if (quiet == 0) call core_start(event, len(event))
  end subroutine

  subroutine t_stopf(event, handle)
    character(len=*), intent(in) :: event
    integer, optional :: handle
    if (quiet == 0) call core_stop(event, len(event))
  end subroutine

  subroutine t_startstop_valsf(event, walltime, callcount, handle)
    character(len=*), intent(in) :: event
    real(real64), intent(in), optional :: walltime
    integer, intent(in), optional :: callcount
    integer, optional :: handle
    real(real64) :: seconds
    integer :: calls

    seconds = 0
    if (present(walltime)) seconds = merge(walltime, seconds, walltime > 0)
    calls = 1
    if (present(callcount)) calls = callcount
    call core_add(event, len_trim(event), seconds, calls)
  end subroutine

  subroutine t_barrierf(event, mpicom)
    character(len=*), intent(in), optional :: event
    integer, intent(in), optional :: mpicom

    if (.not. profile_barrier) return
    ! Each thread would enter a barrier of its own.
    if (core_in_parallel() /= 0 .or. core_is_on() == 0) return
    if (present(event)) call t_startf(event)
    call layer_barrier(mpicom)
    if (present(event)) call t_stopf(event)
  end subroutine

  subroutine t_stampf(wall, usr, sys)
    real(real64), intent(out) :: wall, usr, sys
    wall = 0
    usr = 0
    sys = 0
    if (t_profile_onf()) call core_stamp(wall, usr, sys)
  end subroutine

  subroutine t_set_prefixf(prefix_string)
    character(len=*), intent(in) :: prefix_string
    call core_set_prefix(prefix_string, len_trim(prefix_string))
  end subroutine

  subroutine t_unset_prefixf()
    call core_unset_prefix()
  end subroutine

  subroutine t_adj_detailf(detail_adjustment)
    integer, intent(in) :: detail_adjustment
    call core_adjust_detail(detail_adjustment)
  end subroutine

  subroutine t_enablef()
    call core_resume()
  end subroutine

  subroutine t_disablef()
    call core_pause()
  end subroutine

  logical function t_profile_onf()
    t_profile_onf = core_is_on() /= 0
  end function

  logical function t_barrier_onf()
    t_barrier_onf = profile_barrier
  end function

  logical function t_single_filef()
    t_single_filef = profile_single_file
  end function

  subroutine t_setLogUnit(LogUnit)
    integer, intent(in) :: LogUnit
    log_unit = LogUnit
  end subroutine

  subroutine t_getLogUnit(LogUnit)
    integer, intent(out) :: LogUnit
    LogUnit = log_unit
  end subroutine
end module
