/* The sampling of one rank's threads, in its window. Call these with the member's lock held. */
#ifndef COLLECTOR_MONITOR_SAMPLING_SAMPLER_H
#define COLLECTOR_MONITOR_SAMPLING_SAMPLER_H

#include "collector/monitor/probes/depth.h"
#include "collector/monitor/sampling/tally.h"

/* Start it zeroed. */
struct sampler {
    struct sampled_thread *threads; /* the living ones */
    size_t thread_count;
    bool is_on, has_main;
    struct sample_tally tallies[PROFILE_KINDS];
    int64_t taken, lost;         /* in periods, in MPI or not */
    int64_t ended_ns, living_ns; /* the CPU time during which threads were sampled */
    const char *refusal;         /* why a thread was not */
};

/* Once per rank, beside its MPI_Init. It needs no lock. */
void sampler_prepare(void);

/* Before the window opens, once the rank's threads are known. */
void sampler_start(struct member *member);

/* Takes in the new samples and mappings. It comes first in a look, so that other probes know those mappings.
 */
void sampler_read(struct member *member, enum depth depth);

/* After the threads were surveyed: follows those that began and ended, and hands out rings. */
void sampler_follow(struct member *member);

/* The window has closed, or the rank has ended. */
void sampler_stop(struct member *member);

/* Fills p->profiles and p->unsampled, once `p` has its threads. It makes no system call. False when memory
 * runs out. */
bool describe_samples(struct run *run, struct process *p, const struct member *member);

#endif
