#include "analyzer/rank_map/seats.h"

#include "analyzer/placement/thread_load.h"
#include "base/cpulist.h"
#include "base/memory.h"
#include "base/ranges.h"

#include <stdlib.h>

static void add_cpus(hwloc_bitmap_t cpus, const char *list)
{
    hwloc_bitmap_t more = cpulist_parse(list);

    if (more)
        hwloc_bitmap_or(cpus, cpus, more);
    hwloc_bitmap_free(more);
}

hwloc_bitmap_t rank_cpus(const struct process *p)
{
    hwloc_bitmap_t cpus = must_have(hwloc_bitmap_alloc());
    struct load *loads = must_calloc(p->thread_count, sizeof *loads);

    process_loads(p, loads);
    add_cpus(cpus, p->affinity);
    for (size_t i = 0; i < p->thread_count; i++)
        if (loads[i].working || p->threads[i].role == ROLE_OPENMP)
            add_cpus(cpus, p->threads[i].affinity);
    free(loads);
    return cpus;
}

static hwloc_bitmap_t allowed_cpus(const struct node *node)
{
    hwloc_bitmap_t cpus = cpulist_parse(node->cpuset);

    return cpus ? cpus : must_have(hwloc_bitmap_alloc_full());
}

static void add_rank(struct seating *seating, const struct topology *hardware, hwloc_const_bitmap_t allowed,
                     hwloc_const_bitmap_t cpus)
{
    const struct cpu *last = NULL;
    bool has_any = false, had_last = false;

    for (const struct cpu *cpu = hardware->cpus; cpu < hardware->cpus + hardware->cpu_count; cpu++) {
        if (!hwloc_bitmap_isset(allowed, (unsigned)cpu->cpu))
            continue;
        bool has = hwloc_bitmap_isset(cpus, (unsigned)cpu->cpu);

        has_any |= has;
        seating->bound |= !has;
        seating->hardware_threads |= last && last->core == cpu->core && has != had_last;
        last = cpu;
        had_last = has;
    }
    seating->known &= has_any;
}

static void add_node(struct seating *seating, const struct run *run, const struct node *node)
{
    hwloc_bitmap_t allowed = allowed_cpus(node), taken = must_have(hwloc_bitmap_alloc());

    for (size_t i = 0; i < node->process_count; i++) {
        hwloc_bitmap_t cpus = rank_cpus(&run->processes[node->processes[i]]);

        add_rank(seating, &run->topologies[node->topology], allowed, cpus);
        seating->shared |= hwloc_bitmap_intersects(taken, cpus);
        hwloc_bitmap_or(taken, taken, cpus);
        hwloc_bitmap_free(cpus);
    }
    hwloc_bitmap_free(taken);
    hwloc_bitmap_free(allowed);
}

struct seating seating_of(const struct run *run)
{
    struct seating seating = { .known = true };

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        seating.known &= node->topology != UNKNOWN;
        if (!seating.known)
            break;
        add_node(&seating, run, node);
    }
    return seating.known ? seating : (struct seating){ .known = false };
}

char *rank_slots(const struct run *run, const struct process *p, bool hardware_threads)
{
    const struct node *node = &run->nodes[p->node];
    const struct topology *hardware = &run->topologies[node->topology];
    hwloc_bitmap_t allowed = allowed_cpus(node), cpus = rank_cpus(p);
    struct ranges slots = { .limit = RANKLIST_WHOLE };
    int64_t slot = 0, core = UNKNOWN;

    for (const struct cpu *cpu = hardware->cpus; cpu < hardware->cpus + hardware->cpu_count; cpu++) {
        if (!hwloc_bitmap_isset(allowed, (unsigned)cpu->cpu) || (!hardware_threads && cpu->core == core))
            continue;
        if (hwloc_bitmap_isset(cpus, (unsigned)cpu->cpu))
            ranges_add(&slots, slot, slot + 1);
        core = cpu->core;
        slot++;
    }
    hwloc_bitmap_free(cpus);
    hwloc_bitmap_free(allowed);
    return ranges_finish(&slots);
}

size_t *ranks_replaced(const struct run *run, const uint32_t *node_of)
{
    size_t *replaced = must_calloc(run->process_count, sizeof *replaced);
    size_t *taken = must_calloc(run->node_count, sizeof *taken);

    for (size_t rank = 0; rank < run->process_count; rank++)
        replaced[rank] = run->nodes[node_of[rank]].processes[taken[node_of[rank]]++];
    free(taken);
    return replaced;
}
