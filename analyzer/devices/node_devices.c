#include "analyzer/devices/node_devices.h"

#include "base/memory.h"
#include "base/ranges.h"

#include <math.h>
#include <stdlib.h>

/* Of one rank, and one kind of device. */
struct contact {
    device_set sees, uses;
    bool is_far; /* from all that it uses */
};

static struct device device_of(const struct run *run, const struct node *node, const struct contact *contacts,
                               size_t index, size_t limit)
{
    struct ranges seeing = { .limit = limit }, using = seeing, far = seeing;
    struct device device = { .index = index, .busy = NAN, .joules = NAN };

    for (size_t i = 0; i < node->process_count; i++) {
        const int64_t rank = run->processes[node->processes[i]].rank;

        if (set_has(contacts[i].sees, index))
            ranges_add(&seeing, rank, rank + 1);
        if (!set_has(contacts[i].uses, index))
            continue;
        device.rank_count++;
        ranges_add(&using, rank, rank + 1);
        if (contacts[i].is_far)
            ranges_add(&far, rank, rank + 1);
    }
    device.seen_by = ranges_finish(&seeing);
    device.used_by = ranges_finish(&using);
    device.far_ranks = ranges_finish(&far);
    return device;
}

static void add_gpus(struct node_devices *devices, const struct run *run, struct cpulists *lists,
                     struct contact *contacts, size_t limit)
{
    const struct node *node = devices->gpus.node;
    const struct nearness near = nearness_of_gpus(run, node, lists);

    for (size_t i = 0; node->gpu_count && i < node->process_count; i++) {
        const struct process *p = &run->processes[node->processes[i]];
        const struct rank_gpus rank = rank_gpus_of(&devices->gpus, p);
        const device_set uses = rank.works_on ? rank.works_on & rank.used : rank.used;

        contacts[i] = (struct contact){ rank.knows_visible ? rank.visible : 0, uses, is_far(&near, p, uses) };
    }
    for (size_t i = 0; i < node->gpu_count; i++) {
        struct device *device = &devices->items[devices->count++];

        *device = device_of(run, node, contacts, i, limit);
        device->gpu = &node->gpus[i];
        device->use = gpu_use(&devices->gpus, i);
        device->busy = gpu_utilization(&devices->gpus, device->gpu);
        device->joules = joules_of(&devices->gpus, device->gpu->energy_mj, device->gpu->energy_ns);
    }
}

static void add_nics(struct node_devices *devices, const struct run *run, struct cpulists *lists,
                     struct contact *contacts, size_t limit)
{
    const struct node *node = devices->gpus.node;
    const struct nearness near = nearness_of_nics(run, node, lists);
    const struct node_nics nics = node_nics_of(run, node);

    for (size_t i = 0; node->nic_count && i < node->process_count; i++) {
        const struct process *p = &run->processes[node->processes[i]];
        const device_set uses = rank_nics_of(node, p);

        contacts[i] = (struct contact){ 0, uses, is_far(&near, p, uses) };
    }
    for (size_t i = 0; i < node->nic_count; i++) {
        struct device *device = &devices->items[devices->count++];

        *device = device_of(run, node, contacts, i, limit);
        device->nic = &node->nics[i];
        device->use = nic_use(&nics, node, i);
    }
}

void node_devices_fill(struct node_devices *devices, const struct run *run, const struct node *node,
                       struct cpulists *lists, size_t limit)
{
    struct contact *contacts = must_calloc(node->process_count, sizeof *contacts);

    devices->gpus = node_gpus_of(run, node);
    devices->count = 0;
    add_gpus(devices, run, lists, contacts, limit);
    add_nics(devices, run, lists, contacts, limit);
    free(contacts);
}

void node_devices_clear(struct node_devices *devices)
{
    for (struct device *device = devices->items; device < devices->items + devices->count; device++) {
        free(device->seen_by);
        free(device->used_by);
        free(device->far_ranks);
    }
    devices->count = 0;
}

static uint64_t mix(uint64_t signature, const char *text)
{
    for (; text && *text; text++)
        signature = signature * 131 + (unsigned char)*text;
    return signature * 131 + (text != NULL);
}

uint64_t device_signature(const struct run *run, const struct node *node)
{
    uint64_t signature = node->gpu_count;

    for (size_t i = 0; i < node->gpu_count; i++)
        signature = signature * 131 + (uint64_t)node->gpus[i].granted;
    for (size_t i = 0; node->gpu_count + node->nic_count && i < node->process_count; i++) {
        const struct process *p = &run->processes[node->processes[i]];

        signature = mix(mix(mix(mix(signature, p->visible_gpus), p->used_gpus), p->used_nics), p->affinity);
    }
    return signature;
}
