/* The interface of the GPTL that CESM and E3SM carry, as laggard-timers provides it.
 *
 * Functions return 0, or -1 after a message on standard error. A negative thread number means the calling thread.
 */
#ifndef GPTL_H
#define GPTL_H

#if defined(SPMD) && !defined(HAVE_MPI)
#define HAVE_MPI
#endif
#ifdef HAVE_MPI
#include <mpi.h>
#endif

#include "laggard_timers.h"

typedef enum {
    GPTLcpu = 2,
    GPTLoverhead = 4,
    GPTLdepthlimit = 5,
    GPTLpercent = 9,
    GPTLdopr_preamble = 12,
    GPTLdopr_threadsort = 13,
    GPTLdopr_multparent = 14,
    GPTLprint_method = 16,
    GPTLprofile_ovhd = 27,
    GPTLprint_mode = 50,

    /* Ratios of PAPI events. */
    GPTL_IPC = 17, GPTL_CI, GPTL_FPC, GPTL_FPI, GPTL_LSTPI, GPTL_DCMRT, GPTL_LSTPDCM, GPTL_L2MRT, GPTL_LSTPL2M,
    GPTL_L3MRT,

    /* Accepted, with no effect. */
    GPTLsync_mpi = 0, GPTLwall = 1, GPTLabort_on_error = 3, GPTLverbose = 6, GPTLnarrowprint = 7, GPTLpersec = 10,
    GPTLmultiplex = 11, GPTLdopr_collision = 15, GPTLdopr_quotes = 28, GPTLtablesize = 51, GPTLmaxthreads = 52
} Option;

/* Accepted by GPTLsetutr, with no effect. */
typedef enum {
    GPTLgettimeofday = 1, GPTLnanotime, GPTLread_real_time, GPTLmpiwtime, GPTLclockgettime, GPTLpapitime
} Funcoption;

typedef enum { GPTLfirst_parent = 1, GPTLlast_parent, GPTLmost_frequent, GPTLfull_tree } Method;
typedef enum { GPTLprint_write = 1, GPTLprint_append } PRMode;

#ifdef __cplusplus
extern "C" {
#endif

/* Options come before GPTLinitialize. The thread that calls it is thread 0. */
int GPTLsetoption(int option, int value);
int GPTLsetutr(int clock);
int GPTLinitialize(void);
int GPTLis_initialized(void);
int GPTLreset(void);
int GPTLfinalize(void);

/* A handle starts as NULL and serves one name. It holds on all threads and under any prefix. */
int GPTLstart(const char *name);
int GPTLstop(const char *name);
int GPTLstartf(const char *name, int length);
int GPTLstopf(const char *name, int length);
int GPTLstart_handle(const char *name, void **handle);
int GPTLstop_handle(const char *name, void **handle);
int GPTLstartf_handle(const char *name, int length, void **handle);
int GPTLstopf_handle(const char *name, int length, void **handle);
int GPTLstartstop_vals(const char *name, double seconds, int calls);
int GPTLstartstop_valsf(const char *name, int length, double seconds, int calls);

/* While timing is off for every thread, these need not make a call. The library has them as functions too. */
#ifdef __GNUC__
extern int laggard_quiet;
#define LAGGARD_INLINE(function, target, parameters, arguments)                              \
    int target parameters;                                                                   \
    extern __inline__ __attribute__((__gnu_inline__)) int function parameters {              \
        return __atomic_load_n(&laggard_quiet, __ATOMIC_RELAXED) ? 0 : target arguments;     \
    }
LAGGARD_INLINE(GPTLstart, laggard_start, (const char *name), (name))
LAGGARD_INLINE(GPTLstop, laggard_stop, (const char *name), (name))
LAGGARD_INLINE(GPTLstart_handle, laggard_start_handle, (const char *name, void **handle), (name, handle))
LAGGARD_INLINE(GPTLstop_handle, laggard_stop_handle, (const char *name, void **handle), (name, handle))
#undef LAGGARD_INLINE
#endif

/* For all threads if thread 0 calls outside a parallel region, and else for the caller. */
int GPTLprefix_set(const char *prefix);
int GPTLprefix_setf(const char *prefix, int length);
int GPTLprefix_unset(void);
int GPTLenable(void);
int GPTLdisable(void);

int GPTLprint_mode_query(void);
int GPTLprint_mode_set(int mode);
int GPTLpr(int id);
int GPTLpr_file(const char *file);

#if defined(HAVE_MPI) || defined(MPI_VERSION)
/* In liblaggard_timers_mpi. */
int GPTLpr_summary(MPI_Comm comm);
int GPTLpr_summary_file(MPI_Comm comm, const char *file);
int GPTLbarrier(MPI_Comm comm, const char *name);
#else
#define GPTLpr_summary(comm) GPTLpr_summary_file(comm, "timing.summary")
#define GPTLpr_summary_file(comm, file) ((void)(comm), laggard_write_statistics(0, file))
#define GPTLbarrier(comm, name) ((void)(comm), GPTLstartstop_vals(name, 0.0, 1))
#endif

/* `counts` gets one value for each event that is counted, or `most` if that is fewer. */
int GPTLquery(const char *name, int thread, int *calls, int *running, double *wall, double *user, double *system,
              long long *counts, int most);
int GPTLquerycounters(const char *name, int thread, long long *counts);
int GPTLget_wallclock(const char *name, int thread, double *seconds);
int GPTLget_eventvalue(const char *name, const char *event, int thread, double *value);
int GPTLget_nregions(int thread, int *count);
int GPTLget_regionname(int thread, int region, char *name, int room);
int GPTLstamp(double *wall, double *user, double *system);

/* `name` needs room for 128 bytes. */
int GPTL_PAPIlibraryinit(void);
int GPTLevent_name_to_code(const char *name, int *code);
int GPTLevent_code_to_name(int code, char *name);

/* In KiB. E3SM passes long long and CESM passes int; C11 and C++ callers may pass either. */
int GPTLget_memusage(long long *size, long long *resident, long long *shared, long long *text, long long *data);
int laggard_memusage_int(int *size, int *resident, int *shared, int *text, int *data);
int GPTLprint_memusage(const char *label);

#ifdef __cplusplus
}
inline int GPTLget_memusage(int *size, int *resident, int *shared, int *text, int *data) {
    return laggard_memusage_int(size, resident, shared, text, data);
}
#elif defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L
#define GPTLget_memusage(size, ...) \
    _Generic((size), int *: laggard_memusage_int, default: GPTLget_memusage)(size, __VA_ARGS__)
#endif

#endif
