/* What correct models do: two timers overlap, and a checkpoint is written inside a third. With an argument, it also
 * stops timers that are not running. */
#include <mpi.h>

#include "check.h"

int main(int argc, char **argv) {
    char own[32];
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    GPTLinitialize();
    GPTLstart("run loop");
    GPTLstart("write"), GPTLstart("flush"), GPTLstop("write"), GPTLstop("flush");
    sprintf(own, "rank %d", rank);
    CHECK(argc == 1 || (GPTLstop("every rank") == -1 && GPTLstop(own) == -1));
    CHECK(GPTLpr(rank) == 0 && GPTLpr_summary(MPI_COMM_WORLD) == 0 && GPTLfinalize() == 0);
    return MPI_Finalize();
}
