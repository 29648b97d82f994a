/* Which of a node's network cards its ranks used. Only the fast ones show that: InfiniBand, RoCE and
 * Slingshot, which a rank holds open. */
#ifndef ANALYZER_DEVICES_NICS_H
#define ANALYZER_DEVICES_NICS_H

#include "analyzer/devices/gpus.h"

struct node_nics {
    device_set fast; /* with a link */
    device_set used; /* of those: a rank held it open */
    /* The used ones, and a port of each other card of their model, which is likely on the same network. */
    device_set usable;
};

struct node_nics node_nics_of(const struct run *run, const struct node *node);
device_set rank_nics_of(const struct node *node, const struct process *p);
enum device_use nic_use(const struct node_nics *nics, const struct node *node, size_t nic);

static inline const char *nic_name(const struct nic *nic)
{
    return nic->name ? nic->name : nic->address;
}

#endif
