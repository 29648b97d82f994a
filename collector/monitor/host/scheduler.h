/* What the job's scheduler granted it. `run` has this node alone. */
#ifndef COLLECTOR_MONITOR_HOST_SCHEDULER_H
#define COLLECTOR_MONITOR_HOST_SCHEDULER_H

#include "schema/run/run.h"

/* Sets the time limit, and under PBS or LSF the node's scheduler_ columns, as far as variables and files
 * tell. */
void scheduler_describe(struct run *run);

/* Whether the scheduler's server knows more. Asking it takes up to two seconds, and returns whether it told.
 */
bool scheduler_knows_more(const struct run *run);
bool scheduler_ask(struct run *run);

#endif
