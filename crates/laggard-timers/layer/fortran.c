/* The functions of gptl.inc that take a communicator. The rest are in the core. */
#include <stdlib.h>
#include <string.h>

#include "layer.h"

int gptlstart_(const char *name, int length);
int gptlstop_(const char *name, int length);

int gptlpr_summary_(const int *comm) { return laggard_layer_write_statistics(comm, "timing.summary"); }

int gptlpr_summary_file_(const int *comm, const char *file, int length) {
    char *terminated;
    int status;
    while (length > 0 && file[length - 1] == ' ') length--;
    terminated = calloc((size_t)length + 1, 1);
    if (terminated) memcpy(terminated, file, (size_t)length);
    /* Even without a name, since the other ranks wait for this one. */
    status = laggard_layer_write_statistics(comm, terminated);
    free(terminated);
    return status;
}

int gptlbarrier_(const int *comm, const char *name, int length) {
    int status;
    gptlstart_(name, length);
    status = laggard_layer_barrier(comm);
    gptlstop_(name, length);
    return status;
}
