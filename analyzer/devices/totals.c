#include "analyzer/devices/totals.h"

#include <string.h>
#include <sys/param.h>

size_t count_ranks_on_gpus(const struct run *run, const struct node_gpus *gpus, size_t ranks[RUN_MAX_DEVICES])
{
    const struct node *node = gpus->node;
    size_t most = 0;

    memset(ranks, 0, RUN_MAX_DEVICES * sizeof *ranks);
    for (size_t i = 0; node->gpu_count && i < node->process_count; i++) {
        const device_set works_on = rank_gpus_of(gpus, &run->processes[node->processes[i]]).works_on;

        if (set_count(works_on) == 1 && ++ranks[set_first(works_on)] > most)
            most++;
    }
    return most;
}

double node_busy_gpus(const struct node_gpus *gpus)
{
    double busy = 0;

    if (gpus->held_count != (int64_t)set_count(gpus->held) || gpus->held & gpus->partitioned)
        return NAN;
    EACH_DEVICE (gpu, gpus->held)
        busy += gpu_job_utilization(gpus, gpu);
    return busy;
}

struct tally {
    struct device_totals totals;
    size_t held, in_use;
    double busy;
};

static void add_use(struct tally *tally, const struct gpu *gpu, double busy)
{
    struct device_totals *totals = &tally->totals;

    tally->in_use++;
    tally->busy += busy;
    totals->least_busy = fmin(totals->least_busy, busy);
    totals->most_busy = fmax(totals->most_busy, busy);
    if (gpu->peak_memory_bytes > totals->peak_memory_bytes) {
        totals->peak_memory_bytes = gpu->peak_memory_bytes;
        totals->memory_bytes = gpu->memory_bytes;
    }
}

static void add_gpus(struct tally *tally, const struct node_gpus *gpus)
{
    struct device_totals *totals = &tally->totals;

    EACH_DEVICE (i, (gpus->held & ~gpus->idle) | gpus->unsure)
        totals->unmeasured = totals->unmeasured ? totals->unmeasured : gpus->node->gpus[i].unmeasured;
    EACH_DEVICE (i, gpus->held) {
        const struct gpu *gpu = &gpus->node->gpus[i];

        if (!tally->held++)
            totals->model = gpu->model;
        else if (totals->model && (!gpu->model || strcmp(totals->model, gpu->model) != 0))
            totals->model = NULL;
        totals->gpu_joules += joules_of(gpus, gpu->energy_mj, gpu->energy_ns);
        if (!set_has(gpus->idle, i))
            add_use(tally, gpu, gpu_job_utilization(gpus, i));
    }
    if (gpus->held_count != (int64_t)set_count(gpus->held) || gpus->held & gpus->partitioned)
        totals->gpu_joules = NAN;
}

static bool any_rank_may_use(const struct run *run, const struct node_gpus *gpus)
{
    const struct node *node = gpus->node;

    for (size_t i = 0; (node->gpu_count || gpus->requested) && i < node->process_count; i++)
        if (rank_gpus_of(gpus, &run->processes[node->processes[i]]).may_use)
            return true;
    return false;
}

struct device_totals device_totals_of(const struct run *run)
{
    struct tally tally = { .totals = { .least_busy = NAN,
                                       .most_busy = NAN,
                                       .peak_memory_bytes = UNKNOWN,
                                       .memory_bytes = UNKNOWN } };
    struct device_totals *totals = &tally.totals;
    size_t ranks[RUN_MAX_DEVICES], most_ranks = 0;

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        const struct node_gpus gpus = node_gpus_of(run, node);
        const size_t most = count_ranks_on_gpus(run, &gpus, ranks);

        most_ranks = MAX(most_ranks, most);
        totals->has_gpus |= gpus.held_count != 0;
        totals->uses_gpus = totals->uses_gpus || any_rank_may_use(run, &gpus);
        totals->requested |= gpus.requested;
        totals->partitioned |= (gpus.held & gpus.partitioned) != 0;
        totals->cpu_joules += joules_of(&gpus, node->cpu_energy_mj, node->energy_ns);
        totals->node_joules += joules_of(&gpus, node->energy_mj, node->energy_ns);
        add_gpus(&tally, &gpus);
    }
    totals->most_ranks = most_ranks ? (int64_t)most_ranks : UNKNOWN;
    totals->mean_busy = tally.in_use ? tally.busy / (double)tally.in_use : NAN;
    if (isnan(totals->mean_busy))
        totals->least_busy = totals->most_busy = NAN;
    if (!tally.held)
        totals->gpu_joules = NAN;
    return *totals;
}
