/* The recorder module: all of the collector that needs hwloc and SQLite. Only a node's writer loads it. */
#ifndef COLLECTOR_RECORDER_RECORDER_H
#define COLLECTOR_RECORDER_RECORDER_H

#include "collector/identity.h"
#include "collector/node/members.h"

struct recorder;

struct part_order {
    int64_t interval_ns; /* until the next write */
    size_t done;         /* as for part_replace() */
    bool sync;
};

enum writer_end { WRITER_KEEP, WRITER_MERGE, WRITER_DISCARD };

struct recorder_module {
    /* Quick. `identity` must outlive the result. NULL if the output cannot be used. */
    struct recorder *(*open)(const struct identity *identity, struct error *err);
    /* Does ahead of time what the first write would have to. */
    void (*warm_up)(struct recorder *recorder);
    int64_t (*count_nodes)(int64_t world_size, size_t local_ranks);
    int (*write)(struct recorder *recorder, const struct members *members, const struct part_order *order,
                 struct error *err);
    /* Frees the recorder, whatever it returns. */
    int (*close)(struct recorder *recorder, enum writer_end end, struct error *err);
};

#endif
