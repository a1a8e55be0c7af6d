! Sets options from the group gptlnl of a file. One that the group does not name stays as it is.
subroutine gptlprocess_namelist(filename, unitno, outret)
  use, intrinsic :: iso_c_binding, only: c_null_char
  use, intrinsic :: iso_fortran_env, only: error_unit
  use laggard_bindings, only: core_count
  implicit none
  include 'gptl.inc'
  character(len=*), intent(in) :: filename
  integer, intent(in) :: unitno
  integer, intent(out) :: outret

  character(len=*), parameter :: methods(4) = &
    [character(len=13) :: 'first_parent', 'last_parent', 'most_frequent', 'full_tree']
  logical :: cpu, percent, overhead, dopr_preamble, dopr_threadsort, dopr_multparent
  integer :: depthlimit
  character(len=64) :: print_method, eventlist(99)
  ! These have no effect.
  logical :: sync_mpi, wall, abort_on_error, verbose, persec, multiplex, dopr_collision, dopr_memusage, onlyprint_rank0
  integer :: maxthreads, tablesize
  character(len=64) :: utr
  namelist /gptlnl/ cpu, percent, overhead, dopr_preamble, dopr_threadsort, dopr_multparent, depthlimit, print_method, &
    eventlist, sync_mpi, wall, abort_on_error, verbose, persec, multiplex, dopr_collision, dopr_memusage, &
    onlyprint_rank0, maxthreads, tablesize, utr
  character(len=256) :: cause
  integer :: status, i

  cpu = .false.
  percent = .false.
  overhead = .true.
  dopr_preamble = .true.
  dopr_threadsort = .true.
  dopr_multparent = .true.
  depthlimit = -1
  print_method = ''
  eventlist = ''
  open (unitno, file=filename, status='old', action='read', iostat=status, iomsg=cause)
  if (status == 0) then
    read (unitno, nml=gptlnl, iostat=status, iomsg=cause)
    close (unitno)
  end if
  if (status == 0 .and. print_method /= '' .and. all(methods /= print_method)) then
    status = 1
    cause = trim(print_method)//' is not a print method'
  end if
  outret = merge(0, -1, status == 0)
  if (status /= 0) then
    write (error_unit, '(*(a))') 'laggard-timers: ', trim(filename), ': gptlnl cannot be read: ', trim(cause)
    return
  end if

  if (cpu) call set(GPTLcpu, 1)
  if (percent) call set(GPTLpercent, 1)
  if (.not. overhead) call set(GPTLoverhead, 0)
  if (.not. dopr_preamble) call set(GPTLdopr_preamble, 0)
  if (.not. dopr_threadsort) call set(GPTLdopr_threadsort, 0)
  if (.not. dopr_multparent) call set(GPTLdopr_multparent, 0)
  if (depthlimit >= 0) call set(GPTLdepthlimit, depthlimit)
  do i = 1, size(methods)
    if (print_method == methods(i)) call set(GPTLprint_method, i)
  end do
  do i = 1, size(eventlist)
    if (eventlist(i) /= '') call core_count(trim(eventlist(i))//c_null_char, c_null_char)
  end do

contains

  subroutine set(option, setting)
    integer, intent(in) :: option, setting
    if (gptlsetoption(option, setting) /= 0) outret = -1
  end subroutine
end subroutine
