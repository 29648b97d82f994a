#include "analyzer/resources/grant.h"

#include "base/cpulist.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const grant_source_names[] = { NULL, "machine", "cpuset", "cgroup", "slurm", "pbs", "lsf" };
const char *const grant_source_words[] = {
    "granted",          "on the machine", "granted by a cpuset", "granted by a cgroup",
    "granted by Slurm", "granted by PBS", "granted by LSF"
};

/* One scheduler may run inside another's job, and Slurm is then the inner one. */
enum grant_source run_scheduler(const struct run *run)
{
    if (run_setting(run, "SLURM_JOB_ID"))
        return GRANT_SLURM;
    if (run_setting(run, "PBS_JOBID"))
        return GRANT_PBS;
    if (run_setting(run, "LSB_JOBID"))
        return GRANT_LSF;
    return run->nodes[0].scheduler_cpus == UNKNOWN ? GRANT_UNKNOWN : GRANT_SLURM;
}

bool run_asked_one_thread_per_core(const struct run *run)
{
    const char *threads = run_setting(run, "SLURM_THREADS_PER_CORE");

    return threads && strcmp(threads, "1") == 0;
}

/* Slurm counts cores if the whole job asked for one thread per core, but not if only a step did. A step's
 * SLURM_CPUS_ON_NODE counts hardware threads either way. PBS and LSF count what the site chose. */
static bool counts_cores(const struct run *run, int64_t given, int64_t threads, int64_t cores)
{
    if (given > cores || threads == cores)
        return false;
    if (run_scheduler(run) != GRANT_SLURM)
        return true;
    if (!run_asked_one_thread_per_core(run))
        return false;
    const char *step = run_setting(run, "SLURM_CPUS_ON_NODE");
    const bool by_srun = run->launcher && strcmp(run->launcher, "srun") == 0;

    return !by_srun || !step || run_setting(run, "SLURM_HINT")
           || strtoll(step, NULL, 10) > run->nodes[0].scheduler_cpus;
}

/* PBS and LSF may tell only the first node. The others had the same, if the whole allocation adds up. */
static const struct node *told_node(const struct run *run, const struct node *node)
{
    const struct node *first = run->nodes;
    const bool alike = run->job_nodes > 0 && first->scheduler_cpus > 0
                       && run->job_cpus == run->job_nodes * first->scheduler_cpus
                       && !(run->pbs_select && strchr(run->pbs_select, '+'));

    return alike && run_scheduler(run) != GRANT_SLURM ? first : node;
}

struct allotment allotment_of(const struct run *run, const struct node *node, int64_t threads, int64_t cores)
{
    const struct node *told = told_node(run, node);
    struct allotment given = { told->scheduler_cpus, told->scheduler_cpus, told->scheduler_memory_bytes,
                               told->scheduler_gpus };

    if (given.cpus > 0 && cores > 0 && counts_cores(run, given.cpus, threads, cores))
        given.threads = given.cpus * threads / cores;
    return given;
}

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

/* The scheduler is named on a tie, since it sets the cpuset and the cgroup from what the user asked of it. */
static bool binds(double limit, enum grant_source source, double so_far)
{
    return limit > 0 && (isnan(so_far) || limit < so_far || (limit == so_far && source >= GRANT_SLURM));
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
                           .memory_bytes = UNKNOWN,
                           .threads_per_core = allowed.cores ? allowed.cpus / allowed.cores : 1,
                           .allotment = allotment_of(run, node, allowed.cpus, allowed.cores) };
    const enum grant_source scheduler = run_scheduler(run) ? run_scheduler(run) : GRANT_SLURM;

    hwloc_bitmap_free(cpuset);
    limit_cpus(&grant, (double)grant.machine_cpus, GRANT_MACHINE);
    limit_cpus(&grant, (double)allowed.cpus, GRANT_CPUSET);
    limit_cpus(&grant, (double)node->cgroup_millicpus / 1000, GRANT_CGROUP);
    limit_cpus(&grant, (double)grant.allotment.cpus, scheduler);
    grant.cores = allowed.cores ? fmin(grant.cpus, (double)allowed.cores) : grant.cpus;
    grant.cpus_requested = grant.allotment.cpus > 0 || grant.cpu_source == GRANT_CGROUP
                           || (grant.cpu_source == GRANT_CPUSET && grant.machine_cpus != UNKNOWN);

    limit_memory(&grant, node->memory_bytes, GRANT_MACHINE);
    limit_memory(&grant, node->cgroup_memory_bytes, GRANT_CGROUP);
    limit_memory(&grant, grant.allotment.memory_bytes, scheduler);
    grant.memory_requested = grant.allotment.memory_bytes > 0 || grant.memory_source == GRANT_CGROUP;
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
