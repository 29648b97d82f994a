#include "collector/monitor/rows/timeline.h"

int64_t timeline_step_ns(const struct timeline *timeline)
{
    return FIRST_STEP_NS << timeline->doublings;
}

int64_t timeline_due_ns(const struct timeline *timeline)
{
    /* A full timeline is halved first, so its next step ends two of the present ones on. */
    return (int64_t)(timeline->count + (timeline->count == TIMELINE_STEPS ? 2 : 1))
           * timeline_step_ns(timeline);
}

static void halve(struct timeline *timeline)
{
    timeline->count /= 2;
    timeline->doublings++;
    for (size_t i = 0; i < timeline->count; i++) {
        timeline->useful_ns[i] = timeline->useful_ns[2 * i + 1];
        timeline->memory_kib[i] = timeline->memory_kib[2 * i + 1];
    }
}

void timeline_extend(struct timeline *timeline, int64_t elapsed_ns, int64_t useful_ns, uint32_t memory_kib)
{
    for (int64_t due; (due = timeline_due_ns(timeline)) <= elapsed_ns;) {
        double share = (double)(due - timeline->sampled_ns) / (double)(elapsed_ns - timeline->sampled_ns);

        if (timeline->count == TIMELINE_STEPS)
            halve(timeline);
        timeline->useful_ns[timeline->count] =
            timeline->sampled_useful_ns
            + (int64_t)(share * (double)(useful_ns - timeline->sampled_useful_ns));
        timeline->memory_kib[timeline->count++] = memory_kib;
    }
    timeline->sampled_ns = elapsed_ns;
    timeline->sampled_useful_ns = useful_ns;
}

size_t timeline_export(const struct timeline *timeline, uint32_t *useful_permille, uint32_t *memory_kib)
{
    int64_t step = timeline_step_ns(timeline);

    for (size_t i = 0; i < timeline->count; i++) {
        int64_t useful = timeline->useful_ns[i] - (i ? timeline->useful_ns[i - 1] : 0);
        useful_permille[i] = useful < 0      ? 0
                             : useful > step ? 1000
                                             : (uint32_t)((useful * 1000 + step / 2) / step);
        memory_kib[i] = timeline->memory_kib[i];
    }
    return timeline->count;
}
