/* Balance step by step. When the busiest rank changes, every rank waits in turn: the totals then look even,
 * and the loss shows up as communication. */
#include "analyzer/balance/parts.h"

#include <string.h>
#include <sys/param.h>

#define MOVING_SHARE 20   /* a twentieth of the run */
#define SHORTEST_REST 0.3 /* of a step; what is left of the run after the timeline is noise if shorter */

/* A rank that ended early may lack its last part of a step, but no more. */
static size_t count_steps(const struct balance *balance, const struct run *run, int64_t step_ns)
{
    int64_t end = 0;

    for (size_t i = 0; i < balance->measured; i++)
        end = MAX(end, timeline_span_ns(&run->processes[balance->order[i]]));
    end = MIN(end, balance->elapsed_ns);
    for (size_t i = 0; i < run->process_count; i++) {
        const struct process *p = &run->processes[i];

        if (balance->ranks[i].useful_ns != UNKNOWN && process_window_ns(p) - timeline_span_ns(p) > step_ns)
            end = MIN(end, timeline_span_ns(p));
    }
    return (size_t)MIN(end / step_ns, TIMELINE_STEPS);
}

static double rest_steps(const struct balance *balance)
{
    const struct balance_timeline *timeline = &balance->timeline;
    const double rest =
        (double)balance->elapsed_ns / (double)timeline->step_ns - (double)timeline->step_count;

    return balance->basis == BASIS_WHOLE_RUN && rest >= SHORTEST_REST && rest < 1 ? rest : 0;
}

void process_useful_shares(const struct process *p, int64_t step_ns, double shares[TIMELINE_STEPS + 1])
{
    size_t merged = p->step_ns > 0 ? (size_t)MAX(step_ns / p->step_ns, 1) : 1, step = 0;
    double weight = 0.001 / (double)merged, listed = 0;
    const uint32_t *permille = process_series(p, &p->useful_permille);

    memset(shares, 0, (TIMELINE_STEPS + 1) * sizeof *shares);
    for (; merged == 1 && step < p->useful_permille.count; step++) /* as for nearly every rank */
        listed += shares[step] = weight * permille[step];
    for (size_t i = step, filled = 0; i < p->useful_permille.count; i++) {
        shares[step] += weight * permille[i];
        listed += weight * permille[i];
        if (++filled == merged) {
            filled = 0;
            step++;
        }
    }
    double tail = (double)process_useful_ns(p) / (double)step_ns - listed;
    shares[step] = fmin(shares[step] + fmax(tail, 0), 1);
}

/* Returns the rank's useful time, in steps. */
static double add_rank(struct balance_timeline *timeline, const struct run *run, size_t process)
{
    double shares[TIMELINE_STEPS + 1], sum = 0;

    process_useful_shares(&run->processes[process], timeline->step_ns, shares);
    for (size_t i = 0; i < timeline->step_count; i++) {
        struct balance_step *step = &timeline->steps[i];

        if (shares[i] > step->max_useful) {
            step->max_useful = shares[i];
            step->busiest = process;
        }
        step->min_useful = MIN(step->min_useful, shares[i]);
        step->mean_useful += shares[i];
        sum += shares[i];
    }
    if (timeline->rest_steps > 0) {
        const double rest = fmin(shares[timeline->step_count] / timeline->rest_steps, 1);

        timeline->rest.mean_useful += rest;
        timeline->rest.max_useful = fmax(timeline->rest.max_useful, rest);
    }
    return sum;
}

void balance_add_timeline(struct balance *balance, const struct run *run)
{
    struct balance_timeline *timeline = &balance->timeline;
    int64_t step_ns = balance->measured ? balance_coarsest_step_ns(run) : 0;
    size_t step_count = step_ns ? count_steps(balance, run, step_ns) : 0;
    double slowest_rank = 0, means = 0, maxima = 0;

    *timeline = (struct balance_timeline){ .step_ns = UNKNOWN, .load_balance = NAN, .moving_ns = UNKNOWN };
    if (!step_count)
        return;
    timeline->step_ns = step_ns;
    timeline->step_count = step_count;
    timeline->rest_steps = rest_steps(balance);
    for (size_t i = 0; i < step_count; i++)
        timeline->steps[i] = (struct balance_step){ .min_useful = 1, .busiest = balance->slowest };
    for (size_t i = 0; i < run->process_count; i++)
        if (balance->ranks[i].useful_ns != UNKNOWN)
            slowest_rank = fmax(slowest_rank, add_rank(timeline, run, i));
    for (size_t i = 0; i < step_count; i++) {
        timeline->steps[i].mean_useful /= (double)balance->measured;
        timeline->steps[i].load_balance =
            share_of(timeline->steps[i].mean_useful, timeline->steps[i].max_useful);
        means += timeline->steps[i].mean_useful;
        maxima += timeline->steps[i].max_useful;
    }
    timeline->rest.mean_useful /= (double)balance->measured;
    timeline->load_balance = share_of(means, maxima);
    timeline->moving_ns = llround(fmax(maxima - slowest_rank, 0) * (double)step_ns);
    timeline->moves = timeline->moving_ns >= balance->elapsed_ns / MOVING_SHARE;
}
