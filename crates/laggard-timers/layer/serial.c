/* The layer for a build without MPI: every communicator holds one process. */
#include <stddef.h>

/* Makes gptl.h define its functions for such a build as symbols. */
#define LAGGARD_WITHOUT_MPI
#undef HAVE_MPI
#undef SPMD
#include "layer.h"

void laggard_layer_place(const int *comm, int *rank, int *size) {
    (void)comm;
    *rank = 0;
    *size = 1;
}

int laggard_layer_broadcast(const int *comm, void *bytes, int length) {
    (void)comm, (void)bytes, (void)length;
    return 0;
}

int laggard_layer_barrier(const int *comm) {
    (void)comm;
    return 0;
}

int laggard_layer_write_statistics(const int *comm, const char *file) {
    (void)comm;
    return laggard_write_statistics(NULL, file);
}

int laggard_layer_write_all(const int *comm, const char *base, int statistics, int tree, int single_file) {
    (void)comm;
    return laggard_write_all(NULL, base, statistics, tree, single_file);
}
