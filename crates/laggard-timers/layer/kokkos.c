/* A Kokkos Tools library: regions, sections, kernels and copies become timers.
 *
 * Kokkos waits for the device around each kernel while a tool is loaded, so a kernel's timer holds all of its work. */
#include <stdio.h>

#include "gptl.h"

enum { MOST_NESTED = 1024 };

typedef struct {
    char name[64];
} space;

/* Kokkos names a region or a copy only at its beginning. These are the numbers of the names. */
static __thread uint32_t nested[MOST_NESTED];
static __thread unsigned depth;
/* Whether this tool began timing, and so is to write the report. */
static int is_in_charge;

static uint32_t begin(const char *name) {
    uint32_t number = laggard_name_number(name);
    GPTLstart(name);
    return number;
}

static void end(uint32_t number) {
    int length = 0;
    const char *name = laggard_numbered_name(number, &length);
    GPTLstopf(name, length);
}

static void push(const char *name) {
    if (depth < MOST_NESTED) nested[depth] = begin(name);
    depth++;
}

static void pop(void) {
    if (depth > 0 && --depth < MOST_NESTED) end(nested[depth]);
}

void kokkosp_init_library(int place, uint64_t version, uint32_t device_count, void *devices) {
    (void)place, (void)version, (void)device_count, (void)devices;
    is_in_charge = !GPTLis_initialized() && GPTLinitialize() == 0;
}

/* Each rank writes its own file, since MPI may have ended by now. Timing goes on, for a program that shares it. */
void kokkosp_finalize_library(void) {
    if (is_in_charge && GPTLis_initialized()) laggard_write_tree("kokkos_timing", -1, 0);
}

void kokkosp_push_profile_region(const char *name) { push(name); }
void kokkosp_pop_profile_region(void) { pop(); }

#define KERNEL(kind)                                                                      \
    void kokkosp_begin_parallel_##kind(const char *name, uint32_t device, uint64_t *id) { \
        (void)device;                                                                     \
        *id = begin(name);                                                                \
    }                                                                                     \
    void kokkosp_end_parallel_##kind(uint64_t id) { end((uint32_t)id); }
KERNEL(for)
KERNEL(reduce)
KERNEL(scan)

void kokkosp_begin_deep_copy(space to, const char *to_label, const void *target, space from, const char *from_label,
                             const void *source, uint64_t bytes) {
    char name[160];
    (void)to_label, (void)target, (void)from_label, (void)source, (void)bytes;
    snprintf(name, sizeof name, "Kokkos::deep_copy (%.64s to %.64s)", from.name, to.name);
    push(name);
}

void kokkosp_end_deep_copy(void) { pop(); }

void kokkosp_create_profile_section(const char *name, uint32_t *id) { *id = laggard_name_number(name); }

void kokkosp_start_profile_section(uint32_t id) {
    int length = 0;
    const char *name = laggard_numbered_name(id, &length);
    GPTLstartf(name, length);
}

void kokkosp_stop_profile_section(uint32_t id) { end(id); }
