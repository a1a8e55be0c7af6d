/* Upstream GPTL 8's interface, where it differs from that of CESM's copy. */
#include <gptlmpi.h>

#include "check.h"

int main(int argc, char **argv) {
    int handle[2] = {0, -7}, other = -1, count = 0, errors;
    float size = 0, resident[2] = {0, -7};
    double seconds = 0, imbalance = 0;
    MPI_Init(&argc, &argv);
    /* In CESM's copy, 50 is the print mode and 27 prints a line. */
    CHECK(GPTLtablesize == 50 && GPTLsetoption(GPTLtablesize, 2047) == 0 && GPTLsetoption(GPTLmem_growth, 9) == 0);
    CHECK(GPTLsetutr(GPTLplacebo) == 0 && GPTLsetoption(GPTLdepthlimit, 2) == 0 && GPTLsetoption(100, 1) == -1);
    CHECK(GPTLinitialize() == 0 && GPTLsetoption(GPTLtablesize, 1) == -1 && (errors = GPTLnum_errors()) == 2);

    for (int i = 0; i < 3; i++) CHECK(GPTLstart_handle("held", handle) == 0 && GPTLstop_handle("held", handle) == 0);
    CHECK(handle[0] != 0 && handle[1] == -7 && GPTLget_count("held", 0, &count) == 0 && count == 3);
    CHECK(GPTLinit_handle("other", &other) == 0 && GPTLstart_handle("held", &other) == -1);
    CHECK(GPTLnum_errors() == errors + 1 && GPTLnum_warn() == 0);
    GPTLstart("a"), GPTLstart("b"), GPTLstop("a"), GPTLstop("b");
    CHECK(GPTLnum_warn() == 1);

    GPTLstartstop_val("given", 4.0);
    GPTLstart("a"), GPTLstartstop_val("given", 2.0), GPTLstop("a");
    CHECK(GPTLget_wallclock_latest("given", 0, &seconds) == 0 && seconds > 1.999 && seconds < 2.001);
    pair("given");
    CHECK(GPTLget_wallclock_latest("given", 0, &seconds) == 0 && seconds < 1.0);
    CHECK(GPTLreset_timer("given") == 0 && calls("given", 0) == 0 && calls("held", 0) == 3);
#pragma omp parallel for num_threads(2) schedule(static, 1)
    for (int thread = 0; thread < 2; thread++) GPTLstartstop_val("given", 1.0 + 2 * thread);
    CHECK(GPTLget_threadwork("given", &seconds, &imbalance) == 0 && seconds == 3.0 && imbalance == 1.0);

    CHECK(GPTLget_memusage(resident) == 0 && resident[0] > 0.5 && resident[0] < 1000 && resident[1] == -7);
    CHECK(GPTLget_procsiz(&size, resident) == 0 && size > resident[0] && GPTLprint_rusage("now") == 0);
    CHECK(GPTLpr(0) == 0 && GPTLpr_summary(MPI_COMM_WORLD) == 0 && GPTLfinalize() == 0);
    return MPI_Finalize();
}
