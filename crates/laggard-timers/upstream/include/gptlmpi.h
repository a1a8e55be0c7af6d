/* The calls of upstream GPTL 8 that need MPI. All ranks of the communicator make them together. */
#ifndef GPTLMPI_H
#define GPTLMPI_H

#ifdef __cplusplus
extern "C++" {
#include <mpi.h>
}
extern "C" {
#else
#include <mpi.h>
#endif

int GPTLpr_summary(MPI_Comm comm);
int GPTLpr_summary_file(MPI_Comm comm, const char *file);
int GPTLbarrier(MPI_Comm comm, const char *name);

#ifdef __cplusplus
}
#endif

#endif
