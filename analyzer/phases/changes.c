/* The series is cut into the 2, 3, 4... stretches that fit it best, and the finest cut wins in which every
 * stretch stands out from its neighbours. docs/phases-and-groups.md gives the reasons for the thresholds. */
#include "analyzer/phases/changes.h"

#include <math.h>

#define LEAST_CONTRAST 0.15
#define LEAST_WEIGHT 0.015 /* contrast times the shorter stretch's share of the run */
#define NOISE_DEVIATIONS 5
#define SWING_RATIO 2
#define BLEND_STEPS 2 /* a change may smear over this many, as ranks leave MPI_Init at different moments */

struct series_fit {
    const struct level *steps;
    size_t count;
    struct disturbance disturbance;
    /* For the first `end` steps in `cuts` + 1 stretches: the least squared error, and the last start. */
    double error[MAX_PHASES][MAX_LEVELS + 1];
    size_t start[MAX_PHASES][MAX_LEVELS + 1];
};

struct stretch {
    size_t first, end;
    size_t core_first, core_end; /* without the steps in which it may begin and end, if it has others */
    struct level level;          /* of the core */
};

static double distance(struct level a, struct level b)
{
    return hypot(a.mean - b.mean, a.max - b.max);
}

static struct level level_of(const struct level *steps, size_t first, size_t end)
{
    struct level sum = { 0 };

    for (size_t i = first; i < end; i++) {
        sum.mean += steps[i].mean;
        sum.max += steps[i].max;
    }
    return (struct level){ sum.mean / (double)(end - first), sum.max / (double)(end - first) };
}

static double squared_error(const struct level *steps, size_t first, size_t end)
{
    struct level level = level_of(steps, first, end);
    double sum = 0;

    for (size_t i = first; i < end; i++) {
        double mean = steps[i].mean - level.mean, max = steps[i].max - level.max;

        sum += mean * mean + max * max;
    }
    return sum;
}

static void fit_stretches(struct series_fit *fit)
{
    for (size_t end = 1; end <= fit->count; end++) {
        for (size_t cuts = 0; cuts < MAX_PHASES; cuts++)
            fit->error[cuts][end] = cuts ? INFINITY : squared_error(fit->steps, 0, end);
        for (size_t start = 1; start < end; start++) {
            double last = squared_error(fit->steps, start, end);

            for (size_t cuts = 1; cuts < MAX_PHASES; cuts++)
                if (fit->error[cuts - 1][start] + last < fit->error[cuts][end]) {
                    fit->error[cuts][end] = fit->error[cuts - 1][start] + last;
                    fit->start[cuts][end] = start;
                }
        }
    }
}

static void best_stretches(const struct series_fit *fit, size_t cuts, struct stretch *stretches)
{
    for (size_t i = cuts + 1, end = fit->count; i-- > 0; end = stretches[i].first) {
        struct stretch *s = &stretches[i];

        s->first = fit->start[i][end];
        s->end = end;
        s->core_first = s->first + (i > 0);
        s->core_end = end - (i < cuts);
        if (s->core_first >= s->core_end) {
            s->core_first = s->first;
            s->core_end = end;
        }
        s->level = level_of(fit->steps, s->core_first, s->core_end);
    }
}

static size_t length_of(const struct stretch *s)
{
    return s->end - s->first;
}

/* How far any `length` steps of the stretch's core stray from its level. */
static double swing_of(const struct level *steps, const struct stretch *s, size_t length)
{
    double most = 0;

    for (size_t first = s->core_first; first + length <= s->core_end; first++)
        most = fmax(most, distance(level_of(steps, first, first + length), s->level));
    return most;
}

static bool is_serial(const struct series_fit *fit, struct level level)
{
    return level.mean <= fit->disturbance.serial_balance * level.max;
}

static bool is_disturbance(const struct series_fit *fit, const struct stretch *a, const struct stretch *b)
{
    const struct stretch *lower = a->level.mean < b->level.mean ? a : b;
    double lost = fabs(a->level.mean - b->level.mean) * (double)length_of(lower) / (double)fit->count;

    return lost < fit->disturbance.share && !is_serial(fit, a->level) && !is_serial(fit, b->level);
}

/* The shorter stretch must be unlike anything as long within the longer one: a checkpoint that comes
 * again is no phase. */
static bool stands_out(const struct series_fit *fit, const struct stretch *a, const struct stretch *b)
{
    const struct stretch *shorter = length_of(a) < length_of(b) ? a : b, *longer = shorter == a ? b : a;
    double contrast = distance(a->level, b->level);
    double variance = (squared_error(fit->steps, a->core_first, a->core_end)
                       + squared_error(fit->steps, b->core_first, b->core_end))
                      / fmax((double)(a->core_end - a->core_first + b->core_end - b->core_first) - 2, 1);
    double noise = sqrt(variance * (1 / (double)length_of(a) + 1 / (double)length_of(b)));

    return fmax(fabs(a->level.mean - b->level.mean), fabs(a->level.max - b->level.max)) >= LEAST_CONTRAST
           && contrast * (double)length_of(shorter) >= LEAST_WEIGHT * (double)fit->count
           && contrast >= NOISE_DEVIATIONS * noise
           && contrast >= SWING_RATIO * swing_of(fit->steps, longer, length_of(shorter));
}

/* How much of `level` is `before` rather than `after`, from 0 to 1. */
static double share_before(struct level level, struct level before, struct level after)
{
    double mean = before.mean - after.mean, max = before.max - after.max;
    double along = (level.mean - after.mean) * mean + (level.max - after.max) * max;

    return fmin(fmax(along / (mean * mean + max * max), 0), 1);
}

/* A few steps that lie between their neighbours' levels are the change from one to the other. */
static bool is_blend(const struct stretch *s)
{
    double direct = distance(s[-1].level, s[1].level);

    return length_of(s) <= BLEND_STEPS
           && distance(s[-1].level, s->level) + distance(s->level, s[1].level) < direct + LEAST_CONTRAST;
}

/* What comes three times is a cycle. */
static bool recurs(const struct stretch *stretches, size_t count, size_t which)
{
    size_t alike = 0;

    for (size_t i = 0; i < count; i++)
        alike += distance(stretches[i].level, stretches[which].level) < LEAST_CONTRAST;
    return alike >= 3;
}

static bool are_phases(const struct series_fit *fit, const struct stretch *stretches, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool last = i + 1 == count;

        if (recurs(stretches, count, i) || (!last && !stands_out(fit, &stretches[i], &stretches[i + 1]))
            || (i > 0 && !last && is_blend(&stretches[i])))
            return false;
    }
    return true;
}

/* The change lies in the step before the cut or the one after it, which is then a mixture of both levels. */
static double moment_of_change(const struct level *steps, const struct stretch *a, const struct stretch *b)
{
    return (double)a->end - 1 + share_before(steps[a->end - 1], a->level, b->level)
           + share_before(steps[b->first], a->level, b->level);
}

size_t find_changes(const struct level *steps, size_t count, struct disturbance disturbance,
                    double changes[MAX_PHASES - 1])
{
    struct series_fit fit = { .steps = steps, .count = count, .disturbance = disturbance };
    struct stretch stretches[MAX_PHASES];

    fit_stretches(&fit);
    for (size_t cuts = MAX_PHASES - 1; cuts > 0; cuts--) {
        if (cuts >= count)
            continue;
        best_stretches(&fit, cuts, stretches);
        if (!are_phases(&fit, stretches, cuts + 1))
            continue;
        size_t kept = 0;

        for (size_t i = 0; i < cuts; i++)
            if (!is_disturbance(&fit, &stretches[i], &stretches[i + 1]))
                changes[kept++] = moment_of_change(steps, &stretches[i], &stretches[i + 1]);
        return kept;
    }
    return 0;
}
