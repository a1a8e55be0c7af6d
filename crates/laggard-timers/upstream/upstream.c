/* Upstream GPTL 8's functions for C and Fortran, where they differ from the core's. The installation renames the core's
 * own to laggard_core_NAME. */
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "include/gptl.h"

int laggard_core_GPTLsetoption(int option, int value);
int laggard_core_GPTLget_memusage(long long *size, long long *resident, long long *shared, long long *text,
                                  long long *data);
int GPTLstartf(const char *name, int length);
int GPTLstopf(const char *name, int length);
int GPTLstartstop_valsf(const char *name, int length, double seconds, int calls);
int gptlquery_(const char *name, const int *thread, int *calls, int *running, double *wall, double *user,
               double *system, long long *counts, const int *most, int length);

/* An option that the core accepts, with no effect. */
enum { IGNORED = GPTLverbose };

int GPTLsetoption(int option, int value) {
    char why[64];
    if (option == GPTLdopr_memusage || (option >= GPTLtablesize && option <= GPTLmem_growth)) option = IGNORED;
    /* The core has options of these numbers, and upstream has none. */
    if ((option > GPTL_IPC && option < GPTL_LSTPI) || (option > GPTL_L3MRT && option <= LAGGARD_MARKS)) {
        snprintf(why, sizeof why, "%d is not an option or an event", option);
        return laggard_fail(why);
    }
    return laggard_core_GPTLsetoption(option, value);
}

int GPTLsetutr(int clock) {
    int is_known = (clock >= GPTLgettimeofday && clock <= GPTLclockgettime) || clock == GPTLplacebo;
    return is_known ? GPTLsetoption(IGNORED, 0) : laggard_fail("GPTLsetutr was given a number that is not a clock's");
}

int GPTLpr(int id) { return laggard_write_tree("timing", id, 6); }

/* As upstream, a timer goes by its name, and a handle is a short check on that. It is never 0. */
static int handle_of(const char *name, int length) {
    const unsigned char *bytes = (const unsigned char *)name;
    return length < 1 ? 1 : (length % 127 + 1) << 24 | bytes[0] << 16 | bytes[length / 2] << 8 | bytes[length - 1];
}

static int by_handle(int (*act)(const char *, int), const char *name, int length, int *handle) {
    int own = handle_of(name, length), given = __atomic_load_n(handle, __ATOMIC_RELAXED);
    if (given == 0) __atomic_store_n(handle, own, __ATOMIC_RELAXED);
    return given == 0 || given == own ? act(name, length) : laggard_fail("a handle was used with another timer's name");
}

static int terminated(const char *name) { return name ? (int)strlen(name) : 0; }

static int padded(const char *name, int length) {
    while (length > 0 && name[length - 1] == ' ') length--;
    return length;
}

int GPTLinit_handle(const char *name, int *handle) {
    *handle = handle_of(name, terminated(name));
    return 0;
}

int GPTLstart_handle(const char *name, int *handle) { return by_handle(GPTLstartf, name, terminated(name), handle); }
int GPTLstop_handle(const char *name, int *handle) { return by_handle(GPTLstopf, name, terminated(name), handle); }

int GPTLstartstop_val(const char *name, double seconds) {
    return GPTLstartstop_valsf(name, terminated(name), seconds, 1);
}

int GPTLget_count(const char *name, int thread, int *calls) {
    return GPTLquery(name, thread, calls, NULL, NULL, NULL, NULL, NULL, 0);
}

int GPTLget_procsiz(float *size, float *resident) {
    long long size_kibibytes, resident_kibibytes;
    if (laggard_core_GPTLget_memusage(&size_kibibytes, &resident_kibibytes, NULL, NULL, NULL) != 0) return -1;
    *size = (float)size_kibibytes / 1024;
    *resident = (float)resident_kibibytes / 1024;
    return 0;
}

int GPTLget_memusage(float *resident) {
    float size;
    return GPTLget_procsiz(&size, resident);
}

static int print_rusage(const char *label, int length) {
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) != 0) return laggard_fail("getrusage has failed");
    printf("%.*s peak rss=%.1f MB minor faults=%ld major faults=%ld\n", length, label, (double)usage.ru_maxrss / 1024,
           usage.ru_minflt, usage.ru_majflt);
    return 0;
}

int GPTLprint_rusage(const char *label) { return print_rusage(label ? label : "", terminated(label)); }

/* For Fortran. */

int gptlsetoption_(const int *option, const int *value) { return GPTLsetoption(*option, *value); }
int gptlsetutr_(const int *clock) { return GPTLsetutr(*clock); }
int gptlpr_(const int *id) { return GPTLpr(*id); }
int gptlget_procsiz_(float *size, float *resident) { return GPTLget_procsiz(size, resident); }
int gptlget_memusage_(float *resident) { return GPTLget_memusage(resident); }
int gptlprint_rusage_(const char *label, int length) { return print_rusage(label, padded(label, length)); }
int gptlnum_errors_(void) { return GPTLnum_errors(); }
int gptlnum_warn_(void) { return GPTLnum_warn(); }

int gptlinit_handle_(const char *name, int *handle, int length) {
    *handle = handle_of(name, padded(name, length));
    return 0;
}

int gptlstart_handle_(const char *name, int *handle, int length) {
    return by_handle(GPTLstartf, name, padded(name, length), handle);
}

int gptlstop_handle_(const char *name, int *handle, int length) {
    return by_handle(GPTLstopf, name, padded(name, length), handle);
}

int gptlstartstop_val_(const char *name, const double *seconds, int length) {
    return GPTLstartstop_valsf(name, padded(name, length), *seconds, 1);
}

int gptlget_count_(const char *name, const int *thread, int *calls, int length) {
    const int no_counts = 0;
    return gptlquery_(name, thread, calls, NULL, NULL, NULL, NULL, NULL, &no_counts, length);
}
