#include "analyzer/summary/digest.h"

#include "analyzer/findings/findings.h"
#include "analyzer/resources/resources.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

static double known_or_zero(double value)
{
    return value > 0 ? value : 0;
}

static void name_job(struct digest *digest, const struct run *run)
{
    digest->user = run->user;
    digest->uid = run->uid;
    digest->account = run->account;
    digest->job_restarts = run->job_restarts;
    digest->time_limit_ns = run->time_limit_ns;
    digest->job_started_at = run->job_started_at;
    if (run->job_started_at == UNKNOWN && run->deadline_at > run->time_limit_ns && run->time_limit_ns > 0)
        digest->job_started_at = run->deadline_at - run->time_limit_ns;

    /* Format 1 has these only among its settings. */
    digest->partition = run->partition ? run->partition : run_setting(run, "SLURM_JOB_PARTITION");
    digest->cluster = run->cluster ? run->cluster : run_setting(run, "SLURM_CLUSTER_NAME");
    digest->job_name = run->job_name ? run->job_name : run_setting(run, "SLURM_JOB_NAME");
    digest->job = run->job;
    for (const char *const *name = (const char *[]){ "SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", NULL };
         *name && !digest->job; name++)
        digest->job = run_setting(run, *name);
}

static enum ended how_it_ended(const struct job_ending *ending)
{
    static const enum ended by_cause[] = {
        [END_UNKNOWN] = ENDED_unknown,
        [END_FINISHED] = ENDED_finished,
        [END_EXIT] = ENDED_exit,
        [END_ABORT] = ENDED_abort,
        [END_SIGNAL] = ENDED_signal,
        [END_OUT_OF_MEMORY] = ENDED_out_of_memory,
        [END_TIME_LIMIT] = ENDED_time_limit,
    };

    return ending->running && ending->cause == END_UNKNOWN ? ENDED_running : by_cause[ending->cause];
}

/* The time that the report's granted core-hours cover, or where it has none the longest life of a rank. */
static int64_t span_ns(const struct analysis *analysis)
{
    const struct resources *resources = analysis->resources;
    const struct run *run = analysis->run;
    const double hours =
        resources->granted_core_hours / (resources->total.grant.cores + resources->idle_cores);
    int64_t longest = 0;

    if (hours > 0 && hours < (double)(RUN_MAX_NS / NS_PER_HOUR))
        return llround(hours * (double)NS_PER_HOUR);
    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++)
        longest = MAX(longest, MAX(p->life_ns, p->end_ns));
    return longest;
}

/* Those that had a rank, or one of its threads or children. */
static double occupied_cores(const struct analysis *analysis)
{
    const struct node_resources *total = &analysis->resources->total;
    const double ranks = fmax(analysis->account->cores, (double)analysis->run->process_count);

    return fmin(total->grant.cores, fmax(ranks, ceil(total->busy_cores - 0.1)));
}

/* A step's cgroup can hide the rest of its job's allocation. Where nothing was granted, nobody was charged
 * for the cores that the ranks left free. */
static double held_cores(const struct analysis *analysis)
{
    const struct resources *resources = analysis->resources;
    const struct grant *grant = &resources->total.grant;

    if (!resources->requested || isnan(grant->cores))
        return occupied_cores(analysis);
    return fmax(grant->cores + resources->idle_cores,
                (double)analysis->run->job_cpus * grant->cores / grant->cpus);
}

bool is_waste(size_t part)
{
    return part != PART_compute && part != PART_gpu_wait;
}

/* Divides `hours` as the report's bar does. Ranks that take turns on a CPU do not leave it idle, so as much
 * waiting for one as their number explains is no loss of core-hours. */
static void divide_by_cause(struct digest *digest, const struct analysis *analysis, double hours)
{
    const struct account *account = analysis->account;
    const double surplus = known_or_zero(1 - analysis->resources->total.grant.cpus / account->cores);
    const double turns_ns = fmin(account->part_ns[PART_cpu_wait], surplus * account->whole_ns);
    const double hours_per_ns = hours / (account->whole_ns - turns_ns);

    for (enum time_part part = 0; part < PART_COUNT; part++) {
        const double ns = account->part_ns[part] - (part == PART_cpu_wait ? turns_ns : 0);

        if (is_waste(part))
            digest->cores.lost += digest->lost[part] = known_or_zero(ns * hours_per_ns);
        else
            digest->cores.useful += known_or_zero(ns * hours_per_ns);
    }
}

static void count_cores(struct digest *digest, const struct analysis *analysis, double hours)
{
    const double occupied = occupied_cores(analysis);

    digest->held_cores = held_cores(analysis);
    const double free_hours = known_or_zero(digest->held_cores - occupied) * hours;

    if (!analysis->account->is_known) {
        digest->cores.unmeasured = digest->held_cores * hours;
        return;
    }
    divide_by_cause(digest, analysis, occupied * hours);
    if (analysis->resources->ranks_missing)
        digest->cores.unmeasured = free_hours;
    else
        digest->cores.unused = free_hours;
}

static void count_gpus(struct digest *digest, const struct resources *resources, double hours)
{
    const double held = known_or_zero(resources->granted_gpu_hours);
    const double unused = fmin(known_or_zero(resources->unused_gpu_hours), held);

    digest->held_gpus = hours > 0 ? held / hours : 0;
    digest->gpus.unused = unused;
    if (isnan(resources->busy_gpu_hours)) {
        digest->gpus.unmeasured = held - unused;
        return;
    }
    digest->gpus.useful = fmin(resources->busy_gpu_hours, held - unused);
    digest->gpus.lost = held - unused - digest->gpus.useful;
}

/* Nodes on which this launch had no rank are taken to have been granted as much as the others. */
static void count_memory(struct digest *digest, const struct run *run, const struct resources *resources)
{
    const int64_t peak = resources->total.used_memory_bytes;

    for (size_t i = 0; i < run->node_count; i++) {
        const struct grant *grant = &resources->nodes[i].grant;

        digest->asked_bytes += run->nodes[i].scheduler_memory_bytes > 0
                                   ? (double)run->nodes[i].scheduler_memory_bytes
                               : grant->memory_requested ? (double)grant->memory_bytes
                                                         : NAN;
    }
    digest->asked_bytes *= fmax((double)run->job_nodes / (double)run->node_count, 1);
    digest->peak_bytes = peak == UNKNOWN || resources->ranks_missing ? NAN : (double)peak;
}

static bool is_one_of(const char *id, const char *const *ids)
{
    while (*ids && strcmp(*ids, id) != 0)
        ids++;
    return *ids;
}

/* A cause costs as much as its worst symptom. A failure has no price of its own, so it takes all the waste.
 */
static double cost_of(const struct findings *findings, const struct finding *cause, double wasted)
{
    static const char *const failures[] = { "deadlock", "no-progress", "incomplete-run", NULL };
    double cost = is_one_of(cause->id, failures) ? wasted : known_or_zero(cause->cost_core_hours);

    for (const struct finding *f = findings->items; f < findings->items + findings->count; f++)
        if (f->explained_by && strcmp(f->explained_by, cause->id) == 0)
            cost = fmax(cost, cost_of(findings, f, wasted));
    return cost;
}

static void choose_advice(struct digest *digest, const struct findings *findings)
{
    static const char *const of_allocation[] = { "idle-cpus", "idle-nodes", "gpu-idle",
                                                 "memory-overrequested", NULL };
    static const char *const of_record[] = { "missing-ranks", "partial-record", "unseen-calls", NULL };

    for (const struct finding *f = findings->items; f < findings->items + findings->count; f++) {
        if (f->severity == SEVERITY_NOTE || is_one_of(f->id, of_record)
            || (f->explained_by && !is_one_of(f->explained_by, of_record)))
            continue;
        struct advice *best = is_one_of(f->id, of_allocation) ? &digest->on_allocation : &digest->on_ranks;
        const double cost = cost_of(findings, f, known_or_zero(hours_wasted(digest->cores)));

        if (!best->id || cost > best->core_hours)
            *best = (struct advice){ f->id, f->message, f->fix, f->launch_line, cost };
    }
}

struct digest digest_of(const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    const int64_t ns = span_ns(analysis);
    const double hours = (double)ns / (double)NS_PER_HOUR;
    struct digest digest = {
        .path = run->path,
        .launch = run->id,
        .program = analysis->title,
        .world_size = run->world_size,
        .ranks = (int64_t)run->process_count,
        .started_at = run->started_at,
        .ended_at = run->started_at == UNKNOWN ? UNKNOWN : run->started_at + ns,
        .ended = how_it_ended(&analysis->ending),
    };

    digest.is_partial = run->world_size != digest.ranks || analysis->ending.running
                        || analysis->ending.cut_short || digest.ended == ENDED_unknown;
    name_job(&digest, run);
    count_cores(&digest, analysis, hours);
    count_gpus(&digest, analysis->resources, hours);
    count_memory(&digest, run, analysis->resources);
    if (analysis->findings)
        choose_advice(&digest, analysis->findings);
    return digest;
}

const struct advice *digest_advice(const struct digest *digest)
{
    const struct advice *ranks = &digest->on_ranks, *allocation = &digest->on_allocation;

    if (allocation->id && (!ranks->id || allocation->core_hours > ranks->core_hours))
        return allocation;
    return ranks->id ? ranks : NULL;
}

int compare_names(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) : (a != NULL) - (b != NULL);
}
