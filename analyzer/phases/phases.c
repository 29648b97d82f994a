#include "analyzer/phases/phases.h"

#include "analyzer/phases/changes.h"
#include "analyzer/thresholds.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

#define EDGE 0.05 /* of a step: so little of another phase does not spoil it */
#define SERIAL_BUSY_SHARE 0.5
#define SERIAL_REST_RATIO 0.15
#define SERIAL_FEW 8 /* one rank in so many */
#define RANKS_HELD_UP 4
#define MARGIN_SHARE \
    0.15 /* of the run: so much may go before a set-up, as for loading modules, or after the solve */

/* The timeline, with what is left of the run as a shorter step at its end. */
struct steps {
    const struct run *run;
    const struct balance *balance;
    size_t count;
    double end; /* in steps */
};

static struct steps steps_of(const struct run *run, const struct balance *balance)
{
    const size_t whole = balance->timeline.step_count;
    const double rest = balance->timeline.rest_steps;

    return (struct steps){ run, balance, whole + (rest > 0), (double)whole + rest };
}

static double length_of(const struct steps *steps, size_t step)
{
    return fmin(steps->end - (double)step, 1);
}

/* Returns false if the rank has no times. */
static bool read_shares(const struct steps *steps, size_t process, double shares[MAX_LEVELS])
{
    size_t last = steps->count - 1;

    if (steps->balance->ranks[process].useful_ns == UNKNOWN)
        return false;
    process_useful_shares(&steps->run->processes[process], steps->balance->timeline.step_ns, shares);
    shares[last] = fmin(shares[last] / length_of(steps, last), 1);
    return true;
}

/* The steps that a phase's figures come from. One that it shares with a neighbour would blur them. */
struct span {
    size_t first, end;
};

static struct span span_of(const struct steps *steps, double from, double to)
{
    struct span span = { (size_t)ceil(fmax(from - EDGE, 0)),
                         to >= steps->end ? steps->count : (size_t)(to + EDGE) };

    if (span.first < span.end)
        return span;
    size_t middle = (size_t)fmin((from + to) / 2, (double)steps->count - 1);

    return (struct span){ middle, middle + 1 };
}

static double share_in(const struct steps *steps, struct span span, const double *shares)
{
    double last = length_of(steps, span.end - 1), sum = shares[span.end - 1] * last;

    for (size_t i = span.first; i + 1 < span.end; i++)
        sum += shares[i];
    return sum / ((double)(span.end - 1 - span.first) + last);
}

static void read_levels(const struct steps *steps, struct level *levels)
{
    const struct balance_timeline *timeline = &steps->balance->timeline;

    for (size_t i = 0; i < steps->count; i++) {
        const struct balance_step *step = i < timeline->step_count ? &timeline->steps[i] : &timeline->rest;

        levels[i] = (struct level){ .mean = step->mean_useful, .max = step->max_useful };
    }
}

/* `useful` has each process's useful share of the phase, or a negative number. */
static void judge(struct phase *phase, const float *useful, size_t processes, size_t measured)
{
    /* In the main phase, ranks with even a little work have their share of it. */
    double sum = 0, rest = 0, rest_ratio = phase->is_main ? IDLE_RANK_RATIO : SERIAL_REST_RATIO;

    for (size_t i = 0; i < processes; i++) {
        sum += fmax(useful[i], 0);
        phase->busiest = useful[i] > useful[phase->busiest] ? i : phase->busiest;
    }
    double most = useful[phase->busiest], mean = sum / (double)measured;

    for (size_t i = 0; i < processes; i++) {
        phase->working += useful[i] >= most / 2;
        rest += useful[i] >= most / 2 ? 0 : fmax(useful[i], 0);
    }
    phase->load_balance = most > 0 ? mean / most : NAN;
    phase->communication_efficiency = most;
    phase->parallel_efficiency = mean;
    phase->saving_ns = llround(fmax(most - mean, 0) * (double)(phase->to_ns - phase->from_ns));
    phase->serial =
        phase->working < measured && (phase->working == 1 || phase->working * SERIAL_FEW <= measured)
        && most >= SERIAL_BUSY_SHARE && rest <= rest_ratio * most * (double)(measured - phase->working);
}

static void measure_phases(struct phases *phases, const struct steps *steps, const double *bounds)
{
    size_t processes = steps->run->process_count;
    float *useful = must_calloc(phases->count * processes, sizeof *useful);
    struct span spans[MAX_PHASES];
    double shares[MAX_LEVELS];

    for (size_t i = 0; i < phases->count; i++)
        spans[i] = span_of(steps, bounds[i], bounds[i + 1]);
    for (size_t process = 0; process < processes; process++) {
        bool timed = read_shares(steps, process, shares);

        for (size_t i = 0; i < phases->count; i++)
            useful[i * processes + process] = timed ? (float)share_in(steps, spans[i], shares) : -1;
    }
    for (size_t i = 0; i < phases->count; i++)
        judge(&phases->items[i], &useful[i * processes], processes, steps->balance->measured);
    free(useful);
}

static void place_in_run(struct phase *phase, double elapsed_ns)
{
    double from = (double)phase->from_ns / elapsed_ns, to = (double)phase->to_ns / elapsed_ns;

    phase->opens = phase->from_ns == 0 || (from < MARGIN_SHARE && to < 1 - MARGIN_SHARE);
    phase->is_main = !phase->opens && to - from > 0.5 && to >= 1 - MARGIN_SHARE;
}

/* The only phase has the run's own figures, which are exact. */
static void take_whole_run(struct phase *phase, const struct run *run, const struct balance *balance)
{
    float *useful = must_calloc(run->process_count, sizeof *useful);

    for (size_t i = 0; i < run->process_count; i++)
        useful[i] = (float)((double)balance->ranks[i].useful_ns / (double)balance->elapsed_ns);
    judge(phase, useful, run->process_count, balance->measured);
    free(useful);
    phase->load_balance = balance->load_balance;
    phase->communication_efficiency = balance->communication_efficiency;
    phase->parallel_efficiency = balance->parallel_efficiency;
    phase->saving_ns = balance->saving_ns;
    phase->busiest = balance->slowest;
}

/* A rank that has lost its CPU holds up the others. Among many ranks, the delays overlap. */
double disturbed_share(const struct balance *balance)
{
    return fmin((double)balance->measured, RANKS_HELD_UP) * fmax(balance->cpu_wait_share, 0);
}

static struct disturbance disturbance_of(const struct balance *balance)
{
    double working = fmax(1 / (double)balance->measured, 1.0 / SERIAL_FEW);

    return (struct disturbance){ disturbed_share(balance), working + SERIAL_REST_RATIO * (1 - working) };
}

struct phases *phases_compute(const struct run *run, const struct balance *balance)
{
    struct phases *phases = must_calloc(1, sizeof *phases);
    struct level levels[MAX_LEVELS] = { 0 };
    double bounds[MAX_PHASES + 1] = { 0 }; /* in steps */

    if (!balance->timeline.step_count || isnan(balance->load_balance))
        return phases;
    struct steps steps = steps_of(run, balance);

    read_levels(&steps, levels);
    phases->count =
        1 + (balance->too_short ? 0 : find_changes(levels, steps.count, disturbance_of(balance), bounds + 1));
    bounds[phases->count] = steps.end;
    for (size_t i = 1; i < phases->count; i++) {
        bounds[i] = fmin(fmax(bounds[i], bounds[i - 1]), steps.end);
        phases->items[i - 1].to_ns = phases->items[i].from_ns =
            llround(bounds[i] * (double)balance->timeline.step_ns);
    }
    phases->items[phases->count - 1].to_ns = balance->elapsed_ns;
    for (size_t i = 0; i < phases->count; i++)
        place_in_run(&phases->items[i], (double)balance->elapsed_ns);
    if (phases->count == 1)
        take_whole_run(phases->items, run, balance);
    else
        measure_phases(phases, &steps, bounds);
    return phases;
}
