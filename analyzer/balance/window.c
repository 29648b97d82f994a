/* Which stretch of the run is judged. Ranks of an unfinished run were last seen at different moments, and
 * their raw useful times would show an imbalance that the job never had. */
#include "analyzer/balance/parts.h"
#include "base/memory.h"

#include <sys/param.h>

#define NEGLIGIBLE_SPREAD 100 /* windows within a hundredth of each other are compared whole */

static bool is_timed(const struct process *p)
{
    return process_useful_ns(p) != UNKNOWN;
}

int64_t balance_coarsest_step_ns(const struct run *run)
{
    int64_t coarsest = 0;

    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++)
        if (is_timed(p) && p->useful_permille.count)
            coarsest = MAX(coarsest, p->step_ns);
    return coarsest;
}

/* Ends on a step of every timeline, so that nothing is interpolated. */
static int64_t common_window_ns(const struct run *run, int64_t shortest)
{
    int64_t step = balance_coarsest_step_ns(run), covered = shortest;

    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++)
        if (is_timed(p) && process_window_ns(p) >= shortest)
            covered = MIN(covered, timeline_span_ns(p));
    return step ? covered / step * step : 0;
}

static struct rank_balance times_until(const struct process *p, int64_t until_ns)
{
    if (!is_timed(p))
        return (struct rank_balance){ UNKNOWN, UNKNOWN };
    if (process_window_ns(p) <= until_ns || timeline_span_ns(p) < until_ns)
        return (struct rank_balance){ MIN(process_useful_ns(p), until_ns), p->mpi_ns };

    const uint32_t *steps = process_series(p, &p->useful_permille);
    double permille = 0;

    for (int64_t i = 0; i < until_ns / p->step_ns; i++)
        permille += steps[i];
    int64_t useful = MIN(llround(permille * (double)p->step_ns / 1000), until_ns);
    return (struct rank_balance){ useful, until_ns - useful };
}

static void choose_basis(struct balance *balance, const struct run *run)
{
    int64_t longest = UNKNOWN, shortest_unfinished = INT64_MAX;
    bool interrupted = false;

    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        if (!is_timed(p))
            continue;
        longest = MAX(longest, process_window_ns(p));
        interrupted |= p->ending == ENDING_UNSEEN || p->ending == ENDING_ABORTED;
        if (p->ending != ENDING_FINALIZED)
            shortest_unfinished = MIN(shortest_unfinished, process_window_ns(p));
    }
    balance->elapsed_ns = longest;
    balance->basis = longest == UNKNOWN ? BASIS_NO_TIMES : BASIS_WHOLE_RUN;
    if (interrupted && longest - shortest_unfinished > longest / NEGLIGIBLE_SPREAD) {
        int64_t common = common_window_ns(run, shortest_unfinished);

        balance->elapsed_ns = common ? common : UNKNOWN;
        balance->basis = common ? BASIS_COMMON_WINDOW : BASIS_NO_OVERLAP;
    }
}

void balance_choose_window(struct balance *balance, const struct run *run)
{
    choose_basis(balance, run);
    balance->ranks = must_calloc(run->process_count, sizeof *balance->ranks);
    for (size_t i = 0; i < run->process_count; i++)
        balance->ranks[i] = balance->elapsed_ns == UNKNOWN
                                ? (struct rank_balance){ UNKNOWN, UNKNOWN }
                                : times_until(&run->processes[i], balance->elapsed_ns);
}
