/* Counts through the real PAPI. Its software-defined events exist on every machine, and their values are exact. */
#include <sde_lib.h>

#include "check.h"

static long long cells, bytes;

static void work(const char *name, int amount) {
    GPTLstart(name);
    cells += amount;
    bytes += 8 * amount;
    GPTLstop(name);
}

static double counted(const char *name, const char *event, int thread) {
    double value = -1;
    GPTLget_eventvalue(name, event, thread, &value);
    return value;
}

int main(void) {
    long long counts[3] = {0, 0, -7};
    char name[128];
    int code = 0;
    papi_handle_t library = papi_sde_init("toy");
    papi_sde_register_counter(library, "cells", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long, &cells);
    papi_sde_register_counter(library, "bytes", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long, &bytes);

    CHECK(GPTLevent_name_to_code("sde:::toy::cells", &code) == 0 && GPTLsetoption(code, 1) == 0);
    CHECK(GPTLevent_code_to_name(code, name) == 0 && strcmp(name, "sde:::toy::cells") == 0);
    CHECK(laggard_count("NO_SUCH_EVENT, sde:::toy::bytes", "a:*,total") == 0 && GPTLinitialize() == 0);
    GPTLstart("total");
    for (int step = 0; step < 10; step++) {
        work("a:physics", 3);
        work("o:tracers", 100);
    }
    GPTLstop("total");
#pragma omp parallel num_threads(2)
#pragma omp critical
    work("a:threaded", 5);

    CHECK(counted("a:physics", "sde:::toy::cells", 0) == 30 && counted("total", "sde:::toy::bytes", 0) == 8240);
    CHECK(counted("a:threaded", "sde:::toy::cells", 0) == 5 && counted("a:threaded", "sde:::toy::cells", 1) == 5);
    CHECK(GPTLquerycounters("a:physics", 0, counts) == 0 && counts[0] == 30 && counts[1] == 240 && counts[2] == -7);
    CHECK(GPTLquerycounters("o:tracers", 0, counts) == 0 && counts[0] == -1 && calls("o:tracers", 0) == 10);
    return GPTLpr(0) || GPTLpr_summary(0) || GPTLfinalize();
}
