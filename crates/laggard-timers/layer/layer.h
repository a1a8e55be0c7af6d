/* What the Fortran side needs of MPI. mpi.c provides it, and serial.c stands in where there is no MPI.
 * A communicator is Fortran's integer, and NULL stands for the world. */
#ifndef LAGGARD_LAYER_H
#define LAGGARD_LAYER_H

#include "gptl.h"

void laggard_layer_place(const int *comm, int *rank, int *size);
int laggard_layer_broadcast(const int *comm, void *bytes, int length);
int laggard_layer_barrier(const int *comm);
int laggard_layer_write_statistics(const int *comm, const char *file);
int laggard_layer_write_all(const int *comm, const char *base, int statistics, int tree, int single_file);

#endif
