#include "analyzer/devices/nics.h"

#include <string.h>

device_set rank_nics_of(const struct node *node, const struct process *p)
{
    device_set held = 0;

    set_read(p->used_nics, node->nic_count, &held);
    EACH_DEVICE (i, held)
        held &= node->nics[i].up == 0 ? ~set_of(i) : held;
    return held;
}

static bool are_alike(const struct nic *a, const struct nic *b)
{
    return a->kind == b->kind
           && (a->model && b->model ? strcmp(a->model, b->model) == 0 : a->model == b->model);
}

/* The ports of a card differ only in the PCI function, after the dot. */
static bool shares_card(const struct node *node, size_t nic, device_set others)
{
    const char *address = node->nics[nic].address;

    EACH_DEVICE (i, others)
        if (strncmp(address, node->nics[i].address, strcspn(address, ".") + 1) == 0)
            return true;
    return false;
}

struct node_nics node_nics_of(const struct run *run, const struct node *node)
{
    struct node_nics nics = { 0 };

    for (size_t i = 0; node->nic_count && i < node->process_count; i++)
        nics.used |= rank_nics_of(node, &run->processes[node->processes[i]]);
    nics.fast = nics.usable = nics.used;
    for (size_t i = 0; i < node->nic_count; i++) {
        const struct nic *nic = &node->nics[i];

        if (nic->up != 1 || (nic->kind != NIC_INFINIBAND && nic->kind != NIC_SLINGSHOT))
            continue;
        nics.fast |= set_of(i);
        if (nics.used && are_alike(nic, &node->nics[set_first(nics.used)])
            && !shares_card(node, i, nics.usable))
            nics.usable |= set_of(i);
    }
    return nics;
}

/* Where no rank held any card open, MPI may have gone through any of them by TCP. */
enum device_use nic_use(const struct node_nics *nics, const struct node *node, size_t nic)
{
    if (set_has(nics->used, nic))
        return DEVICE_USED;
    if (node->nics[nic].up == 0)
        return DEVICE_OUTSIDE;
    return nics->used && set_has(nics->fast, nic) ? DEVICE_IDLE : DEVICE_UNKNOWN;
}
