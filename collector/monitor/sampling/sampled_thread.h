/* What sampler.c and records.c share. */
#ifndef COLLECTOR_MONITOR_SAMPLING_SAMPLED_THREAD_H
#define COLLECTOR_MONITOR_SAMPLING_SAMPLED_THREAD_H

#include "collector/monitor/member.h"
#include "collector/monitor/sampling/ring.h"

struct sampled_thread {
    int64_t tid;
    bool is_main, lives;
    struct ring ring;
    int64_t samples;
    uint64_t head;             /* up to which this look reads */
    const struct meter *meter; /* NULL unless it has called MPI */
};

/* Both read up to thread->head. The second frees the records. */
void records_take_mappings(struct member *member, const struct sampled_thread *thread);
void records_take_samples(struct member *member, struct sampled_thread *thread);

#endif
