/* Where the node's part goes, and whether it is kept. All of the writer's calls to that file system are here.
 */
#ifndef COLLECTOR_MONITOR_OUTPUT_OUTPUT_H
#define COLLECTOR_MONITOR_OUTPUT_OUTPUT_H

#include "collector/monitor/schedule.h"
#include "collector/shared/identity.h"
#include "schema/run/run.h"

/* Both must outlive the writer. `part` gets its output from here on. It fails on what can be seen to be wrong
 * so early, and the writes are tried all the same. */
int output_start(const struct identity *identity, struct part *part, struct error *err);

/* False while the job is shorter than RANKSCOPE_MIN_SECONDS, as far as this node can tell. */
bool output_is_wanted(const struct run *run, const struct schedule *schedule, bool last);

/* Replaces the part with the bytes of `run`. */
int output_write(const struct run *run, const void *bytes, size_t size, const struct schedule *schedule,
                 bool last, struct error *err);

/* After the last write: makes the run if all its parts are there, or removes them if it is too short. */
int output_merge(int64_t world_size, struct error *err);

/* Removes the part if there is one, and the directories that were made for it. */
void output_remove(void);

#endif
