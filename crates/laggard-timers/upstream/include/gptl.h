/* The interface of upstream GPTL 8, as laggard-timers provides it. gptlmpi.h has the calls that need MPI.
 *
 * Functions return 0, or -1 after a message on standard error. A negative thread number means the calling thread.
 */
#ifndef GPTL_H
#define GPTL_H

#include "laggard_gptl.h"
#include "laggard_timers.h"

typedef enum {
    GPTLcpu = 2, GPTLoverhead = 4, GPTLdepthlimit = 5, GPTLpercent = 9, GPTLdopr_preamble = 12,
    GPTLdopr_threadsort = 13, GPTLdopr_multparent = 14, GPTLprint_method = 16,

    /* Ratios of PAPI events. */
    GPTL_IPC = 17, GPTL_LSTPI = 21, GPTL_DCMRT, GPTL_LSTPDCM, GPTL_L2MRT, GPTL_LSTPL2M, GPTL_L3MRT,

    /* Accepted, with no effect. */
    GPTLsync_mpi = 0, GPTLwall = 1, GPTLabort_on_error = 3, GPTLverbose = 6, GPTLnarrowprint = 7, GPTLpersec = 10,
    GPTLmultiplex = 11, GPTLdopr_collision = 15, GPTLdopr_memusage = 27, GPTLtablesize = 50, GPTLmaxthreads = 51,
    GPTLonlyprint_rank0 = 52, GPTLmem_growth = 53
} GPTLoption;

/* Accepted by GPTLsetutr, with no effect. */
typedef enum {
    GPTLgettimeofday = 1, GPTLnanotime, GPTLread_real_time, GPTLmpiwtime, GPTLclockgettime, GPTLplacebo = 7
} GPTLFuncoption;

typedef enum { GPTLfirst_parent = 1, GPTLlast_parent, GPTLmost_frequent, GPTLfull_tree } GPTLMethod;

#ifdef __cplusplus
extern "C" {
#endif

/* A handle starts as 0 and serves one name, on all threads. */
int GPTLinit_handle(const char *name, int *handle);
int GPTLstart_handle(const char *name, int *handle);
int GPTLstop_handle(const char *name, int *handle);
int GPTLstartstop_val(const char *name, double seconds);
int GPTLreset_timer(const char *name);

int GPTLget_count(const char *name, int thread, int *calls);
/* Fails while the timer runs. */
int GPTLget_wallclock_latest(const char *name, int thread, double *seconds);
/* The slowest thread's time, and how far that is above the mean. */
int GPTLget_threadwork(const char *name, double *most, double *imbalance);

/* In MiB. */
int GPTLget_memusage(float *resident);
int GPTLget_procsiz(float *size, float *resident);
int GPTLprint_rusage(const char *label);

/* How many calls have failed, and how many timers have outlasted the one around them. */
int GPTLnum_errors(void);
int GPTLnum_warn(void);

#ifdef __cplusplus
}
#endif

#endif
