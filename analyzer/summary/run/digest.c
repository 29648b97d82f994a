#include "analyzer/summary/run/digest.h"

#include "analyzer/findings/findings.h"
#include "analyzer/resources/resources.h"
#include "analyzer/summary/run/totals.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#define LONGEST_JOB_NS (365 * 24 * NS_PER_HOUR)

const char **digest_text(struct digest *digest, size_t number)
{
#define AT(member) offsetof(struct digest, member)
#define ADVICE(kind) AT(kind.id), AT(kind.message), AT(kind.fix), AT(kind.launch_line)
    static const size_t offsets[] = { AT(path), AT(problem),  AT(launch),       AT(program),
                                      AT(user), AT(account),  AT(partition),    AT(cluster),
                                      AT(job),  AT(job_name), ADVICE(on_ranks), ADVICE(on_allocation) };

    _Static_assert(sizeof offsets == DIGEST_TEXT_COUNT * sizeof *offsets, "count the texts");
    return (const char **)((char *)digest + offsets[number]);
}

/* Format 1 has these only among its settings. */
static const char *or_setting(const char *text, const struct run *run, const char *name)
{
    return text ? text : run_setting(run, name);
}

/* A start that lies further back than the job could have lasted is of a wrong clock, or of another job. */
static int64_t job_started_at(const struct run *run)
{
    const bool has_deadline = run->time_limit_ns > 0 && run->deadline_at > run->time_limit_ns;
    const int64_t at = run->job_started_at == UNKNOWN && has_deadline ? run->deadline_at - run->time_limit_ns
                                                                      : run->job_started_at;

    return run->started_at - at > (run->time_limit_ns > 0 ? run->time_limit_ns + NS_PER_HOUR : LONGEST_JOB_NS)
               ? UNKNOWN
               : at;
}

struct digest digest_of_names(const struct run *run)
{
    return (struct digest){
        .path = run->path,
        .launch = run->id,
        .user = run->user,
        .uid = run->uid,
        .account = run->account,
        .partition = or_setting(run->partition, run, "SLURM_JOB_PARTITION"),
        .cluster = or_setting(run->cluster, run, "SLURM_CLUSTER_NAME"),
        .job = or_setting(or_setting(or_setting(run->job, run, "SLURM_JOB_ID"), run, "PBS_JOBID"), run,
                          "LSB_JOBID"),
        .job_name = or_setting(run->job_name, run, "SLURM_JOB_NAME"),
        .world_size = run->world_size,
        .started_at = run->started_at,
        .job_started_at = job_started_at(run),
        .job_restarts = run->job_restarts,
        .time_limit_ns = run->time_limit_ns,
    };
}

void digest_add_ending(struct digest *digest, const struct job_ending *ending)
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
    const enum ended ended =
        ending->running && ending->cause == END_UNKNOWN ? ENDED_running : by_cause[ending->cause];

    digest->ended = MAX(digest->ended, ended);
    digest->is_partial |= ending->running || ending->cut_short || ended == ENDED_unknown;
}

/* The time that the report's granted core-hours cover, or where it has none the longest life of a rank. */
static int64_t span_ns(const struct run *run, const struct resources *resources)
{
    const double hours =
        resources->granted_core_hours / (resources->total.grant.cores + resources->idle_cores);
    int64_t longest = 0;

    if (hours > 0 && hours * (double)NS_PER_HOUR < (double)RUN_MAX_NS)
        return llround(hours * (double)NS_PER_HOUR);
    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++)
        longest = MAX(longest, MAX(p->life_ns, p->end_ns));
    return longest;
}

static struct totals totals_of(const struct analysis *analysis)
{
    const struct resources *resources = analysis->resources;
    const int64_t ns = span_ns(analysis->run, resources), peak = resources->total.used_memory_bytes;
    const double per_hour = ns ? (double)NS_PER_HOUR / (double)ns : 0;
    struct totals totals = { .ranks = (int64_t)analysis->run->process_count,
                             .timed_ranks = timed_ranks(analysis->run),
                             .span_ns = ns,
                             .idle_cores = resources->idle_cores,
                             .rank_cores = analysis->account->cores,
                             .busy_cores = resources->total.busy_cores,
                             .peak_bytes = peak == UNKNOWN ? NAN : (double)peak,
                             .held_gpus = resources->granted_gpu_hours * per_hour,
                             .busy_gpus = resources->busy_gpu_hours * per_hour,
                             .unused_gpus = resources->unused_gpu_hours * per_hour };

    memcpy(totals.part_ns, analysis->account->part_ns, sizeof totals.part_ns);
    /* Format 1 has all time outside MPI as one part, but its threads tell how long they waited for a CPU. */
    if (!analysis->account->is_detailed && totals.rank_cores <= resources->total.grant.cpus) {
        totals.part_ns[PART_cpu_wait] =
            fmax(analysis->balance->cpu_wait_share, 0) * totals.part_ns[PART_compute];
        totals.part_ns[PART_compute] -= totals.part_ns[PART_cpu_wait];
    }
    for (size_t i = 0; i < resources->node_count; i++)
        totals_add_node(&totals, &resources->nodes[i].grant);
    /* Where the report has no hours for them, they are held but unmeasured. */
    if (isnan(totals.held_gpus))
        totals.held_gpus = (double)MAX(resources->total.granted_gpus, 0);
    return totals;
}

static bool is_one_of(const char *id, const char *const *ids)
{
    while (*ids && strcmp(*ids, id) != 0)
        ids++;
    return *ids;
}

/* Neither a hang nor a failure has a price of its own. A hang takes all the waste, and a failure what the
 * other findings leave: a job may have run out of time because it was slow. */
static double own_cost(const struct findings *findings, const struct finding *finding, double wasted)
{
    if (is_one_of(finding->id, (const char *[]){ "deadlock", "no-progress", NULL }))
        return wasted;
    if (strcmp(finding->id, "incomplete-run") != 0)
        return fmax(finding->cost_core_hours, 0);
    double explained = 0;

    for (const struct finding *f = findings->items; f < findings->items + findings->count; f++)
        if (f != finding && f->severity > SEVERITY_NOTE)
            explained = fmax(explained, f->cost_core_hours);
    return fmax(wasted - explained, 0);
}

/* A cause costs as much as its worst symptom. */
static double cost_of(const struct findings *findings, const struct finding *cause, double wasted)
{
    double cost = own_cost(findings, cause, wasted);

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
        const double cost = cost_of(findings, f, digest->cores.lost + digest->cores.unused);

        if (!best->id || cost > best->core_hours)
            *best = (struct advice){ f->id, f->message, f->fix, f->launch_line, cost };
    }
}

struct digest digest_of(const struct analysis *analysis)
{
    const struct totals totals = totals_of(analysis);
    struct digest digest = digest_of_names(analysis->run);

    digest.program = analysis->title;
    digest.is_coarse = analysis->account->is_known && !analysis->account->is_detailed;
    digest_add_ending(&digest, &analysis->ending);
    totals_count(&totals, analysis->run->job_cpus, analysis->run->job_nodes, &digest);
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
