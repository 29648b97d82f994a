#include "analyzer/devices/nearness.h"

#include "base/memory.h"

#include <stdlib.h>
#include <sys/param.h>

static const struct topology *hardware_of(const struct run *run, const struct node *node)
{
    static const struct topology unknown;

    return node->topology == UNKNOWN ? &unknown : &run->topologies[node->topology];
}

static void place_device(struct nearness *near, size_t device, const struct topology *hardware,
                         const char *cpus, int64_t numa)
{
    near->closest[device] = near->cpus[device] = cpulists_get(near->lists, cpus);
    if (!near->closest[device] || numa == UNKNOWN)
        return;
    hwloc_bitmap_t domain = must_have(hwloc_bitmap_dup(near->closest[device]));

    for (const struct cpu *cpu = hardware->cpus; cpu < hardware->cpus + hardware->cpu_count; cpu++)
        if (cpu->numa == numa)
            hwloc_bitmap_set(domain, (unsigned)cpu->cpu);
    if (!hwloc_bitmap_isequal(domain, near->closest[device])) {
        char *list = cpulist_format(domain);

        near->cpus[device] = cpulists_get(near->lists, list);
        free(list);
    }
    hwloc_bitmap_free(domain);
}

struct nearness nearness_of_gpus(const struct run *run, const struct node *node, struct cpulists *lists)
{
    struct nearness near = { .lists = lists };

    for (size_t i = 0; i < node->gpu_count; i++)
        place_device(&near, i, hardware_of(run, node), node->gpus[i].cpus, node->gpus[i].numa);
    return near;
}

struct nearness nearness_of_nics(const struct run *run, const struct node *node, struct cpulists *lists)
{
    struct nearness near = { .lists = lists };

    for (size_t i = 0; i < node->nic_count; i++)
        place_device(&near, i, hardware_of(run, node), node->nics[i].cpus, node->nics[i].numa);
    return near;
}

device_set near_devices(const struct nearness *near, const struct process *p, device_set devices)
{
    hwloc_const_bitmap_t mask = devices ? cpulists_get(near->lists, p->affinity) : NULL;

    EACH_DEVICE (i, mask ? devices : 0)
        if (near->cpus[i] && !hwloc_bitmap_intersects(mask, near->cpus[i]))
            devices &= ~set_of(i);
    return devices;
}

static bool holds(hwloc_const_bitmap_t mask, const struct cpu *cpu)
{
    return mask && hwloc_bitmap_isset(mask, (unsigned)cpu->cpu);
}

/* Sockets past the 64th share bits, which can only hide a distance. */
static uint64_t sockets_of(const struct topology *hardware, hwloc_const_bitmap_t mask)
{
    uint64_t sockets = 0;

    for (const struct cpu *cpu = hardware->cpus; cpu < hardware->cpus + hardware->cpu_count; cpu++)
        sockets |= holds(mask, cpu) ? UINT64_C(1) << cpu->socket % 64 : 0;
    return sockets;
}

bool is_on_other_socket(const struct run *run, const struct nearness *near, const struct process *p,
                        size_t device)
{
    const struct topology *hardware = hardware_of(run, &run->nodes[p->node]);
    const uint64_t own = sockets_of(hardware, cpulists_get(near->lists, p->affinity)),
                   its = sockets_of(hardware, near->cpus[device]);

    return own && its && !(own & its);
}

/* An MPI library's helpers may roam the node. */
static void add_cpus_of(hwloc_bitmap_t cpus, const struct process *p, struct cpulists *lists)
{
    hwloc_const_bitmap_t mask = cpulists_get(lists, p->affinity);

    if (mask)
        hwloc_bitmap_or(cpus, cpus, mask);
    for (const struct thread *t = p->threads; t < p->threads + p->thread_count; t++)
        if (t->role == ROLE_OPENMP && (mask = cpulists_get(lists, t->affinity)))
            hwloc_bitmap_or(cpus, cpus, mask);
}

/* Where a scheduler granted fewer CPUs than the cpuset has, only those that the ranks had are surely theirs.
 */
hwloc_bitmap_t bindable_cpus(const struct run *run, const struct node *node, struct cpulists *lists)
{
    hwloc_const_bitmap_t cpuset = cpulists_get(lists, node->cpuset);
    hwloc_bitmap_t cpus = must_have(hwloc_bitmap_alloc());

    if (cpuset && (node->scheduler_cpus == UNKNOWN || node->scheduler_cpus >= hwloc_bitmap_weight(cpuset)))
        hwloc_bitmap_copy(cpus, cpuset);
    for (size_t i = 0; i < node->process_count; i++)
        add_cpus_of(cpus, &run->processes[node->processes[i]], lists);
    return cpus;
}

/* Counts the cores that `mask` touches. Those from `first` up to `end` add their CPUs in the mask to `taken`,
 * which may be NULL: all of them, or only one unless `whole`. A topology lists a core's CPUs together. */
static size_t walk_cores(const struct topology *hardware, hwloc_const_bitmap_t mask, size_t first, size_t end,
                         bool whole, hwloc_bitmap_t taken)
{
    int64_t last = UNKNOWN;
    size_t count = 0;

    for (const struct cpu *cpu = hardware->cpus; cpu < hardware->cpus + hardware->cpu_count; cpu++) {
        if (!holds(mask, cpu))
            continue;
        count += cpu->core != last;
        if (count > first && count <= end && (whole || cpu->core != last))
            hwloc_bitmap_set(taken, (unsigned)cpu->cpu);
        last = cpu->core;
    }
    return count;
}

static size_t cores_in(const struct topology *hardware, hwloc_const_bitmap_t mask)
{
    return walk_cores(hardware, mask, 0, 0, false, NULL);
}

struct claim {
    hwloc_const_bitmap_t domain; /* the CPUs near its devices; NULL if any will do */
    size_t needed, wanted;       /* cores */
    bool whole_cores;            /* it had several hardware threads of a core */
    char *cpus;                  /* what it is given */
};

struct dealing {
    const struct topology *hardware;
    hwloc_bitmap_t free;
    struct claim *claims; /* one for each of the node's ranks */
    size_t count;
};

static hwloc_const_bitmap_t common_domain(const hwloc_const_bitmap_t *places, device_set devices)
{
    hwloc_const_bitmap_t domain = devices ? places[set_first(devices)] : NULL;

    EACH_DEVICE (i, devices)
        if (places[i] != domain)
            return NULL;
    return domain;
}

/* A rank that had the whole node wants no more than an equal share of it. */
static void size_claim(struct claim *claim, const struct dealing *dealing, hwloc_const_bitmap_t had,
                       size_t width, size_t least_cores)
{
    const size_t cores = MAX(cores_in(dealing->hardware, had), 1);
    const size_t share = cores_in(dealing->hardware, dealing->free) / dealing->count;

    claim->needed = MAX(MIN(width, cores), least_cores);
    claim->wanted = MAX(claim->needed, MIN(cores, share));
    claim->whole_cores = (size_t)hwloc_bitmap_weight(had) > cores;
}

/* The domain's ranks are spread evenly over its free cores. */
static bool deal_domain(struct dealing *dealing, hwloc_const_bitmap_t domain)
{
    hwloc_bitmap_t room = must_have(hwloc_bitmap_dup(dealing->free)), own = must_have(hwloc_bitmap_alloc());
    size_t ranks = 0, first = 0;
    bool fits = true;

    if (domain)
        hwloc_bitmap_and(room, room, domain);
    for (size_t i = 0; i < dealing->count; i++)
        ranks += dealing->claims[i].domain == domain;
    const size_t stride = cores_in(dealing->hardware, room) / MAX(ranks, 1);

    for (struct claim *claim = dealing->claims; fits && claim < dealing->claims + dealing->count; claim++) {
        const size_t end = first + MIN(claim->wanted, stride);

        if (claim->domain != domain)
            continue;
        fits = claim->needed <= stride;
        hwloc_bitmap_zero(own);
        walk_cores(dealing->hardware, room, first, end, claim->whole_cores, own);
        claim->cpus = cpulist_format(own);
        walk_cores(dealing->hardware, room, first, end, true, own);
        hwloc_bitmap_andnot(dealing->free, dealing->free, own);
        first += stride;
    }
    hwloc_bitmap_free(room);
    hwloc_bitmap_free(own);
    return fits;
}

static bool bind_within(const struct run *run, const struct node *node, struct cpulists *lists,
                        const hwloc_const_bitmap_t *places, const device_set *devices, const uint32_t *widths,
                        size_t least_cores, struct words *cpus)
{
    struct dealing dealing = { hardware_of(run, node), bindable_cpus(run, node, lists),
                               must_calloc(node->process_count, sizeof(struct claim)), node->process_count };
    hwloc_bitmap_t had = must_have(hwloc_bitmap_alloc());
    bool fits = true;

    for (size_t i = 0; i < dealing.count; i++) {
        hwloc_bitmap_zero(had);
        add_cpus_of(had, &run->processes[node->processes[i]], lists);
        size_claim(&dealing.claims[i], &dealing, had, widths[node->processes[i]], least_cores);
        dealing.claims[i].domain = common_domain(places, devices[i]);
    }
    for (size_t i = 0; fits && i < dealing.count; i++)
        if (dealing.claims[i].domain && !dealing.claims[i].cpus)
            fits = deal_domain(&dealing, dealing.claims[i].domain);
    fits = fits && deal_domain(&dealing, NULL);
    for (size_t i = 0; i < dealing.count; i++) {
        if (fits)
            words_add(cpus, "%s", dealing.claims[i].cpus);
        free(dealing.claims[i].cpus);
    }
    hwloc_bitmap_free(had);
    hwloc_bitmap_free(dealing.free);
    free(dealing.claims);
    return fits;
}

bool bind_near(const struct run *run, const struct node *node, const struct nearness *near,
               const device_set *devices, const uint32_t *widths, size_t least_cores, struct words *cpus)
{
    return bind_within(run, node, near->lists, near->closest, devices, widths, least_cores, cpus)
           || bind_within(run, node, near->lists, near->cpus, devices, widths, least_cores, cpus);
}
