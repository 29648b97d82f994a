/* Telling the roles of ranks from the functions in which they call MPI. */
#ifndef ANALYZER_GROUPS_LOOPS_H
#define ANALYZER_GROUPS_LOOPS_H

#include "analyzer/code/sites.h"

#define MAX_LOOPS 16

/* As number_roles(), with each role's function in `loops`. Returns 0, and leaves `roles` undefined, if the
 * sites do not tell the ranks apart. */
size_t number_loops(const struct sites *sites, const size_t *processes, size_t count, size_t *roles,
                    const char *loops[MAX_LOOPS]);

#endif
