/* The functions of gptl.inc that take a communicator. The rest are in the core. */
#include "layer.h"

int gptlstart_(const char *name, int length);
int gptlstop_(const char *name, int length);

int gptlpr_summary_(const int *comm) { return laggard_layer_write_statistics(comm, "timing.summary"); }

int gptlpr_summary_file_(const int *comm, const char *file, int length) {
    char terminated[4096];
    int at = 0;
    while (length > 0 && file[length - 1] == ' ') length--;
    /* Too long a name becomes an empty one, which fails after the other ranks have had their answer. */
    for (; at < length && length < (int)sizeof terminated; at++) terminated[at] = file[at];
    terminated[at] = 0;
    return laggard_layer_write_statistics(comm, terminated);
}

int gptlbarrier_(const int *comm, const char *name, int length) {
    int status;
    gptlstart_(name, length);
    status = laggard_layer_barrier(comm);
    gptlstop_(name, length);
    return status;
}
