/* We export every MPI and libgomp function that we wrap, also those that the program's libraries lack. A
 * program that probes for one must not find ours: mpi4py calls MPI_Bcast_c if that weak symbol is bound.
 * So dlsym() is wrapped, and weak references that led nowhere but to us are set to NULL. */
#ifndef COLLECTOR_RANK_LOADER_PROBES_H
#define COLLECTOR_RANK_LOADER_PROBES_H

/* Mends the weak references of all that has been loaded. This is done as the process starts, at dlsym(),
 * which is how a program first enters a library that it loads, and at MPI_Init. */
void probes_unbind(void);

#endif
