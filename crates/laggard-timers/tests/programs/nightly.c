/* Two timers with none around them, and time in neither. The arguments are a commit and the solver's milliseconds. */
#include <unistd.h>

#include "check.h"

static void work(const char *name, int milliseconds) { GPTLstart(name), usleep(1000 * milliseconds), GPTLstop(name); }

int main(int argc, char **argv) {
    const size_t bytes = 50000000;
    char *volatile block = malloc(bytes);
    memset(block, 1, bytes);
    free(block);
    CHECK(argc == 3 && laggard_set_factor("commit", argv[1]) == 0 && GPTLinitialize() == 0);
    work("solve", atoi(argv[2]));
    work("output", 30);
    usleep(30000);
    return GPTLpr(0) || GPTLpr_summary(0) || GPTLfinalize();
}
