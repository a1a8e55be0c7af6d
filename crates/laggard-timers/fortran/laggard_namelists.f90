! Reads the groups prof_inparm and papi_inparm.
module laggard_namelists
  use, intrinsic :: iso_fortran_env, only: error_unit
  use laggard_bindings, only: layer_broadcast, layer_place
  implicit none
  private
  public :: read_namelists, print_settings, papi_events

  logical, public, protected :: profile_disable = .false., profile_barrier = .false., profile_single_file = .false.
  logical, public, protected :: profile_global_stats, profile_papi_enable, profile_ovhd_measurement, profile_add_detail
  integer, public, protected :: profile_depth_limit, profile_detail_limit, profile_outpe_num, profile_outpe_stride
  integer :: profile_timer
  character(len=128) :: papi_ctr1_str, papi_ctr2_str, papi_ctr3_str, papi_ctr4_str
  character(len=1024), public, protected :: papi_timers

  namelist /prof_inparm/ profile_disable, profile_barrier, profile_single_file, profile_global_stats, &
    profile_depth_limit, profile_detail_limit, profile_outpe_num, profile_outpe_stride, profile_timer, &
    profile_papi_enable, profile_ovhd_measurement, profile_add_detail
  namelist /papi_inparm/ papi_ctr1_str, papi_ctr2_str, papi_ctr3_str, papi_ctr4_str, papi_timers

  character, parameter :: newline = achar(10)

contains

  ! With `comm`, rank 0 reads the file for all. `reader` says whether this process did.
  subroutine read_namelists(file, reader, comm)
    character(len=*), intent(in) :: file
    logical, intent(out) :: reader
    integer, intent(in), optional :: comm
    character(len=:), allocatable :: text
    character(len=12) :: digits
    integer :: rank, ranks, length

    call layer_place(comm, rank, ranks)
    reader = rank == 0 .or. .not. present(comm)
    text = ''
    if (reader) text = contents(file)
    if (present(comm)) then
      write (digits, '(i12)') len(text)
      call layer_broadcast(comm, digits, len(digits))
      read (digits, '(i12)') length
      if (.not. reader) text = repeat(' ', length)
      call layer_broadcast(comm, text, length)
    end if
    call read_group('prof_inparm')
    if (profile_papi_enable) call read_group('papi_inparm')

  contains

    subroutine read_group(name)
      character(len=*), intent(in) :: name
      character(len=:), allocatable :: line
      character(len=256) :: cause
      integer :: status

      call set_defaults(name)
      line = group_line(text, name)
      if (len(line) == 0) return
      if (name == 'prof_inparm') read (line, nml=prof_inparm, iostat=status, iomsg=cause)
      if (name == 'papi_inparm') read (line, nml=papi_inparm, iostat=status, iomsg=cause)
      if (status == 0) return
      call set_defaults(name)
      if (rank == 0) write (error_unit, '(*(a))') 'laggard-timers: ', trim(file), ': ', name, &
        ' is malformed, so its defaults are used: ', trim(cause)
    end subroutine
  end subroutine

  subroutine set_defaults(group)
    character(len=*), intent(in) :: group
    papi_ctr1_str = ''
    papi_ctr2_str = ''
    papi_ctr3_str = ''
    papi_ctr4_str = ''
    papi_timers = ''
    if (group /= 'prof_inparm') return
    profile_disable = .false.
    profile_barrier = .false.
    profile_single_file = .false.
    profile_global_stats = .true.
    profile_depth_limit = 99999
    profile_detail_limit = 1
    profile_outpe_num = 0
    profile_outpe_stride = 1
    profile_timer = 4
    profile_papi_enable = .false.
    profile_ovhd_measurement = .false.
    profile_add_detail = .false.
  end subroutine

  ! Empty if the file cannot be read.
  function contents(file) result(text)
    character(len=*), intent(in) :: file
    character(len=:), allocatable :: text
    integer :: unit, status, length

    text = ''
    open (newunit=unit, file=trim(file), status='old', action='read', access='stream', iostat=status)
    if (status /= 0) return
    inquire (unit, size=length)
    text = repeat(' ', max(length, 0))
    read (unit, iostat=status) text
    if (status /= 0) text = ''
    close (unit)
  end function

  ! The group as one line without comments, or nothing. Compilers differ in how they skip other groups and in what they
  ! make of a file's last line, so they get neither.
  function group_line(text, name) result(line)
    character(len=*), intent(in) :: text, name
    character(len=:), allocatable :: line
    character :: c, quote
    logical :: comment, in_group
    integer :: i, first, last

    line = text//'  '
    quote = ' '
    comment = .false.
    in_group = .false.
    first = 0
    last = len(text)
    do i = 1, len(text)
      c = text(i:i)
      comment = (comment .and. c /= newline) .or. (c == '!' .and. quote == ' ')
      if (comment .or. iachar(c) < 32) then
        line(i:i) = ' '
        if (c == newline .and. first == 0) quote = ' '
      else if (quote /= ' ') then
        if (c == quote) quote = ' '
      else if (in_group .and. (c == '"' .or. c == "'")) then
        quote = c
      else if (first > 0 .and. scan(c, '/&$') > 0) then
        last = i - 1
        exit
      else if (scan(c, '/&$') > 0) then
        in_group = c /= '/'
        if (in_group .and. begins_with_word(line(i + 1:), name)) first = i
      end if
    end do
    if (first == 0) then
      line = ''
    else
      line = '&'//line(first + 1:last)//' / '
    end if
  end function

  logical function begins_with_word(text, word)
    character(len=*), intent(in) :: text, word
    integer :: i, code

    begins_with_word = .false.
    if (len(text) <= len(word)) return
    do i = 1, len(word)
      code = iachar(text(i:i))
      if (code >= iachar('A') .and. code <= iachar('Z')) code = code + 32
      if (code /= iachar(word(i:i))) return
    end do
    begins_with_word = iachar(text(i:i)) <= 32 .or. scan(text(i:i), '/,!') > 0
  end function

  ! A list with commas.
  function papi_events() result(list)
    character(len=:), allocatable :: list
    character(len=len(papi_ctr1_str)) :: events(4)
    integer :: i

    events = [papi_ctr1_str, papi_ctr2_str, papi_ctr3_str, papi_ctr4_str]
    list = ''
    do i = 1, size(events)
      if (events(i) /= '' .and. events(i) /= 'PAPI_NO_CTR') list = list//trim(events(i))//','
    end do
    if (list == '') list = 'PAPI_FP_OPS'
  end function

  subroutine print_settings(unit)
    integer, intent(in) :: unit
    integer :: status
    write (unit, '(a)', iostat=status) '(t_initf) laggard-timers uses these settings:'
    write (unit, nml=prof_inparm, iostat=status)
  end subroutine
end module
