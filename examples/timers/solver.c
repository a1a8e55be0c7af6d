/* A toy solver that times itself through GPTL's C interface. Rank 0 has a fixed amount of extra assembly to do.
 * It sleeps instead of computing, and builds with or without MPI:
 *
 *   mpicc solver.c $(pkg-config --cflags --libs laggard-timers)
 *   cc solver.c -I$PREFIX/include $PREFIX/lib/liblaggard_timers.a -lm -lpthread -ldl
 */
#include <gptl.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int rank = 0, ranks = 1;
#ifdef HAVE_MPI
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &ranks);
#else
    int world = 0;
    (void)argc, (void)argv;
#endif
    void *smoother = NULL;

    GPTLinitialize();
    GPTLstart("total");
    for (int iteration = 0; iteration < 5; iteration++) {
        GPTLstart("assemble matrix");
        usleep(16000 / ranks + (rank == 0 ? 40000 : 0));
        GPTLstop("assemble matrix");

        GPTLbarrier(world, "sync_solve");
        GPTLstart("solve");
        for (int sweep = 0; sweep < 4; sweep++) {
            GPTLstart_handle("smooth", &smoother);
            usleep(8000 / ranks);
            GPTLstop_handle("smooth", &smoother);
        }
        GPTLstop("solve");
    }
    GPTLstop("total");

    int failed = GPTLpr(rank);
    failed |= GPTLpr_summary(world);
    GPTLfinalize();
#ifdef HAVE_MPI
    MPI_Finalize();
#endif
    return failed != 0;
}
