#include "analyzer/topology/outliers.h"

#include "analyzer/groups/groups.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* For normal noise this is 4.7 standard deviations: about one rank in 400,000 by chance. */
#define DEVIATIONS 7
#define WORK_SHARE_OF_RUN 0.05
#define MEMORY_BYTES (INT64_C(64) << 20)

/* A value stands out if it is further from the median than `margin`. */
struct norm {
    int64_t median;
    double margin;
};

static int compare_values(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

    return (a > b) - (a < b);
}

/* The lower of two middles, so that of two ranks it is the busier that stands out. */
static int64_t median_of(int64_t *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_values);
    return count ? values[(count - 1) / 2] : 0;
}

/* The median absolute deviation, unlike the standard one, is not widened by the outliers themselves. */
static struct norm norm_of(const int64_t *values, size_t count, double share_of_median, double least)
{
    int64_t *known = must_calloc(count, sizeof *known);
    size_t used = 0;

    for (size_t i = 0; i < count; i++)
        if (values[i] != UNKNOWN)
            known[used++] = values[i];
    int64_t median = median_of(known, used);
    for (size_t i = 0; i < used; i++)
        known[i] = llabs(known[i] - median);
    double spread = DEVIATIONS * (double)median_of(known, used);
    free(known);
    return (struct norm){ median, fmax(spread, fmax(least, share_of_median * (double)median)) };
}

/* `values` is as group->processes. */
static void mark(uint8_t *marks, const int64_t *values, const struct rank_group *group, struct norm norm,
                 uint8_t above, uint8_t below)
{
    for (size_t i = 0; i < group->count; i++) {
        const uint8_t side = values[i] > norm.median ? above : below;

        if (values[i] != UNKNOWN && (double)llabs(values[i] - norm.median) > norm.margin)
            marks[group->processes[i]] |= side;
    }
}

static void mark_work(uint8_t *marks, int64_t *values, const struct analysis *analysis,
                      const struct rank_group *group)
{
    const struct balance *balance = analysis->balance;
    const struct tree *tree = analysis->tree;

    if (tree->elapsed_ns < SHORTEST_JUDGED_NS || balance->basis == BASIS_NO_OVERLAP)
        return;
    for (size_t i = 0; i < group->count; i++)
        values[i] = balance->measured ? balance->ranks[group->processes[i]].useful_ns
                                      : tree->processes[group->processes[i]].time_ns;
    struct norm norm = norm_of(values, group->count, 0.1, WORK_SHARE_OF_RUN * (double)tree->elapsed_ns);
    mark(marks, values, group, norm, OUTLIER_MORE_WORK, OUTLIER_LESS_WORK);
}

static void mark_memory(uint8_t *marks, int64_t *values, const struct run *run,
                        const struct rank_group *group)
{
    for (size_t i = 0; i < group->count; i++)
        values[i] = run->processes[group->processes[i]].peak_rss_bytes;
    mark(marks, values, group, norm_of(values, group->count, 0.5, MEMORY_BYTES), OUTLIER_MEMORY, 0);
}

uint8_t *outliers_compute(const struct analysis *analysis)
{
    const struct status_group *odd = analysis->status->odd;
    uint8_t *marks = must_calloc(analysis->run->process_count, sizeof *marks);
    int64_t *values = must_calloc(analysis->run->process_count, sizeof *values);

    for (size_t i = 0; i < analysis->groups->count; i++) {
        mark_work(marks, values, analysis, &analysis->groups->items[i]);
        mark_memory(marks, values, analysis->run, &analysis->groups->items[i]);
    }
    for (size_t i = 0; odd && i < odd->process_count; i++)
        marks[odd->processes[i]] |= OUTLIER_ACTIVITY;
    free(values);
    return marks;
}
