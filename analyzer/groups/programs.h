/* Which program each rank ran. */
#ifndef ANALYZER_GROUPS_PROGRAMS_H
#define ANALYZER_GROUPS_PROGRAMS_H

#include "schema/run/run.h"

/* The script, or else the executable; NULL if unknown. */
const char *process_program(const struct process *p);

/* Numbers the programs from 0 in the order of their lowest ranks, and returns how many there are. `numbers`
 * is as run.processes. A rank whose program is unknown counts with the rank before it. */
size_t number_programs(const struct run *run, size_t *numbers);

#endif
