#include "analyzer/resources/grant.h"

#include "base/cpulist.h"

#include <math.h>

const char *const grant_source_names[] = { NULL, "machine", "cpuset", "cgroup", "slurm" };

struct allowed {
    int64_t cpus, cores;
};

/* A topology lists the hardware threads of a core together. `cpuset` may be NULL, for all. */
static struct allowed count_allowed(const struct topology *topology, hwloc_const_bitmap_t cpuset)
{
    struct allowed allowed = { 0, 0 };
    int64_t last_core = UNKNOWN;

    for (size_t i = 0; topology && i < topology->cpu_count; i++) {
        const struct cpu *cpu = &topology->cpus[i];

        if (cpuset && !hwloc_bitmap_isset(cpuset, (unsigned)cpu->cpu))
            continue;
        allowed.cpus++;
        allowed.cores += cpu->core != last_core;
        last_core = cpu->core;
    }
    if (!allowed.cpus && cpuset)
        allowed.cpus = allowed.cores = hwloc_bitmap_weight(cpuset);
    return allowed;
}

/* Slurm is named on a tie, since it sets the cpuset and the cgroup from what the user asked of it. */
static bool binds(double limit, enum grant_source source, double so_far)
{
    return limit > 0 && (isnan(so_far) || limit < so_far || (limit == so_far && source == GRANT_SLURM));
}

static void limit_cpus(struct grant *grant, double cpus, enum grant_source source)
{
    if (binds(cpus, source, grant->cpus)) {
        grant->cpus = cpus;
        grant->cpu_source = source;
    }
}

static void limit_memory(struct grant *grant, int64_t bytes, enum grant_source source)
{
    if (binds((double)bytes, source, grant->memory_bytes == UNKNOWN ? NAN : (double)grant->memory_bytes)) {
        grant->memory_bytes = bytes;
        grant->memory_source = source;
    }
}

struct grant grant_of_node(const struct run *run, const struct node *node)
{
    const struct topology *topology = node->topology == UNKNOWN ? NULL : &run->topologies[node->topology];
    hwloc_bitmap_t cpuset = cpulist_parse(node->cpuset);
    struct allowed allowed = count_allowed(topology, cpuset);
    struct grant grant = { .machine_cpus =
                               topology && topology->cpu_count ? (int64_t)topology->cpu_count : UNKNOWN,
                           .cpus = NAN,
                           .memory_bytes = UNKNOWN };

    hwloc_bitmap_free(cpuset);
    limit_cpus(&grant, (double)grant.machine_cpus, GRANT_MACHINE);
    limit_cpus(&grant, (double)allowed.cpus, GRANT_CPUSET);
    limit_cpus(&grant, (double)node->cgroup_millicpus / 1000, GRANT_CGROUP);
    limit_cpus(&grant, (double)node->scheduler_cpus, GRANT_SLURM);
    grant.cores = allowed.cores ? fmin(grant.cpus, (double)allowed.cores) : grant.cpus;
    grant.cpus_requested = node->scheduler_cpus > 0 || grant.cpu_source == GRANT_CGROUP
                           || (grant.cpu_source == GRANT_CPUSET && grant.machine_cpus != UNKNOWN);

    limit_memory(&grant, node->memory_bytes, GRANT_MACHINE);
    limit_memory(&grant, node->cgroup_memory_bytes, GRANT_CGROUP);
    limit_memory(&grant, node->scheduler_memory_bytes, GRANT_SLURM);
    grant.memory_requested = node->scheduler_memory_bytes > 0 || grant.memory_source == GRANT_CGROUP;
    return grant;
}

int64_t add_amounts(int64_t a, int64_t b)
{
    return a == UNKNOWN || b == UNKNOWN || a > RUN_MAX_AMOUNT - b ? UNKNOWN : a + b;
}

int64_t process_peak_bytes(const struct process *p)
{
    return p->life_peak_bytes == UNKNOWN ? p->peak_share_bytes : p->life_peak_bytes;
}

int64_t node_peak_rss_bytes(const struct run *run, const struct node *node)
{
    int64_t sum = 0;

    for (size_t i = 0; i < node->process_count; i++)
        sum = add_amounts(sum, run->processes[node->processes[i]].life_peak_rss_bytes);
    return sum;
}

int64_t node_peak_memory_bytes(const struct run *run, const struct node *node)
{
    int64_t sum = 0;

    for (size_t i = 0; i < node->process_count; i++)
        sum = add_amounts(sum, process_peak_bytes(&run->processes[node->processes[i]]));
    return sum;
}
