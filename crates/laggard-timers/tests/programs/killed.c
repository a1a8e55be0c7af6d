/* A job that hangs: rank 2 never finishes its output, and the others wait for it. Each prints its id when it is there.
 * "before" or "after" installs a handler for SIGTERM before or after timing begins; the second calls the old one. */
#include <mpi.h>
#include <omp.h>
#include <signal.h>
#include <unistd.h>

#include "check.h"

static struct sigaction found;

static void own_handler(int number, siginfo_t *info, void *context) {
    if (write(1, "own handler\n", 12) != 12) _exit(1);
    if (found.sa_flags & SA_SIGINFO) found.sa_sigaction(number, info, context);
    signal(number, SIG_DFL);
    raise(number);
}

static void install_if(const char *when, const char *asked) {
    struct sigaction own = {.sa_sigaction = own_handler, .sa_flags = SA_SIGINFO};
    if (asked && strcmp(when, asked) == 0) sigaction(SIGTERM, &own, &found);
}

static void hang(const char *name, int is_last) {
    GPTLstart(name);
    usleep(300000);
    if (is_last) printf("%d\n", (int)getpid()), fflush(stdout);
    for (;;) pause();
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    install_if("before", argv[1]);
    GPTLinitialize();
    install_if("after", argv[1]);
    GPTLstart("total");
    for (int step = 0; step < 3; step++) {
        laggard_mark("pre_step", step);
        pair("step");
        laggard_mark("post_step", step);
    }
    if (rank != 2) hang("sync_output", 1);
    GPTLstart("output");
#pragma omp parallel num_threads(2)
    hang(omp_get_thread_num() ? "compress" : "write", omp_get_thread_num());
}
