/* How a job scales, and which parts of its time cost it speed-up. Under perfect scaling every part would take
 * the same core time at any size, so a part's share of the loss is its share of the core time that was added.
 */
#include "analyzer/compare/draft.h"
#include "base/memory.h"
#include "base/units.h"

#include <math.h>
#include <stdlib.h>

#define SECONDS_PER_HOUR 3600.0
#define NOISE_SHARE 0.02       /* of the ideal speed-up */
#define WORTH_NAMING_SHARE 0.2 /* of the loss */

static int compare_points(const void *left, const void *right)
{
    const struct scaling_point *a = left, *b = right;

    if (a->cores != b->cores) /* as unsigned, UNKNOWN sorts last */
        return (uint64_t)a->cores < (uint64_t)b->cores ? -1 : 1;
    return (a->run > b->run) - (a->run < b->run);
}

/* An import has no time to scale. */
static bool sizes_differ(const struct draft *draft)
{
    const struct draft_run *first = NULL;

    for (const struct draft_run *run = draft->runs; run < draft->runs + draft->result.run_count; run++) {
        if (run->cores == UNKNOWN)
            continue;
        first = first ? first : run;
        if (run->cores != first->cores || run->ranks != first->ranks)
            return true;
    }
    return false;
}

static struct scaling_point untimed_point(const struct draft *draft, size_t run)
{
    const struct draft_run *size = &draft->runs[run];
    struct scaling_point point = {
        .run = run, .ranks = size->ranks, .nodes = size->nodes, .cores = size->cores
    };

    point.elapsed_s = point.core_hours = point.speedup = point.efficiency = NAN;
    point.step_speedup = point.lost_speedup = NAN;
    for (enum time_part part = 0; part < PART_COUNT; part++)
        point.parts[part] = (struct scaling_part){ NAN, NAN, NAN };
    point.grew_most = PART_COUNT;
    return point;
}

static void explain_loss(struct scaling_point *point, const struct scaling_point *base)
{
    const double ideal = (double)point->cores / (double)base->cores;
    const double added = point->core_hours - base->core_hours;
    double most = 0, explained = 0;

    point->lost_speedup = ideal - point->speedup;
    for (enum time_part part = 0; part < PART_COUNT; part++) {
        struct scaling_part *own = &point->parts[part];

        own->added_core_hours = own->core_hours - base->parts[part].core_hours;
        if (part == PART_startup || part == PART_after || point->lost_speedup < NOISE_SHARE * ideal)
            continue;
        own->share_of_loss = own->added_core_hours / added;
        explained += own->share_of_loss;
        if (own->share_of_loss > most) {
            most = own->share_of_loss;
            point->grew_most = part;
        }
    }
    if (isnan(explained)) /* a part that is unknown may have grown more */
        point->grew_most = PART_COUNT;
}

static char *name_the_causes(const struct scaling_point *point, const struct scaling_point *base)
{
    enum time_part next = PART_COUNT;
    const struct scaling_part *parts = point->parts;

    for (enum time_part part = 0; part < PART_COUNT; part++)
        if (part != point->grew_most && parts[part].share_of_loss >= WORTH_NAMING_SHARE
            && (next == PART_COUNT || parts[part].share_of_loss > parts[next].share_of_loss))
            next = part;
    const struct label second =
        next == PART_COUNT
            ? as_label("%s", "")
            : as_label(", and %s to %s", as_percent(parts[next].share_of_loss).text, time_part_words[next]);

    return must_format("From %lld to %lld cores the speed-up is %s, not %s: %s of the loss went to %s%s.",
                       (long long)base->cores, (long long)point->cores, as_ratio(point->speedup).text,
                       as_ratio(point->speedup + point->lost_speedup).text,
                       as_percent(parts[point->grew_most].share_of_loss).text,
                       time_part_words[point->grew_most], second.text);
}

void scaling_study(struct draft *draft)
{
    struct comparison *c = &draft->result;
    const struct scaling_point *base = NULL, *largest = NULL, *smaller = NULL;

    if (!sizes_differ(draft))
        return;
    c->scaling = must_calloc(c->run_count, sizeof *c->scaling);
    for (size_t i = 0; i < c->run_count; i++)
        c->scaling[i] = untimed_point(draft, i);
    qsort(c->scaling, c->run_count, sizeof *c->scaling, compare_points);
    for (struct scaling_point *point = c->scaling; point < c->scaling + c->run_count; point++) {
        if (!c->runs[point->run].timed)
            continue;
        base = base ? base : point;
        if (!largest || point->cores > largest->cores) {
            smaller = largest;
            c->timed_sizes++;
        }
        largest = point;
        c->smallest = base->run;
        c->largest = largest->run;
        point->elapsed_s = c->runs[point->run].elapsed_s;
        point->core_hours = point->elapsed_s * (double)point->cores / SECONDS_PER_HOUR;
        point->speedup = base->elapsed_s / point->elapsed_s;
        point->step_speedup = smaller ? smaller->elapsed_s / point->elapsed_s : NAN;
        point->efficiency = point->speedup * (double)base->cores / (double)point->cores;
        for (enum time_part part = 0; part < PART_COUNT; part++)
            point->parts[part].core_hours =
                draft->runs[point->run].part_s[part] * (double)point->cores / SECONDS_PER_HOUR;
        explain_loss(point, base);
    }
    if (largest && largest->cores > base->cores && largest->grew_most != PART_COUNT)
        c->scaling_loss = name_the_causes(largest, base);
}
