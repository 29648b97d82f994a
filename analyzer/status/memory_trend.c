#include "analyzer/status/memory_trend.h"

#include "analyzer/resources/grant.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define SPANS 4           /* into which the last quarter of the timeline is cut */
#define LEAST_GROWTH 0.02 /* of the node's memory over that quarter; less is an allocator's drift */
#define LEAST_GROWTH_BYTES (1 << 20)

/* With its steps, but no bytes yet. */
static struct memory_series empty_series(const struct run *run, const struct node *node)
{
    struct memory_series series = { .step_ns = UNKNOWN };
    int64_t end_ns = 0;

    for (size_t i = 0; i < node->process_count; i++) {
        const struct process *p = &run->processes[node->processes[i]];

        if (!p->memory_kib.count || p->step_ns <= 0)
            return (struct memory_series){ .step_ns = UNKNOWN };
        series.step_ns = MAX(series.step_ns, p->step_ns);
        end_ns = MAX(end_ns, p->step_ns * (int64_t)p->memory_kib.count);
    }
    series.count = (size_t)(end_ns / series.step_ns);
    return series;
}

static void add_process(struct memory_series *series, const struct process *p)
{
    if (!series->count)
        return;
    const size_t merged = (size_t)MIN(series->step_ns / p->step_ns, TIMELINE_STEPS);
    const uint32_t *kib = process_series(p, &p->memory_kib);

    for (size_t step = 0; step < series->count; step++)
        series->bytes[step] += 1024.0 * kib[MIN((step + 1) * merged, p->memory_kib.count) - 1];
}

struct memory_series node_memory_series(const struct run *run, const struct node *node)
{
    struct memory_series series = empty_series(run, node);

    for (size_t i = 0; i < node->process_count; i++)
        add_process(&series, &run->processes[node->processes[i]]);
    return series;
}

/* One jump is an allocation, and growth that has stopped is over. */
static bool is_climbing(const double *first, size_t stride)
{
    double now = first[SPANS * stride], growth = now - first[0];
    size_t rises = 0, last_rise = 0;

    for (size_t i = 1; i <= SPANS; i++) {
        if (first[i * stride] - first[(i - 1) * stride] >= growth / (2 * SPANS)) {
            rises++;
            last_rise = i;
        }
    }
    return growth >= fmax(LEAST_GROWTH * now, LEAST_GROWTH_BYTES) && rises >= 2 && last_rise >= SPANS - 1;
}

static void follow_node(struct node_status *status, const struct run *run, const struct node *node,
                        struct memory_series series)
{
    status->limit_bytes = grant_of_node(run, node).memory_bytes;
    status->memory_bytes = status->full_in_ns = UNKNOWN;
    status->growth_bytes_per_s = NAN;
    if (!series.count)
        return;
    const double *now = &series.bytes[series.count - 1];

    status->memory_bytes = llround(fmin(*now, (double)RUN_MAX_AMOUNT));
    if (series.count <= SPANS)
        return;
    size_t stride = MAX(series.count / 4 / SPANS, 1);
    const double *first = now - SPANS * stride;

    status->growth_bytes_per_s = (*now - *first) / ((double)(SPANS * stride) * (double)series.step_ns / 1e9);
    status->climbing = is_climbing(first, stride);
    if (status->climbing && status->limit_bytes != UNKNOWN) {
        double seconds = fmax((double)status->limit_bytes - *now, 0) / status->growth_bytes_per_s;
        status->full_in_ns = llround(fmin(seconds * 1e9, (double)RUN_MAX_NS));
    }
}

static double fullness(const struct node_status *node)
{
    return (double)node->memory_bytes / (node->limit_bytes > 0 ? (double)node->limit_bytes : 0x1p62);
}

static bool is_tighter(const struct node_status *a, const struct node_status *b)
{
    if (a->climbing != b->climbing)
        return a->climbing;
    if (a->full_in_ns != b->full_in_ns)
        return (uint64_t)a->full_in_ns < (uint64_t)b->full_in_ns; /* UNKNOWN is last */
    return fullness(a) > fullness(b);
}

void status_add_memory_trend(struct status *status, const struct run *run)
{
    struct memory_series *series = must_calloc(run->node_count, sizeof *series);

    /* In the order of the processes, in which a large run's file has them, however they were dealt to nodes.
     */
    for (size_t i = 0; i < run->node_count; i++)
        series[i] = empty_series(run, &run->nodes[i]);
    for (size_t i = 0; i < run->process_count; i++)
        add_process(&series[run->processes[i].node], &run->processes[i]);
    for (size_t i = 0; i < run->node_count; i++) {
        follow_node(&status->nodes[i], run, &run->nodes[i], series[i]);
        if (is_tighter(&status->nodes[i], &status->nodes[status->tightest_node]))
            status->tightest_node = i;
    }
    free(series);
}
