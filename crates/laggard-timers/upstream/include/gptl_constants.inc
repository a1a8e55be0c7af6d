! The constants of upstream GPTL 8, for gptl.inc and the module gptl.

      integer, parameter :: GPTLcpu=2, GPTLoverhead=4, GPTLdepthlimit=5
      integer, parameter :: GPTLpercent=9, GPTLdopr_preamble=12
      integer, parameter :: GPTLdopr_threadsort=13, GPTLprint_method=16
      integer, parameter :: GPTLdopr_multparent=14

! Accepted, with no effect.
      integer, parameter :: GPTLsync_mpi=0, GPTLwall=1, GPTLverbose=6
      integer, parameter :: GPTLabort_on_error=3, GPTLnarrowprint=7
      integer, parameter :: GPTLpersec=10, GPTLmultiplex=11
      integer, parameter :: GPTLdopr_collision=15, GPTLdopr_memusage=27
      integer, parameter :: GPTLtablesize=50, GPTLmaxthreads=51
      integer, parameter :: GPTLonlyprint_rank0=52, GPTLmem_growth=53
      integer, parameter :: GPTLgettimeofday=1, GPTLnanotime=2
      integer, parameter :: GPTLread_real_time=3, GPTLmpiwtime=4
      integer, parameter :: GPTLclockgettime=5, GPTLplacebo=7

      integer, parameter :: GPTL_IPC=17, GPTL_LSTPI=21, GPTL_DCMRT=22
      integer, parameter :: GPTL_LSTPDCM=23, GPTL_L2MRT=24
      integer, parameter :: GPTL_LSTPL2M=25, GPTL_L3MRT=26

      integer, parameter :: GPTLfirst_parent=1, GPTLlast_parent=2
      integer, parameter :: GPTLmost_frequent=3, GPTLfull_tree=4
