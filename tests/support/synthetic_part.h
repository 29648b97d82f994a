/* Parts of run.db that hold one rank each, as a node's writer would leave them. */
#ifndef TESTS_SUPPORT_SYNTHETIC_PART_H
#define TESTS_SUPPORT_SYNTHETIC_PART_H

#include "schema/parts/parts.h"
#include "schema/run/run.h"

#define SYNTHETIC_LAUNCH "0123456789ab"
#define SYNTHETIC_INTERVAL_NS (2 * NS_PER_S)

/* A run with one finalized rank of `world_size`, on a host of its own whose pids cannot be seen from here.
 * Its window lasts `seconds` and ends at `ended_at`, when it was also written. */
struct run *synthetic_part(int64_t rank, int64_t world_size, double seconds, int64_t ended_at);

/* Replaces the part of `writer`, and gives the file the time at which its node wrote it. */
void synthetic_write_part(struct run *run, const char *writer, bool final);

#endif
