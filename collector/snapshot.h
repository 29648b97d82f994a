/* One rank's state at one moment, as it travels to its node's writer. It holds no pointers: those in the
 * embedded structs of run.h are NULL until the recorder fills them in a copy. */
#ifndef COLLECTOR_SNAPSHOT_H
#define COLLECTOR_SNAPSHOT_H

#include "collector/mpi/abi.h"
#include "schema/run/run.h"

enum { MASK_CPUS = 2048, MOST_EVENTS = 12, CALL_NAME_BYTES = 36 };

struct cpu_mask {
    unsigned long words[MASK_CPUS / 64]; /* all zero if unknown */
};

struct thread_record {
    struct thread thread;
    char name[16];
    struct cpu_mask affinity, seen;
    int64_t counts[MOST_EVENTS]; /* in the order of the snapshot's events, or UNKNOWN */
};

struct call_record {
    char name[CALL_NAME_BYTES];
    enum call_kind kind;
    int64_t count, time_ns, bytes;
};

struct event_record {
    char name[96], refusal[160];
    bool requested;
};

enum snapshot_purpose {
    SNAPSHOT_JOIN,  /* before MPI_Init: makes the rank known, but is not worth a write */
    SNAPSHOT_STATE, /* routine, or the last, according to process.ending */
    SNAPSHOT_LEAVE, /* MPI_Init showed that the rank is of another launch */
};

/* Followed by process.thread_count thread records, call_count call records, and traffic_count traffic. */
struct snapshot {
    size_t size; /* with those */
    enum snapshot_purpose purpose;
    struct process process;
    int64_t world_size;
    char program[64], in_call[CALL_NAME_BYTES], mpi_library[LIBRARY_NAME_BYTES];
    uint32_t useful_permille[TIMELINE_STEPS], memory_kib[TIMELINE_STEPS];
    size_t event_count;
    struct event_record events[MOST_EVENTS];
};

#define SNAPSHOT_MOST_BYTES ((size_t)4 << 20)

static inline struct thread_record *snapshot_threads(const struct snapshot *snapshot)
{
    return (struct thread_record *)(snapshot + 1);
}

static inline struct call_record *snapshot_calls(const struct snapshot *snapshot)
{
    return (struct call_record *)(snapshot_threads(snapshot) + snapshot->process.thread_count);
}

static inline struct traffic *snapshot_traffic(const struct snapshot *snapshot)
{
    return (struct traffic *)(snapshot_calls(snapshot) + snapshot->process.call_count);
}

static inline size_t snapshot_size(const struct snapshot *snapshot)
{
    return (size_t)((char *)(snapshot_traffic(snapshot) + snapshot->process.traffic_count)
                    - (const char *)snapshot);
}

#endif
