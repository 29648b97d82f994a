/* What each persistent request sends or receives when it is started. Any thread may use it. */
#ifndef COLLECTOR_RANK_MPI_PERSISTENT_H
#define COLLECTOR_RANK_MPI_PERSISTENT_H

#include "collector/rank/mpi/payload.h"

void persistent_remember(word request, struct payload payload, struct operation operation);
void persistent_forget(word request);
bool persistent_find(word request, struct payload *payload, struct operation *operation);

#endif
