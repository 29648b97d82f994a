/* From a node's snapshots to the run that its part holds. */
#ifndef COLLECTOR_RECORDER_ASSEMBLE_H
#define COLLECTOR_RECORDER_ASSEMBLE_H

#include "collector/node/members.h"

/* The member with the lowest rank; NULL if none knows its rank yet. */
const struct member *assemble_lowest(const struct members *members);

/* The result borrows from `fixed` and from the snapshots. NULL when memory runs out. */
struct run *assemble(const struct run *fixed, const struct members *members);

#endif
