/* The ways in which a run ends without a signal. The argument lists what it does, in order. */
#include <unistd.h>

#include "check.h"

static void report(void) { CHECK(GPTLpr(0) == 0); }

int main(int argc, char **argv) {
    CHECK(argc == 2);
    if (strchr(argv[1], 'x')) atexit(report);
    GPTLinitialize();
    GPTLstart("total");
    for (const char *action = argv[1]; *action; action++) {
        if (*action == 'w') GPTLstart("work"), usleep(100000), GPTLstop("work");
        if (*action == 'r') report();
        if (*action == 's') GPTLstop("total");
        if (*action == 'f') GPTLfinalize();
    }
    return 0;
}
