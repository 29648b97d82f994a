#include "analyzer/resources/resources.h"

#include "analyzer/devices/gpu_time.h"
#include "analyzer/model/amount.h"
#include "analyzer/resources/cores.h"
#include "analyzer/resources/replay.h"
#include "analyzer/resources/request.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

#define NS_PER_HOUR (3600.0 * NS_PER_S)

/* Unlike fmax(), this keeps NAN. */
static double not_negative(double value)
{
    return value < 0 ? 0 : value;
}

/* UNKNOWN if no rank of the node has one. */
static int64_t longest_window_ns(const struct run *run, const struct node *node)
{
    int64_t longest = UNKNOWN;

    for (size_t i = 0; i < node->process_count; i++)
        longest = larger(longest, process_window_ns(&run->processes[node->processes[i]]));
    return longest;
}

/* From the start of its first rank to the end of its last. In format 1, the longest window. */
static int64_t held_ns(const struct run *run, const struct node *node)
{
    int64_t first = INT64_MAX, last = 0;

    for (size_t i = 0; i < node->process_count; i++) {
        const struct process *p = &run->processes[node->processes[i]];

        if (p->life_ns == UNKNOWN || p->started_at == UNKNOWN)
            return longest_window_ns(run, node);
        first = smaller(first, p->started_at);
        last = larger(last, p->started_at + p->life_ns);
    }
    return larger(last - first, longest_window_ns(run, node));
}

static void measure_cores(struct node_resources *out, const struct run *run, const struct node *node,
                          const struct rank_calls *calls, const struct gpu_time *gpu_times, double span_ns)
{
    for (size_t i = 0; i < node->process_count; i++) {
        const struct process *p = &run->processes[node->processes[i]];
        const int64_t driver_ns = gpu_times ? larger(gpu_times[node->processes[i]].all_driver_ns, 0) : 0;
        const int64_t mpi_io_ns = calls[node->processes[i]].io.time_ns;

        out->busy_cores += (window_cpu_ns(p) + outside_cpu_ns(p)) / span_ns;
        out->useful_cores += not_negative(useful_cpu_ns(p, mpi_io_ns) - (double)driver_ns) / span_ns;
        out->outside_cores += outside_cpu_ns(p) / span_ns;
    }
}

static void measure_headroom(struct node_resources *out, bool ranks_missing)
{
    bool known = out->grant.memory_bytes != UNKNOWN && out->used_memory_bytes != UNKNOWN;

    out->used_memory_share = known ? (double)out->used_memory_bytes / (double)out->grant.memory_bytes : NAN;
    out->headroom_memory_bytes =
        known && !ranks_missing ? larger(0, out->grant.memory_bytes - out->used_memory_bytes) : UNKNOWN;
}

static struct node_resources measure_node(const struct run *run, const struct node *node)
{
    struct node_resources out = { .ranks = (int64_t)node->process_count,
                                  .grant = grant_of_node(run, node),
                                  .machine_memory_bytes = node->memory_bytes,
                                  .used_memory_bytes = node_peak_memory_bytes(run, node),
                                  .worker_peak_bytes = UNKNOWN,
                                  .disk_bytes = node->disk_bytes,
                                  .disk_free_bytes = node->disk_free_bytes,
                                  .model_procs = UNKNOWN,
                                  .model_memory_bytes = UNKNOWN,
                                  .model_disk_bytes = UNKNOWN };

    for (size_t i = 0; i < node->process_count; i++) {
        const struct process *p = &run->processes[node->processes[i]];

        out.written_bytes = add_amounts(out.written_bytes, p->written_bytes);
        if (p->rank > 0)
            out.worker_peak_bytes = larger(out.worker_peak_bytes, process_peak_bytes(p));
    }
    return out;
}

static void add_grant(struct grant *sum, const struct grant *grant)
{
    sum->machine_cpus = add_amounts(sum->machine_cpus, grant->machine_cpus);
    sum->cpus += grant->cpus;
    sum->cores += grant->cores;
    sum->memory_bytes = add_amounts(sum->memory_bytes, grant->memory_bytes);
    if (sum->cpu_source != grant->cpu_source)
        sum->cpu_source = GRANT_UNKNOWN;
    if (sum->memory_source != grant->memory_source)
        sum->memory_source = GRANT_UNKNOWN;
    sum->cpus_requested |= grant->cpus_requested;
    sum->memory_requested |= grant->memory_requested;
}

static void add_node(struct node_resources *sum, const struct node_resources *node, bool disk_shared)
{
    sum->ranks += node->ranks;
    add_grant(&sum->grant, &node->grant);
    sum->busy_cores += node->busy_cores;
    sum->useful_cores += node->useful_cores;
    sum->outside_cores += node->outside_cores;
    sum->granted_gpus = add_amounts(sum->granted_gpus, node->granted_gpus);
    sum->used_gpus = add_amounts(sum->used_gpus, node->used_gpus);
    sum->busy_gpus += node->busy_gpus;
    sum->machine_memory_bytes = add_amounts(sum->machine_memory_bytes, node->machine_memory_bytes);
    sum->used_memory_bytes = add_amounts(sum->used_memory_bytes, node->used_memory_bytes);
    sum->headroom_memory_bytes = add_amounts(sum->headroom_memory_bytes, node->headroom_memory_bytes);
    sum->worker_peak_bytes = larger(sum->worker_peak_bytes, node->worker_peak_bytes);
    sum->written_bytes = add_amounts(sum->written_bytes, node->written_bytes);
    if (disk_shared) {
        sum->disk_free_bytes = smaller(sum->disk_free_bytes, node->disk_free_bytes);
    } else {
        sum->disk_bytes = add_amounts(sum->disk_bytes, node->disk_bytes);
        sum->disk_free_bytes = add_amounts(sum->disk_free_bytes, node->disk_free_bytes);
    }
}

/* Nodes read the size at different moments, and that of a pooled file system drifts a little. */
static bool share_one_disk(const struct run *run)
{
    int64_t first = run->nodes[0].disk_bytes;

    for (size_t i = 1; i < run->node_count; i++)
        if (run->nodes[i].disk_bytes == UNKNOWN || llabs(run->nodes[i].disk_bytes - first) > first / 1000)
            return false;
    return run->node_count > 1 && first != UNKNOWN;
}

static void sum_nodes(struct resources *resources)
{
    struct node_resources *total = &resources->total;
    double fullest = -1;

    *total = resources->nodes[0];
    resources->fullest_node = UNKNOWN;
    for (size_t i = 0; i < resources->node_count; i++) {
        if (i)
            add_node(total, &resources->nodes[i], resources->disk_shared);
        if (resources->nodes[i].used_memory_share > fullest) {
            fullest = resources->nodes[i].used_memory_share;
            resources->fullest_node = (int64_t)i;
        }
    }
    int64_t headroom = total->headroom_memory_bytes; /* one node's excess takes nothing from another's room */
    measure_headroom(total, resources->ranks_missing);
    total->headroom_memory_bytes = headroom;
    resources->requested = total->grant.cpus_requested || total->grant.memory_requested;
}

static void add_core_hours(struct resources *resources, const struct node_resources *node, double span_ns)
{
    double hours = resources->ranks_missing ? NAN : span_ns / NS_PER_HOUR;
    double held =
        node->busy_cores > node->grant.cores ? node->grant.cores / node->busy_cores : 1; /* with SMT */

    resources->granted_core_hours += node->grant.cores * hours;
    resources->unused_core_hours += not_negative(node->grant.cores - node->busy_cores) * hours;
    resources->waiting_core_hours +=
        not_negative(node->busy_cores - node->useful_cores - node->outside_cores) * held * hours;
    resources->outside_core_hours += node->outside_cores * held * hours;
}

static void measure_gpus(struct resources *resources, struct node_resources *out,
                         const struct node_gpus *gpus, double span_ns)
{
    out->granted_gpus = gpus->held_count;
    out->used_gpus = gpus->used_count;
    out->busy_gpus = node_busy_gpus(gpus);
    if (!gpus->held_count)
        return;
    /* An instance is an unknown fraction of a GPU. */
    const bool known = !resources->ranks_missing && !(gpus->held & gpus->partitioned);
    const double hours = known ? span_ns / NS_PER_HOUR : NAN, held = (double)gpus->held_count;

    resources->granted_gpu_hours += held * hours;
    resources->busy_gpu_hours += out->busy_gpus * hours;
    resources->wasted_gpu_hours += (held - out->busy_gpus) * hours;
    resources->unused_gpu_hours += out->used_gpus == UNKNOWN ? NAN : (held - (double)out->used_gpus) * hours;
}

/* They are taken to have the same number of hardware threads per core as the first node. */
static void add_idle_nodes(struct resources *resources, const struct run *run, int64_t span_ns)
{
    const struct grant *first = &resources->nodes[0].grant;

    resources->idle = idle_nodes_of(run);
    if (resources->idle.count <= 0)
        return;
    resources->idle_cores = (double)resources->idle.cpus * first->cores / first->cpus;

    double hours = resources->idle_cores * (double)larger(span_ns, 0) / NS_PER_HOUR;
    resources->granted_core_hours += hours;
    resources->unused_core_hours += hours;
}

/* A finished job held every node until its last rank ended. Otherwise nodes were last seen at different
 * times. */
static void measure_nodes(struct resources *resources, const struct run *run, const struct rank_calls *calls)
{
    const bool finished = run->state == RUN_FINISHED;
    struct gpu_time *gpu_times = gpu_times_compute(run);
    int64_t job_ns = UNKNOWN, job_window_ns = UNKNOWN;

    for (size_t i = 0; i < run->node_count; i++) {
        job_ns = larger(job_ns, held_ns(run, &run->nodes[i]));
        job_window_ns = larger(job_window_ns, longest_window_ns(run, &run->nodes[i]));
    }
    for (size_t i = 0; i < run->node_count; i++) {
        struct node_resources *node = &resources->nodes[i];
        int64_t span = finished ? job_ns : held_ns(run, &run->nodes[i]);
        int64_t window = finished ? job_window_ns : longest_window_ns(run, &run->nodes[i]);
        double span_ns = span > 0 ? (double)span : NAN;
        const struct node_gpus gpus = node_gpus_of(run, &run->nodes[i]);

        *node = measure_node(run, &run->nodes[i]);
        measure_cores(node, run, &run->nodes[i], calls, gpu_times, span_ns);
        measure_gpus(resources, node, &gpus, span_ns);
        measure_headroom(node, resources->ranks_missing);
        add_core_hours(resources, node, span_ns);
        resources->window_core_hours +=
            resources->ranks_missing || window <= 0 ? NAN : node->grant.cores * (double)window / NS_PER_HOUR;
    }
    add_idle_nodes(resources, run, job_ns);
    resources->devices = device_totals_of(run);
    resources->uses_gpus = gpu_times || resources->devices.uses_gpus;
    free(gpu_times);
}

static void find_peaks(struct resources *resources, const struct run *run)
{
    const struct process *master = run_rank(run, 0);

    resources->master_peak_bytes = master ? process_peak_bytes(master) : UNKNOWN;
    resources->worker_peak_rank = UNKNOWN;
    for (size_t i = run->process_count; i-- > 0 && resources->total.worker_peak_bytes != UNKNOWN;)
        if (run->processes[i].rank > 0
            && process_peak_bytes(&run->processes[i]) == resources->total.worker_peak_bytes)
            resources->worker_peak_rank = run->processes[i].rank;
}

struct resources *resources_compute(const struct run *run, const struct rank_calls *calls,
                                    const struct scenario *requirements)
{
    struct resources *resources = must_calloc(1, sizeof *resources);

    resources->node_count = run->node_count;
    resources->nodes = must_calloc(run->node_count, sizeof *resources->nodes);
    resources->ranks_missing = run->world_size > (int64_t)run->process_count;
    resources->disk_shared = share_one_disk(run);
    measure_nodes(resources, run, calls);
    sum_nodes(resources);
    find_peaks(resources, run);
    replay_model(resources, run, requirements);
    advise_request(resources, run);
    return resources;
}

void resources_free(struct resources *resources)
{
    if (!resources)
        return;
    plan_free(resources->plan);
    scenario_free(resources->scenario);
    free(resources->over_grant);
    free(resources->request.sbatch);
    free(resources->request.directives);
    free(resources->nodes);
    free(resources);
}
