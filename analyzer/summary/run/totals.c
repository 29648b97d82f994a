#include "analyzer/summary/run/totals.h"

#include <math.h>
#include <sys/param.h>

int64_t timed_ranks(const struct run *run)
{
    int64_t count = 0;

    for (size_t i = 0; i < run->process_count; i++)
        count += process_useful_ns(&run->processes[i]) != UNKNOWN;
    return count;
}

void totals_add_node(struct totals *totals, const struct grant *grant)
{
    const struct allotment *given = &grant->allotment;

    totals->nodes++;
    totals->granted_cores += grant->cores;
    totals->granted_cpus += grant->cpus;
    totals->requested |= grant->cpus_requested || grant->memory_requested;
    totals->allotted_cpus += (double)MAX(given->cpus, 0);
    totals->allotted_threads += (double)MAX(given->threads, 0);
    totals->allotted_gpus += (double)MAX(given->gpus, 0);
    totals->asked_bytes += given->memory_bytes > 0   ? (double)given->memory_bytes
                           : grant->memory_requested ? (double)grant->memory_bytes
                                                     : NAN;
}

bool is_waste(size_t part)
{
    return part != PART_compute && part != PART_gpu_wait;
}

/* Those that had a rank, or one of its threads or children. */
static double occupied_cores(const struct totals *totals)
{
    return fmin(totals->granted_cores,
                fmax(fmax(totals->rank_cores, (double)totals->ranks), ceil(totals->busy_cores - 0.1)));
}

/* A step's cgroup can hide the rest of its job's allocation. Where nothing was granted, nobody was charged
 * for the cores that the ranks left free. */
static double held_cores(const struct totals *totals, int64_t job_cpus)
{
    if (!totals->requested || isnan(totals->granted_cores))
        return occupied_cores(totals);
    const double threads_per_cpu =
        totals->allotted_cpus > 0 ? totals->allotted_threads / totals->allotted_cpus : 1;
    const double threads = fmax((double)job_cpus * threads_per_cpu, totals->allotted_threads);

    return fmax(totals->granted_cores + totals->idle_cores,
                threads * totals->granted_cores / totals->granted_cpus);
}

/* Divides `hours` as the report's bar does. Ranks that take turns on a CPU do not leave it idle, so as much
 * waiting for one as their number explains is no loss of core-hours. */
static void divide_by_cause(struct digest *digest, const struct totals *totals, double whole_ns, double hours)
{
    const double surplus = fmax(1 - totals->granted_cpus / totals->rank_cores, 0);
    const double turns_ns = fmin(totals->part_ns[PART_cpu_wait], surplus * whole_ns);

    for (enum time_part part = 0; part < PART_COUNT; part++) {
        const double ns = totals->part_ns[part] - (part == PART_cpu_wait ? turns_ns : 0);
        const double its_hours = fmax(hours * ns / (whole_ns - turns_ns), 0);

        if (is_waste(part))
            digest->cores.lost += digest->lost[part] = its_hours;
        else
            digest->cores.useful += its_hours;
    }
}

static void count_cores(struct digest *digest, const struct totals *totals, double hours)
{
    const double occupied = occupied_cores(totals), free_hours = (digest->held_cores - occupied) * hours;
    double whole_ns = 0;

    for (enum time_part part = 0; part < PART_COUNT; part++)
        whole_ns += totals->part_ns[part];
    if (!(whole_ns > 0)) {
        digest->cores.unmeasured = digest->held_cores * hours;
        return;
    }
    const double timed = (double)totals->timed_ranks / (double)totals->ranks;

    divide_by_cause(digest, totals, whole_ns, timed * occupied * hours);
    digest->cores.unmeasured = (1 - timed) * occupied * hours;
    if (digest->world_size == UNKNOWN || digest->world_size > totals->ranks)
        digest->cores.unmeasured += free_hours;
    else
        digest->cores.unused = free_hours;
}

/* Of the job's other GPUs, this launch saw nothing. */
static void count_gpus(struct digest *digest, const struct totals *totals, double hours)
{
    const double held = fmax(totals->held_gpus, 0), unused = fmin(fmax(totals->unused_gpus, 0), held);
    const double measured = isnan(totals->busy_gpus) ? unused : held;
    const double busy = fmin(fmax(totals->busy_gpus, 0), measured - unused);

    digest->gpus = (struct hours){ .useful = busy * hours,
                                   .lost = (measured - unused - busy) * hours,
                                   .unused = unused * hours,
                                   .unmeasured = (digest->held_gpus - measured) * hours };
}

void totals_count(const struct totals *totals, int64_t job_cpus, int64_t job_nodes, struct digest *digest)
{
    const double hours = (double)totals->span_ns / (double)NS_PER_HOUR;
    /* Nodes on which this launch had no rank are taken to have been granted as much as the others. */
    const double to_job = fmax((double)job_nodes / totals->nodes, 1);

    digest->ranks = totals->ranks;
    digest->is_partial |= digest->world_size != totals->ranks;
    digest->ended_at = digest->started_at == UNKNOWN ? UNKNOWN : digest->started_at + totals->span_ns;
    digest->held_cores = held_cores(totals, job_cpus);
    digest->held_gpus = fmax(totals->held_gpus, totals->allotted_gpus * to_job);
    digest->asked_bytes = totals->asked_bytes * to_job;
    digest->peak_bytes = digest->world_size > totals->ranks ? NAN : totals->peak_bytes;
    count_cores(digest, totals, hours);
    count_gpus(digest, totals, hours);
}
