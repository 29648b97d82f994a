/* A recording's life, as the program's own threads drive it. */
#ifndef COLLECTOR_RANK_SESSION_H
#define COLLECTOR_RANK_SESSION_H

#include "collector/shared/calls.h"

/* Before MPI_Init. False if it is not the process's first, as when MPI_Init calls PMPI_Init. */
bool session_begin(enum call_id init);

/* After it. `library` is NULL if it failed. */
void session_open_window(void *library);

/* Before MPI_Finalize, and before MPI_Abort. */
void session_close_window(void);
void session_abort(int code);

#endif
