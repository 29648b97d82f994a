/* A node's GPUs and network cards in one list, each with its ranks. */
#ifndef ANALYZER_DEVICES_NODE_DEVICES_H
#define ANALYZER_DEVICES_NODE_DEVICES_H

#include "analyzer/devices/nearness.h"
#include "analyzer/devices/nics.h"

struct device {
    const struct gpu *gpu; /* one of these two is NULL */
    const struct nic *nic;
    size_t index; /* among the node's of its kind */
    enum device_use use;
    double busy, joules; /* of a GPU; or NAN */
    /* Lists as in base/ranges.h, which are empty if there is no such rank, or if that is not known. */
    char *seen_by, *used_by, *far_ranks;
    size_t rank_count; /* in used_by: those whose work ran there, or that held the card open */
};

struct node_devices {
    struct node_gpus gpus;
    struct device items[2 * RUN_MAX_DEVICES]; /* the GPUs come first */
    size_t count;
};

/* `limit` is that of the lists. End with node_devices_clear(). */
void node_devices_fill(struct node_devices *devices, const struct run *run, const struct node *node,
                       struct cpulists *lists, size_t limit);
void node_devices_clear(struct node_devices *devices);

/* The same for nodes whose ranks had the same devices from the same CPUs, and 0 for a node without any. */
uint64_t device_signature(const struct run *run, const struct node *node);

#endif
