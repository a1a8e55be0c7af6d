/* Each mistake is made many times, and may get one message at most. */
#include "check.h"

int main(void) {
    CHECK(GPTLpr(0) == -1 && GPTLfinalize() == -1);
    CHECK(GPTLsetoption(77, 1) == -1 && GPTLsetoption(GPTLabort_on_error, 1) == 0);
    CHECK(laggard_count("PAPI_TOT_CYC,GPTL_IPC", NULL) == 0 && GPTLinitialize() == 0);
    for (int i = 0; i < 100; i++) {
        GPTLstart("step");
        CHECK(GPTLstop("never started") == -1);
        GPTLstart("a"), GPTLstart("b"), GPTLstop("a"), GPTLstop("b");
        GPTLstart("forgotten");
        GPTLstop("step");
        CHECK(GPTLstartstop_vals("negative", -1, 1) == -1);
        CHECK(GPTLpr_file("no/such/directory") == -1);
    }
    CHECK(calls("step", 0) == 100 && calls("a", 0) == 100 && calls("b", 0) == 100 && calls("forgotten", 0) == 0);
    CHECK(regions(0) == 4);
    pair(NULL);
    CHECK(GPTLstart_handle("no handle", NULL) == 0 && GPTLstop_handle("no handle", NULL) == 0);
    return GPTLfinalize();
}
