/* Telling the roles of ranks from their MPI calls and messages. Where the evidence is thin, they have one. */
#ifndef ANALYZER_GROUPS_ROLES_H
#define ANALYZER_GROUPS_ROLES_H

#include "analyzer/balance/rank_calls.h"

/* The process that hands out work to all the others, or NULL. */
const struct process *find_master(const struct run *run);

/* Numbers the roles among `count` processes of one program from 0, in the order of their lowest ranks, and
 * returns how many there are. `roles` is as `processes`. */
size_t number_roles(const struct run *run, const struct rank_calls *calls, const size_t *processes,
                    size_t count, size_t *roles);

#endif
