! The module of upstream GPTL 8. Callers may use keywords, so the names of the arguments are part of it.
module gptl
  implicit none
  private :: plain, named, handled, seconds_of, labelled
  include 'gptl_constants.inc'

  abstract interface
    integer function plain()
    end function
    integer function named(name)
      character(len=*), intent(in) :: name
    end function
    integer function handled(name, handle)
      character(len=*), intent(in) :: name
      integer, intent(inout) :: handle
    end function
    integer function seconds_of(name, t, value)
      character(len=*), intent(in) :: name
      integer, intent(in) :: t
      real(8), intent(out) :: value
    end function
    integer function labelled(str)
      character(len=*), intent(in) :: str
    end function
  end interface

  procedure(plain) :: gptlinitialize, gptlfinalize, gptlreset, gptlenable, gptldisable
  procedure(plain) :: gptlnum_errors, gptlnum_warn, gptl_papilibraryinit
  procedure(named) :: gptlstart, gptlstop, gptlreset_timer
  procedure(handled) :: gptlinit_handle, gptlstart_handle, gptlstop_handle
  procedure(seconds_of) :: gptlget_wallclock, gptlget_wallclock_latest
  procedure(labelled) :: gptlprint_memusage, gptlprint_rusage

  interface
    integer function gptlsetoption(option, val)
      integer, intent(in) :: option, val
    end function
    integer function gptlsetutr(option)
      integer, intent(in) :: option
    end function
    integer function gptlstartstop_val(name, value)
      character(len=*), intent(in) :: name
      real(8), intent(in) :: value
    end function
    integer function gptlpr(procid)
      integer, intent(in) :: procid
    end function
    integer function gptlpr_file(file)
      character(len=*), intent(in) :: file
    end function
    integer function gptlpr_summary(fcomm)
      integer, intent(in) :: fcomm
    end function
    integer function gptlpr_summary_file(fcomm, name)
      integer, intent(in) :: fcomm
      character(len=*), intent(in) :: name
    end function
    integer function gptlbarrier(fcomm, name)
      integer, intent(in) :: fcomm
      character(len=*), intent(in) :: name
    end function
    integer function gptlstamp(wall, usr, sys)
      real(8), intent(out) :: wall, usr, sys
    end function
    integer function gptlquery(name, t, count, onflg, wallclock, usr, sys, papicounters_out, maxcounters)
      character(len=*), intent(in) :: name
      integer, intent(in) :: t
      integer, intent(out) :: count, onflg
      real(8), intent(out) :: wallclock, usr, sys
      integer(8) :: papicounters_out
      integer, intent(in) :: maxcounters
    end function
    integer function gptlget_count(name, t, count)
      character(len=*), intent(in) :: name
      integer, intent(in) :: t
      integer, intent(out) :: count
    end function
    integer function gptlget_threadwork(name, maxwork, imbal)
      character(len=*), intent(in) :: name
      real(8), intent(out) :: maxwork, imbal
    end function
    integer function gptlget_eventvalue(timername, eventname, t, value)
      character(len=*), intent(in) :: timername, eventname
      integer, intent(in) :: t
      real(8), intent(out) :: value
    end function
    integer function gptlget_nregions(t, nregions)
      integer, intent(in) :: t
      integer, intent(out) :: nregions
    end function
    integer function gptlget_regionname(t, region, name)
      integer, intent(in) :: t, region
      character(len=*), intent(out) :: name
    end function
    integer function gptlget_memusage(rss)
      real(4), intent(out) :: rss
    end function
    integer function gptlget_procsiz(procsiz, rss)
      real(4), intent(out) :: procsiz, rss
    end function
    integer function gptlevent_name_to_code(str, code)
      character(len=*), intent(in) :: str
      integer, intent(out) :: code
    end function
    integer function gptlevent_code_to_name(code, str)
      integer, intent(in) :: code
      character(len=*), intent(out) :: str
    end function
    subroutine gptlprocess_namelist(filename, unitno, outret)
      character(len=*), intent(in) :: filename
      integer, intent(in) :: unitno
      integer, intent(out) :: outret
    end subroutine
  end interface

contains

  ! These four measure what a parallel loop loses to its threads' imbalance (NAME_imbal) and to starting them
  ! (NAME_thdovr). NAME_OUT is the time around the loop, NAME_INN that inside it, and NAME_FNL that inside the latest.
  integer function gptlstart_threadohd_outer(name) result(status)
    character(len=*), intent(in) :: name
    status = gptlreset_timer(name//'_FNL')
    if (status == 0) status = gptlstart(name//'_OUT')
  end function

  integer function gptlstart_threadohd_inner(name) result(status)
    character(len=*), intent(in) :: name
    status = gptlstart(name//'_INN')
    if (status == 0) status = gptlstart(name//'_FNL')
  end function

  integer function gptlstop_threadohd_inner(name) result(status)
    character(len=*), intent(in) :: name
    status = gptlstop(name//'_FNL')
    if (status == 0) status = gptlstop(name//'_INN')
  end function

  integer function gptlstop_threadohd_outer(name) result(status)
    character(len=*), intent(in) :: name
    real(8) :: around, slowest, imbalance
    status = gptlstop(name//'_OUT')
    if (status == 0) status = gptlget_wallclock_latest(name//'_OUT', -1, around)
    if (status == 0) status = gptlget_threadwork(name//'_FNL', slowest, imbalance)
    if (status == 0) status = gptlstartstop_val(name//'_imbal', imbalance)
    if (status == 0) status = gptlstartstop_val(name//'_thdovr', max(around - slowest, 0.0_8))
  end function
end module
