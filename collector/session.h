/* A recording's life, as the program's own threads drive it. Every wait in here has a limit. */
#ifndef COLLECTOR_SESSION_H
#define COLLECTOR_SESSION_H

#include "collector/mpi/calls.h"

/* Before MPI_Init. False if it is not the process's first, as when MPI_Init calls PMPI_Init. */
bool session_begin(enum call_id init);

/* After it. `library` is NULL if it failed. */
void session_open_window(void *library);

/* Before MPI_Finalize. False if there is nothing to close. */
bool session_close_window(void);

/* After it: merges the run if this node was the last, and ends our threads. */
void session_end(void);

/* The process is about to go without MPI_Finalize. */
void session_last_words(enum ending ending);

#endif
