/* The parts that need the user's MPI: barriers, and the messages of a reduction. The reduction itself is in the core. */
#include <limits.h>
#include <mpi.h>
#include <stddef.h>

#include "layer.h"

/* Also tells the core which rank it is. */
static int mpi_is_running(void) {
    int begun = 0, ended = 0, rank = 0, size = 1;
    MPI_Initialized(&begun);
    MPI_Finalized(&ended);
    if (!begun || ended) return 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    laggard_set_rank(rank, size);
    return 1;
}

static MPI_Comm from_fortran(const int *comm) {
    return comm && mpi_is_running() ? MPI_Comm_f2c((MPI_Fint)*comm) : MPI_COMM_WORLD;
}

static int send_bytes(void *comm, int to, const void *message, long long length) {
    /* The receiver takes an empty message as a failure. */
    int count = length > INT_MAX ? 0 : (int)length;
    return MPI_Send((void *)message, count, MPI_BYTE, to, 0, *(MPI_Comm *)comm) != MPI_SUCCESS;
}

static long long probe_bytes(void *comm, int from) {
    MPI_Status status;
    int count = -1;
    if (MPI_Probe(from, 0, *(MPI_Comm *)comm, &status) == MPI_SUCCESS) MPI_Get_count(&status, MPI_BYTE, &count);
    return count;
}

static int receive_bytes(void *comm, int from, void *message, long long length) {
    MPI_Status status;
    return MPI_Recv(message, (int)length, MPI_BYTE, from, 0, *(MPI_Comm *)comm, &status) != MPI_SUCCESS;
}

typedef struct {
    const char *file;
    int only_statistics, statistics, tree, single_file;
} request;

static int write_request(const laggard_ranks *ranks, request r) {
    if (r.only_statistics) return laggard_write_statistics(ranks, r.file);
    return laggard_write_all(ranks, r.file, r.statistics, r.tree, r.single_file);
}

/* On a copy of the communicator, so that no message of the program is taken for one of ours. */
static int write_together(MPI_Comm comm, request r) {
    MPI_Comm copy;
    laggard_ranks ranks = {0, 1, &copy, send_bytes, probe_bytes, receive_bytes};
    int status;
    if (!mpi_is_running()) return write_request(NULL, r);
    if (comm == MPI_COMM_NULL || MPI_Comm_dup(comm, &copy) != MPI_SUCCESS) return -1;
    MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN);
    MPI_Comm_rank(copy, &ranks.rank);
    MPI_Comm_size(copy, &ranks.size);
    status = write_request(&ranks, r);
    MPI_Comm_free(&copy);
    return status;
}

static int barrier(MPI_Comm comm) {
    if (!mpi_is_running()) return 0;
    return comm != MPI_COMM_NULL && MPI_Barrier(comm) == MPI_SUCCESS ? 0 : -1;
}

int GPTLpr_summary_file(MPI_Comm comm, const char *file) {
    return write_together(comm, (request){.file = file, .only_statistics = 1});
}

int GPTLpr_summary(MPI_Comm comm) { return GPTLpr_summary_file(comm, "timing.summary"); }

int GPTLbarrier(MPI_Comm comm, const char *name) {
    int status;
    GPTLstart(name);
    status = barrier(comm);
    GPTLstop(name);
    return status;
}

void laggard_layer_place(const int *comm, int *rank, int *size) {
    *rank = 0;
    *size = 1;
    if (!mpi_is_running() || from_fortran(comm) == MPI_COMM_NULL) return;
    MPI_Comm_rank(from_fortran(comm), rank);
    MPI_Comm_size(from_fortran(comm), size);
}

int laggard_layer_broadcast(const int *comm, void *bytes, int length) {
    if (!mpi_is_running() || from_fortran(comm) == MPI_COMM_NULL) return 0;
    return MPI_Bcast(bytes, length, MPI_BYTE, 0, from_fortran(comm)) == MPI_SUCCESS ? 0 : -1;
}

int laggard_layer_barrier(const int *comm) { return barrier(from_fortran(comm)); }

int laggard_layer_write_statistics(const int *comm, const char *file) {
    return GPTLpr_summary_file(from_fortran(comm), file);
}

int laggard_layer_write_all(const int *comm, const char *base, int statistics, int tree, int single_file) {
    return write_together(from_fortran(comm), (request){base, 0, statistics, tree, single_file});
}
