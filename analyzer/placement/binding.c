#include "analyzer/placement/binding.h"

#include "analyzer/balance/balance.h"
#include "analyzer/devices/node_devices.h"
#include "analyzer/placement/cpu_masks.h"
#include "analyzer/resources/grant.h"
#include "base/cpulist.h"
#include "base/memory.h"

#include <stdlib.h>

const char *const cpu_use_names[] = { "outside", "idle", "used", "shared", NULL };

static struct extent extent_or_count(struct cpu_map *map, hwloc_const_bitmap_t mask)
{
    struct extent extent = cpu_map_extent(map, mask);
    size_t cpus = extent.cpus + extent.foreign;

    return extent.foreign ? (struct extent){ cpus, cpus, 1, extent.foreign } : extent;
}

/* Without a cpuset of its own, a scheduler says how many CPUs the job has but not which. Returns whether
 * all of `allowed` is the job's. */
static bool find_room(struct node_binding *bound, const struct run *run, const struct node *node,
                      struct cpu_map *map, hwloc_const_bitmap_t allowed)
{
    struct extent *room = &bound->room;

    *room = extent_or_count(map, allowed);
    const int64_t threads = allotment_of(run, node, (int64_t)room->cpus, (int64_t)room->cores).threads;
    const size_t given = (size_t)threads;

    if (threads <= 0 || given >= room->cpus)
        return true;
    room->cores = (given * room->cores + room->cpus - 1) / room->cpus;
    room->cpus = given;
    return false;
}

static float add_share(float load, double more)
{
    return load + more > 1 ? 1 : (float)(load + more);
}

static void spread_seat(struct node_binding *bound, size_t index, struct cpu_map *map)
{
    struct seat *seat = &bound->seats[index];
    struct extent extent = cpu_map_extent(map, seat->mask);

    seat->core_count = extent.cores;
    seat->numa_count = extent.numa;
    for (int i = hwloc_bitmap_first(seat->mask); i >= 0; i = hwloc_bitmap_next(seat->mask, i)) {
        struct cpu_binding *cpu = &bound->cpus[cpu_map_position(map, i)];

        if (cpu->seat == UNKNOWN || seat->cpu_count < bound->seats[cpu->seat].cpu_count)
            cpu->seat = (int32_t)index;
        if (cpu->use != CPU_SHARED)
            cpu->use = seat->crowded ? CPU_SHARED : CPU_USED;
        cpu->busy = add_share(cpu->busy, seat->busy / (double)seat->cpu_count);
        cpu->demand = add_share(cpu->demand, seat->demand / (double)seat->cpu_count);
    }
}

/* `own` is NULL if it is not known which CPUs are the job's. */
static void fill_cpus(struct node_binding *bound, const struct topology *hardware, struct cpu_map *map,
                      hwloc_const_bitmap_t own)
{
    bound->hardware = hardware;
    bound->cpus = must_calloc(hardware->cpu_count, sizeof *bound->cpus);
    for (size_t i = 0; i < hardware->cpu_count; i++) {
        bool ours = own && hwloc_bitmap_isset(own, (unsigned)hardware->cpus[i].cpu);

        bound->cpus[i] = (struct cpu_binding){ .use = ours ? CPU_IDLE : CPU_OUTSIDE, .seat = UNKNOWN };
    }
    for (size_t i = 0; i < bound->seat_count; i++)
        spread_seat(bound, i, map);
}

static bool long_enough(const struct run *run, const struct node *node)
{
    for (size_t i = 0; i < node->process_count; i++)
        if (process_window_ns(&run->processes[node->processes[i]]) >= SHORTEST_JUDGED_NS)
            return true;
    return false;
}

/* `scratch` is any bitmap. */
static void bind_node(struct binding *binding, const struct run *run, size_t index, struct cpu_map *map,
                      hwloc_bitmap_t scratch)
{
    const struct node *node = &run->nodes[index];
    const struct topology *hardware = node->topology == UNKNOWN ? NULL : &run->topologies[node->topology];
    hwloc_const_bitmap_t cpuset = cpulists_get(binding->masks, node->cpuset);
    struct node_binding *bound = &binding->nodes[index];

    bound->devices = device_signature(run, node);
    cpu_masks_fill(binding, run, index);
    cpu_map_use(map, hardware);
    hwloc_bitmap_zero(scratch);
    for (size_t i = 0; i < bound->seat_count; i++)
        hwloc_bitmap_or(scratch, scratch, bound->seats[i].mask);
    bound->seated = extent_or_count(map, scratch);
    if (long_enough(run, node))
        cpu_masks_judge(bound, bound->seated.cpus);

    for (size_t i = 0; !cpuset && hardware && i < hardware->cpu_count; i++)
        hwloc_bitmap_set(scratch, (unsigned)hardware->cpus[i].cpu % MAX_CPUS);
    hwloc_const_bitmap_t allowed = cpuset ? cpuset : scratch;
    bool all_ours = (cpuset || hardware) && find_room(bound, run, node, map, allowed);

    if (hardware && bound->seat_count && !bound->seated.foreign)
        fill_cpus(bound, hardware, map, all_ours ? allowed : NULL);
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_seats(const struct seat *a, const struct seat *b)
{
    if (a->mask != b->mask && !hwloc_bitmap_isequal(a->mask, b->mask))
        return hwloc_bitmap_compare(a->mask, b->mask);
    if (a->rank_count != b->rank_count)
        return ORDER(a->rank_count, b->rank_count);
    return a->crowded != b->crowded ? ORDER(a->crowded, b->crowded) : ORDER(a->thread_count, b->thread_count);
}

static int compare_drawings(const struct node_binding *a, const struct node_binding *b)
{
    int order = ORDER((uintptr_t)a->hardware, (uintptr_t)b->hardware);

    if (!order)
        order = ORDER(a->devices, b->devices);
    if (!order)
        order = ORDER(a->seat_count, b->seat_count);
    for (size_t i = 0; !order && i < a->seat_count; i++)
        order = compare_seats(&a->seats[i], &b->seats[i]);
    for (size_t i = 0; !order && a->hardware && i < a->hardware->cpu_count; i++)
        order = ORDER(a->cpus[i].use, b->cpus[i].use);
    return order;
}

static int compare_nodes(const void *left, const void *right, void *nodes)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    int order = compare_drawings((struct node_binding *)nodes + a, (struct node_binding *)nodes + b);

    return order ? order : ORDER(a, b);
}

static int compare_groups(const void *left, const void *right)
{
    return ORDER(((const struct node_group *)left)->nodes[0], ((const struct node_group *)right)->nodes[0]);
}

static void group_nodes(struct binding *binding)
{
    size_t *members = must_calloc(binding->node_count, sizeof *members);

    for (size_t i = 0; i < binding->node_count; i++)
        members[i] = i;
    qsort_r(members, binding->node_count, sizeof *members, compare_nodes, binding->nodes);
    binding->members = members;
    binding->groups = must_calloc(binding->node_count, sizeof *binding->groups);
    for (size_t i = 0; i < binding->node_count; i++) {
        if (i == 0 || compare_drawings(&binding->nodes[members[i - 1]], &binding->nodes[members[i]]))
            binding->groups[binding->group_count++].nodes = members + i;
        binding->groups[binding->group_count - 1].node_count++;
    }
    qsort(binding->groups, binding->group_count, sizeof *binding->groups, compare_groups);
    for (size_t i = 0; i < binding->group_count; i++)
        for (size_t k = 0; k < binding->groups[i].node_count; k++)
            binding->nodes[binding->groups[i].nodes[k]].group = i;
}

struct binding *binding_compute(const struct run *run)
{
    struct binding *binding = must_calloc(1, sizeof *binding);
    struct cpu_map *map = cpu_map_new();
    hwloc_bitmap_t scratch = hwloc_bitmap_alloc();

    binding->node_count = run->node_count;
    binding->nodes = must_calloc(run->node_count, sizeof *binding->nodes);
    binding->widths = must_calloc(run->process_count, sizeof *binding->widths);
    binding->masks = cpulists_new();
    for (size_t i = 0; i < run->node_count; i++)
        bind_node(binding, run, i, map, scratch);
    group_nodes(binding);
    hwloc_bitmap_free(scratch);
    free(map);
    return binding;
}

void binding_free(struct binding *binding)
{
    if (!binding)
        return;
    for (size_t i = 0; i < binding->node_count; i++) {
        free(binding->nodes[i].cpus);
        free(binding->nodes[i].seats);
        free(binding->nodes[i].occupants);
    }
    cpulists_free(binding->masks);
    free(binding->nodes);
    free(binding->groups);
    free(binding->members);
    free(binding->widths);
    free(binding);
}
