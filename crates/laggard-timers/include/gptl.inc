! The constants and functions of gptl.h, for fixed and free form.
! Communicators are integers. A handle is an 8-byte integer, at first 0.

      integer, parameter :: GPTLsync_mpi=0, GPTLwall=1, GPTLcpu=2
      integer, parameter :: GPTLabort_on_error=3, GPTLoverhead=4
      integer, parameter :: GPTLdepthlimit=5, GPTLverbose=6
      integer, parameter :: GPTLnarrowprint=7, GPTLpercent=9
      integer, parameter :: GPTLpersec=10, GPTLmultiplex=11
      integer, parameter :: GPTLdopr_preamble=12, GPTLdopr_threadsort=13
      integer, parameter :: GPTLdopr_multparent=14
      integer, parameter :: GPTLdopr_collision=15, GPTLprint_method=16
      integer, parameter :: GPTLprofile_ovhd=27, GPTLdopr_quotes=28
      integer, parameter :: GPTLprint_mode=50, GPTLtablesize=51
      integer, parameter :: GPTLmaxthreads=52

      integer, parameter :: GPTL_IPC=17, GPTL_CI=18, GPTL_FPC=19
      integer, parameter :: GPTL_FPI=20, GPTL_LSTPI=21, GPTL_DCMRT=22
      integer, parameter :: GPTL_LSTPDCM=23, GPTL_L2MRT=24
      integer, parameter :: GPTL_LSTPL2M=25, GPTL_L3MRT=26

      integer, parameter :: GPTLgettimeofday=1, GPTLnanotime=2
      integer, parameter :: GPTLread_real_time=3, GPTLmpiwtime=4
      integer, parameter :: GPTLclockgettime=5, GPTLpapitime=6

      integer, parameter :: GPTLfirst_parent=1, GPTLlast_parent=2
      integer, parameter :: GPTLmost_frequent=3, GPTLfull_tree=4

      integer, parameter :: GPTLprint_write=1, GPTLprint_append=2

      integer, external :: gptlsetoption, gptlsetutr, gptlinitialize
      integer, external :: gptlreset, gptlfinalize, gptlstart, gptlstop
      integer, external :: gptlstart_handle, gptlstop_handle
      integer, external :: gptlstartstop_vals, gptlprefix_set
      integer, external :: gptlprefix_unset, gptlenable, gptldisable
      integer, external :: gptlprint_mode_query, gptlprint_mode_set
      integer, external :: gptlpr, gptlpr_file, gptlpr_summary
      integer, external :: gptlpr_summary_file, gptlbarrier, gptlquery
      integer, external :: gptlquerycounters, gptlget_wallclock
      integer, external :: gptlget_eventvalue, gptlget_nregions
      integer, external :: gptlget_regionname, gptlstamp
      integer, external :: gptl_papilibraryinit, gptlevent_name_to_code
      integer, external :: gptlevent_code_to_name, gptlget_memusage
      integer, external :: gptlprint_memusage
