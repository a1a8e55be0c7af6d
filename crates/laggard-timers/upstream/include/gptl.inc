! The constants and functions of upstream GPTL 8, for fixed and free
! form. A handle is a default integer, at first 0.

      include 'gptl_constants.inc'

      integer, external :: gptlsetoption, gptlsetutr, gptlinitialize
      integer, external :: gptlreset, gptlreset_timer, gptlfinalize
      integer, external :: gptlstart, gptlstop, gptlstartstop_val
      integer, external :: gptlinit_handle, gptlstart_handle
      integer, external :: gptlstop_handle, gptlenable, gptldisable
      integer, external :: gptlpr, gptlpr_file, gptlquery, gptlstamp
      integer, external :: gptlget_count, gptlget_wallclock
      integer, external :: gptlget_wallclock_latest, gptlget_threadwork
      integer, external :: gptlget_nregions, gptlget_regionname
      integer, external :: gptlget_memusage, gptlget_procsiz
      integer, external :: gptlprint_memusage, gptlprint_rusage
      integer, external :: gptlnum_errors, gptlnum_warn
      integer, external :: gptl_papilibraryinit, gptlget_eventvalue
      integer, external :: gptlevent_name_to_code
      integer, external :: gptlevent_code_to_name
