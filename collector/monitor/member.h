/* One rank, as its monitor knows it. The probes fill it in, and rows/ turns it into a run's rows. */
#ifndef COLLECTOR_MONITOR_MEMBER_H
#define COLLECTOR_MONITOR_MEMBER_H

#include "collector/monitor/code/mappings.h"
#include "collector/monitor/devices/devices.h"
#include "collector/monitor/probes/family.h"
#include "collector/monitor/probes/lead.h"
#include "collector/monitor/probes/memory.h"
#include "collector/monitor/probes/sites.h"
#include "collector/monitor/probes/stall.h"
#include "collector/monitor/probes/threads.h"
#include "collector/monitor/rows/timeline.h"
#include "collector/monitor/sampling/sampler.h"

struct member {
    struct member *next;
    struct block *block; /* mapped until the monitor ends, so it outlives the rank */
    int64_t pid;
    int connection; /* open until the rank has a verdict */
    int directory;  /* /proc/PID, or -1 if that does not show this process */
    int pidfd;      /* or -1 */

    bool is_in_part; /* the writer's own */

    /* Under the node's lock. */
    bool present, withdrawn, finalized;
    int64_t placed_rank, placed_world_size; /* UNKNOWN until it is back from MPI_Init */

    /* Under `lock`. What came from the block has been checked. */
    pthread_mutex_t lock;
    struct process row; /* the columns that are known without reading the meters */
    int64_t world_size, started_ns;
    char program[64], mpi_library[LIBRARY_NAME_BYTES];
    const char *command;
    enum rank_stage stage;
    struct edge opened, closed;
    struct instant seen; /* the last look at the living rank, or its death */
    double ns_per_tick;
    int64_t cpu_ns, cpu_seen_ns; /* of the process so far, and when that was read */
    bool has_died;
    bool was_hidden;   /* /proc did not show it, or not all of it */
    bool was_replaced; /* by another program, with exec */

    struct thread_list threads;
    struct memory memory;
    struct family family;
    struct stall_watch stall;
    struct lead lead;
    struct timeline timeline;
    struct mappings mappings;
    struct sampler sampler;
    struct site_paths sites;
    struct holdings holdings;
};

/* Takes in what a rank says of itself as it joins. `now` bounds its times. */
void member_init(struct member *member, struct block *block, int64_t pid, struct instant now);

/* Takes in the next stage, if the rank has reached one that makes sense. Returns whether it had. */
bool member_advance(struct member *member);

/* The end of the window so far. */
struct instant member_window_end(const struct member *member);

/* Ticks as nanoseconds, and at most `limit_ns`. */
int64_t member_ns(const struct member *member, uint64_t ticks, int64_t limit_ns);

static inline int64_t within(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

/* UNKNOWN unless the value lies between 0 and `most`. */
static inline int64_t if_within(int64_t value, int64_t most)
{
    return value < 0 || value > most ? UNKNOWN : value;
}

/* Copies text that may lack its NUL. Both arrays are `size` long. */
void copy_untrusted(char *to, const char *from, size_t size);

#endif
