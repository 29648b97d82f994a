#include "analyzer/resources/request.h"

#include "analyzer/model/amount.h"
#include "analyzer/resources/cores.h"
#include "analyzer/resources/request_options.h"
#include "analyzer/status/ending.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

#define GIB (1024 * MIB)
#define MEMORY_MARGIN 1.25       /* peaks vary from run to run */
#define MEMORY_EXTRA (256 * MIB) /* a node's launcher daemons and job script count against the limit too */
#define SCHEDULABLE_SHARE 0.95   /* of physical memory: sites keep the rest for the system */
#define TIME_MARGIN 1.5
#define LEAST_MINUTES 5
#define RETRY_FACTOR 2 /* over the memory or time that ran out */
#define RESERVED_FACTOR                                                                                   \
    8                    /* over that memory, at most: a program may allocate far more than it will touch \
                          */
#define GROWING_FACTOR 8 /* a rank this much smaller than the largest on its node was not growing */
#define NS_PER_MINUTE (60.0 * NS_PER_S)

static bool ran_out(const struct job_ending *ending)
{
    return ending->cause == END_OUT_OF_MEMORY || ending->cause == END_TIME_LIMIT;
}

static const char *obstacle(const struct resources *resources, const struct run *run,
                            const struct job_ending *ending)
{
    if (run->source != SOURCE_COLLECTOR)
        return "an import does not say what the job used";
    if (resources->ranks_missing)
        return "some ranks left no record";
    if (run->state == RUN_RUNNING || (ending->running && !ending->failed))
        return "the job is still running";
    if (ending->progress == END_STALLED)
        return "the job had stopped making progress, so more time would not help";
    if (!ran_out(ending) && ending->cut_short)
        return "the record stops before the job's end, so its real peak is not known";
    if (!ran_out(ending) && (run->state != RUN_FINISHED || ending->failed))
        return "the job did not finish, so its real peak is not known";
    if (resources->total.used_memory_bytes == UNKNOWN || resources->master_peak_bytes == UNKNOWN)
        return "the ranks' peak memory is not known";
    return NULL;
}

static int64_t divide_up(int64_t amount, int64_t step)
{
    return (amount + step - 1) / step;
}

/* What one more rank would take. */
static int64_t rank_memory(const struct resources *resources)
{
    int64_t worker = resources->total.worker_peak_bytes;
    return worker == UNKNOWN ? resources->master_peak_bytes : worker;
}

static int64_t ranks_that_fit_memory(const struct resources *resources)
{
    int64_t each = rank_memory(resources), sum = 0;

    if (each <= 0 || resources->total.grant.memory_bytes == UNKNOWN)
        return UNKNOWN;
    for (size_t i = 0; i < resources->node_count; i++) {
        int64_t masters = i == 0; /* nodes are in the order of their lowest ranks */
        int64_t room = resources->nodes[i].grant.memory_bytes - masters * resources->master_peak_bytes;

        sum += room < 0 ? 0 : masters + room / each;
    }
    return sum;
}

static int64_t ranks_that_fit_cpus(const struct resources *resources, int64_t cpus_per_rank)
{
    double sum = 0;

    for (size_t i = 0; i < resources->node_count; i++)
        sum += floor(resources->nodes[i].grant.cpus / (double)cpus_per_rank);
    return sum <= (double)RUN_MAX_AMOUNT ? (int64_t)sum : UNKNOWN;
}

static int64_t most_cpus_wanted(const struct run *run)
{
    int64_t most = UNKNOWN;

    for (size_t i = 0; i < run->process_count; i++)
        most = larger(most, cpus_wanted(&run->processes[i]));
    return most;
}

/* The most CPUs that can be asked of the node. Only Slurm is sure to count hardware threads. */
static int64_t cpus_on_offer(const struct run *run, const struct grant *grant)
{
    const bool in_cores = run_asked_one_thread_per_core(run) || run_scheduler(run) > GRANT_SLURM;

    if (run_asked_one_thread_per_core(run) && grant->machine_cpus != UNKNOWN)
        return grant->machine_cpus / grant->threads_per_core;
    return larger(grant->machine_cpus / (in_cores ? grant->threads_per_core : 1), grant->allotment.cpus);
}

/* Keeps the job's layout, unless its largest node has no CPU for each rank and they share no GPUs. */
static void size_cpus(struct request *request, const struct resources *resources, const struct run *run)
{
    int64_t node_cpus = UNKNOWN;

    for (size_t i = 0; i < run->node_count; i++) {
        request->ranks_per_node = larger(request->ranks_per_node, resources->nodes[i].ranks);
        node_cpus = larger(node_cpus, cpus_on_offer(run, &resources->nodes[i].grant));
    }
    request->nodes = (int64_t)run->node_count;
    request->ranks = resources->total.ranks;
    request->whole_cores = run_asked_one_thread_per_core(run);
    if (node_cpus <= 0)
        return;
    if (request->ranks_per_node > node_cpus && !job_has_gpus(resources)) {
        request->nodes = larger(request->nodes, divide_up(request->ranks, node_cpus));
        request->ranks_per_node = divide_up(request->ranks, request->nodes);
    }
    request->cpus_per_rank = larger(1, smaller(request->cpus_per_rank, node_cpus / request->ranks_per_node));

    const struct grant *first = &resources->nodes[0].grant;
    request->whole_cores |= first->cores < first->cpus
                            && (double)(resources->nodes[0].ranks * request->cpus_per_rank) <= first->cores;
}

/* A scheduler that does not count a node's GPUs refuses a request for them. Slurm always says if it does. */
static int64_t gpus_granted(const struct run *run, const struct node_resources *node)
{
    if (node->grant.allotment.gpus != UNKNOWN)
        return node->grant.allotment.gpus;
    return run_scheduler(run) == GRANT_SLURM || run->pbs_select ? 0 : larger(node->granted_gpus, 0);
}

bool job_has_gpus(const struct resources *resources)
{
    return resources->uses_gpus || resources->nodes[0].grant.allotment.gpus > 0;
}

/* Only GPUs that are surely left over go: ranks that piled on one should spread over the rest, and a job that
 * was seen on none may still need one to start. */
static void size_gpus(struct request *request, const struct resources *resources, const struct run *run)
{
    for (const struct node_resources *node = resources->nodes; node < resources->nodes + run->node_count;
         node++) {
        int64_t granted = request->scheduler ? gpus_granted(run, node) : larger(node->used_gpus, 0);
        bool trims = node->used_gpus > 0 && !request->guessed;

        request->gpus_per_node = larger(
            request->gpus_per_node, trims ? smaller(granted, larger(node->used_gpus, node->ranks)) : granted);
    }
}

static int64_t round_memory_up(double bytes, int64_t fine_step)
{
    int64_t step = bytes > 4.0 * GIB ? GIB : fine_step;
    return divide_up((int64_t)fmin(ceil(bytes), (double)SCENARIO_MAX_SIZE), step) * step;
}

/* What Slurm's polling would hold against the fullest node. A job that lived with more than its grant by
 * that count needs no more than the grant. */
static double need_by_rss(const struct request *request, const struct run *run,
                          const struct job_ending *ending)
{
    double need = 0;

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        int64_t rss = node_peak_rss_bytes(run, node), granted = node->scheduler_memory_bytes;
        double fill = fmax(1, (double)request->ranks_per_node / (double)node->process_count);

        if (granted > 0 && rss > granted && (ending->cause != END_OUT_OF_MEMORY || ending->by_kernel))
            need = fmax(need, (double)granted);
        else if (rss != UNKNOWN)
            need = fmax(need, MEMORY_MARGIN * (double)rss * fill + MEMORY_EXTRA);
    }
    return need;
}

/* Where a full node was heading: the ranks that were growing would have touched what they had allocated. */
static double heading_bytes(const struct run *run, const struct node *node)
{
    int64_t largest = 0;
    double sum = 0;

    for (size_t i = 0; i < node->process_count; i++)
        largest = larger(largest, process_peak_bytes(&run->processes[node->processes[i]]));
    for (size_t i = 0; i < node->process_count; i++) {
        const struct process *p = &run->processes[node->processes[i]];
        const int64_t peak = process_peak_bytes(p);

        sum += (double)(peak >= largest / GROWING_FACTOR ? larger(peak, p->reserved_bytes) : peak);
    }
    return sum;
}

/* A job that was cut off may not have reached its peak, so it never gets less than it had asked for. */
static double need_after_failure(const struct resources *resources, const struct run *run,
                                 const struct job_ending *ending)
{
    double had = 0;

    for (size_t i = 0; i < resources->node_count; i++)
        if (resources->nodes[i].grant.memory_requested || &run->nodes[i] == ending->full_node)
            had = fmax(had, (double)resources->nodes[i].grant.memory_bytes);
    if (!ending->full_node)
        return had;
    return fmax(RETRY_FACTOR * had, fmin(MEMORY_MARGIN * heading_bytes(run, ending->full_node) + MEMORY_EXTRA,
                                         RESERVED_FACTOR * had));
}

/* Every node gets the same, so each is sized as if it held as many ranks as the fullest. */
static void size_memory(struct request *request, const struct resources *resources, const struct run *run,
                        const struct job_ending *ending)
{
    double peak = 0;
    int64_t machine = UNKNOWN;

    for (size_t i = 0; i < resources->node_count; i++) {
        const struct node_resources *node = &resources->nodes[i];
        int64_t more_ranks = larger(0, request->ranks_per_node - node->ranks);

        peak =
            fmax(peak, (double)node->used_memory_bytes + (double)more_ranks * (double)rank_memory(resources));
        machine = larger(machine, node->machine_memory_bytes);
    }
    double need = MEMORY_MARGIN * peak + MEMORY_EXTRA,
           cpus = (double)(request->ranks_per_node * request->cpus_per_rank);
    bool alike = request->nodes * request->ranks_per_node == request->ranks;

    if (request->guessed)
        need = fmax(need, need_after_failure(resources, run, ending));
    request->memory_bytes = round_memory_up(fmax(need, need_by_rss(request, run, ending)), 128 * MIB);
    request->sized_by_rss =
        (double)request->memory_bytes > MEMORY_MARGIN * (double)round_memory_up(need, 128 * MIB);
    request->needs_whole_node =
        machine != UNKNOWN && (double)request->memory_bytes > SCHEDULABLE_SHARE * (double)machine;
    request->memory_per_cpu_bytes = UNKNOWN;
    if (run_setting(run, "SLURM_MEM_PER_CPU") && alike && !request->whole_cores && !request->needs_whole_node)
        request->memory_per_cpu_bytes = divide_up(request->memory_bytes / MIB, (int64_t)cpus) * MIB;
}

static int64_t minutes_needed(const struct run *run, const struct job_ending *ending)
{
    int64_t longest = 0;

    for (size_t i = 0; i < run->process_count; i++)
        longest = larger(longest, larger(run->processes[i].end_ns, run->processes[i].life_ns));
    double need_ns = TIME_MARGIN * (double)longest;

    if (ending->cause == END_TIME_LIMIT)
        need_ns = RETRY_FACTOR * (double)larger(longest, run->time_limit_ns);
    else if (ending->cause == END_OUT_OF_MEMORY && run->time_limit_ns == UNKNOWN)
        return UNKNOWN;
    else if (ending->cause == END_OUT_OF_MEMORY)
        need_ns = fmax(need_ns, (double)run->time_limit_ns);
    return larger(LEAST_MINUTES, (int64_t)ceil(need_ns / NS_PER_MINUTE));
}

void advise_request(struct resources *resources, const struct run *run)
{
    struct request *request = &resources->request;
    const struct job_ending ending = job_ending_of(run);

    resources->ranks_fit_memory = resources->ranks_fit_cpus = UNKNOWN;
    resources->no_request = obstacle(resources, run, &ending);
    if (resources->no_request)
        return;
    request->guessed = ran_out(&ending);
    resources->ranks_fit_memory = request->guessed ? UNKNOWN : ranks_that_fit_memory(resources);
    request->cpus_per_rank = most_cpus_wanted(run);
    if (request->cpus_per_rank == UNKNOWN) {
        resources->no_request = "the threads' CPU time is not known";
        return;
    }
    resources->ranks_fit_cpus = ranks_that_fit_cpus(resources, request->cpus_per_rank);

    request->scheduler = scheduler_of(run);
    request->slurm = run_scheduler(run) == GRANT_SLURM;
    size_cpus(request, resources, run);
    size_gpus(request, resources, run);
    size_memory(request, resources, run, &ending);
    request->minutes = minutes_needed(run, &ending);
    request->directives = request_directives(request, run);
    request->sbatch = request->slurm ? request_directives(request, run) : NULL;
}
