#include "analyzer/balance/bands.h"

static void raise_to(int64_t *percent, const struct process *p, const struct balance_timeline *timeline)
{
    double shares[TIMELINE_STEPS + 1];
    int64_t window = process_window_ns(p);

    process_useful_shares(p, timeline->step_ns, shares);
    for (size_t step = 0; step < timeline->step_count && (int64_t)step * timeline->step_ns < window; step++) {
        int64_t useful = (int64_t)(100 * shares[step] + 0.5);

        if (useful > percent[step])
            percent[step] = useful;
    }
}

void band_useful_percent(const struct run *run, const struct balance *balance, size_t first, size_t count,
                         int64_t percent[TIMELINE_STEPS])
{
    for (size_t step = 0; step < TIMELINE_STEPS; step++)
        percent[step] = UNKNOWN;
    for (size_t i = first; i < first + count && i < run->process_count; i++)
        if (balance->ranks[i].useful_ns != UNKNOWN && run->processes[i].useful_permille.count)
            raise_to(percent, &run->processes[i], &balance->timeline);
}
