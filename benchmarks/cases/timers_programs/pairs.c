/* Prints "CASE <tab> NANOSECONDS" for each batch of start/stop pairs. Cases take turns, so noise hits all alike.
 * The time is the thread's CPU time, so that more threads than cores can be measured. */
#include <gptl.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { NAMES = 500, WIDTH = 32, TURNS = 100, PAIRS = NAMES * TURNS };
static char names[NAMES][WIDTH];
static void *handles[NAMES];

void fortran_begin(void);
void fortran_literal(int pairs);
void fortran_in_turn(const char *padded, int length, int count, int turns);

static inline unsigned long long bare_clock(void) {
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    unsigned long long ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_nsec;
#endif
}

static void two_reads(void) {
    unsigned long long sum = 0;
    for (int i = 0; i < PAIRS; i++) {
        unsigned long long start = bare_clock();
        sum += bare_clock() - start;
    }
    __asm__ volatile("" : : "r"(sum));
}

static void one_name(void) {
    for (int i = 0; i < PAIRS; i++) {
        GPTLstart("physics_routine_0250");
        GPTLstop("physics_routine_0250");
    }
}

/* The least that any library can cost a caller that cannot inline it. */
__attribute__((noipa)) static void empty(const char *name) { (void)name; }

static void empty_calls(void) {
    for (int i = 0; i < PAIRS; i++) {
        empty("start");
        empty("stop");
    }
}

#define IN_TURN(start, stop)                 \
    for (int turn = 0; turn < TURNS; turn++) \
        for (int n = 0; n < NAMES; n++) start, stop

static void in_turn(void) { IN_TURN(GPTLstart(names[n]), GPTLstop(names[n])); }

static void by_handle(void) { IN_TURN(GPTLstart_handle(names[n], &handles[n]), GPTLstop_handle(names[n], &handles[n])); }

static void one_handle(void) { IN_TURN(GPTLstart_handle(names[7], &handles[7]), GPTLstop_handle(names[7], &handles[7])); }

static void one_buffer(void) {
    char buffer[WIDTH];
    IN_TURN(GPTLstart(memcpy(buffer, names[n], WIDTH)), GPTLstop(buffer));
}

static char padded[NAMES][WIDTH];
static void fortran_one_name(void) { fortran_literal(PAIRS); }
static void fortran_padded(void) { fortran_in_turn(padded[0], WIDTH, NAMES, TURNS); }

static double cpu_nanoseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

static void measure(const char *name, const char *variant, void (*batch)(void)) {
    batch(); /* A thread may have lost its caches to another. */
    double start = cpu_nanoseconds();
    batch();
    printf("%s%s\t%f\n", name, variant, (cpu_nanoseconds() - start) / PAIRS);
}

static void by_name(const char *variant) {
    measure("C, one name", variant, one_name);
    measure("C, 500 names in turn", variant, in_turn);
    measure("t_startf, one name", variant, fortran_one_name);
    measure("t_startf, 500 padded names in turn", variant, fortran_padded);
}

/* Each name must have had exactly its own calls, though one buffer held them all. */
static void check_buffer(void) {
    GPTLprefix_set("check:");
    one_buffer();
    for (int n = 0; n < NAMES; n++) {
        int calls = 0;
        if (GPTLquery(names[n], 0, &calls, NULL, NULL, NULL, NULL, NULL, 0) || calls != TURNS) exit(1);
    }
    GPTLprefix_unset();
}

int main(int argc, char **argv) {
    fortran_begin();
    for (int n = 0; n < NAMES; n++) {
        int length = snprintf(names[n], WIDTH, "physics_routine_%04d", n);
        memcpy(memset(padded[n], ' ', WIDTH), names[n], length);
    }
    GPTLstart("total");
    check_buffer();
    for (int round = argc > 1 ? atoi(argv[1]) : 21; round > 0; round--) {
        measure("two clock reads", "", two_reads);
        by_name("");
        GPTLprefix_set("a:");
        by_name(", prefix");
        GPTLprefix_unset();
        measure("C, 500 names in one buffer", "", one_buffer);
        measure("C, one handle", "", one_handle);
        measure("C, 500 handles in turn", "", by_handle);
        measure("two empty calls", "", empty_calls);
        laggard_pause();
        measure("C", ", disabled", one_name);
        measure("t_startf", ", disabled", fortran_one_name);
        laggard_resume();
        for (int threads = 2; threads <= 8; threads *= 4) {
#pragma omp parallel num_threads(threads)
            {
                const char *variant = threads == 2 ? ", 2 threads" : ", 8 threads";
                measure("two clock reads", variant, two_reads);
                measure("C, 500 names in turn", variant, in_turn);
            }
        }
    }
    GPTLstop("total");
    return GPTLfinalize();
}
