/* For how long a rank has waited in MPI with no call returning. While the rank makes progress, this reads
 * nothing but its block. */
#ifndef COLLECTOR_MONITOR_PROBES_STALL_H
#define COLLECTOR_MONITOR_PROBES_STALL_H

#include "collector/monitor/probes/depth.h"
#include "collector/shared/meter.h"

/* A shorter wait is ordinary traffic, and is not recorded. */
#define SHORTEST_STALL_NS NS_PER_S

/* A polling thread's totals at the end of one of its polls. */
struct poll_totals {
    uint64_t at, waited, outside, slow_gaps, polls;
};

/* Start it zeroed. Times are as in member.seen. */
struct stall_watch {
    const struct meter *meter; /* of the thread that waits; NULL if none does */
    uint64_t signature;
    int64_t from_ns, to_ns;
    int64_t ran_ns, cpu_ns; /* when the rank was last seen able to run, and its CPU time at the last look */
    struct poll_totals polled;
    double excused_ns; /* work between polls that would not yet end the stall */
    bool stopped;

    enum other_threads others;
    int64_t others_seen_ns, others_cpu_ns;
};

/* Call it after the rank's threads and CPU time have been sampled. */
void stall_sample(struct member *member, enum depth depth);

/* It changes whenever a thread enters or leaves a call, failed polls aside. */
uint64_t stall_signature(const struct member *member);

/* The call that a thread is in, or has just polled with; CALL_NONE if there is none. */
enum call_id stall_call(const struct meter *meter);

size_t meters_used(const struct member *member);

#endif
