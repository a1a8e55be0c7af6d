/* What laggard-timers adds to gptl.h, which includes this file. */
#ifndef LAGGARD_TIMERS_H
#define LAGGARD_TIMERS_H

#include <stdint.h>

/* For GPTLsetoption, except with upstream GPTL's interface. */
enum {
    LAGGARD_DETAIL_LIMIT = 100, /* timing is off above this detail level (1) */
    LAGGARD_ADD_DETAIL = 101,   /* append the detail level to names (0) */
    LAGGARD_MARKS = 102         /* record laggard_mark (1) */
};

#ifdef __cplusplus
extern "C" {
#endif

/* t_adj_detailf, t_disablef, t_enablef and t_profile_onf, for C. */
void laggard_adjust_detail(int levels);
void laggard_pause(void);
void laggard_resume(void);
int laggard_is_on(void);

/* Before GPTLinitialize: counts PAPI events in the timers that match a pattern, or in all if `timers` is NULL.
 * Both are lists with commas. */
int laggard_count(const char *events, const char *timers);

/* Records that `step` is reached now. The log is written by GPTLfinalize, at exit, or on request. */
void laggard_mark(const char *step, uint64_t value);
int laggard_write_marks(const char *directory);

/* Records a fact that tells this run from others, such as its commit, in every later report. */
int laggard_set_factor(const char *name, const char *value);

/* GPTLget_memusage for int, whichever model the library is installed for. */
int laggard_memusage_int(int *size, int *resident, int *shared, int *text, int *data);

/* Needed only if neither the MPI layer nor the launcher's environment gives the rank. */
int laggard_set_rank(int rank, int ranks);

/* The rest serves the library's own layers. */

/* Writes the trees of rank `id`, or of this rank if that is negative, to `base.ID`, with at least so many digits. */
int laggard_write_tree(const char *base, int id, int digits);

/* A name's number, which is never 0, and the name of a number. That is not terminated, and lasts for ever. */
uint32_t laggard_name_number(const char *name);
const char *laggard_numbered_name(uint32_t number, int *length);

/* Prints a message and returns -1. */
int laggard_fail(const char *why);

/* Blocking messages. `probe` gives the length of the next one, or -1; the others give 0 on success. */
typedef struct {
    int rank, size;
    void *context;
    int (*send)(void *context, int to, const void *message, long long length);
    long long (*probe)(void *context, int from);
    int (*receive)(void *context, int from, void *message, long long length);
} laggard_ranks;

/* Collective. NULL stands for a job of one process. */
int laggard_write_statistics(const laggard_ranks *ranks, const char *file);
int laggard_write_all(const laggard_ranks *ranks, const char *base, int statistics, int tree, int single_file);

#ifdef __cplusplus
}
#endif

#endif
