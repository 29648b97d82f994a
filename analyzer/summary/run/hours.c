#include "analyzer/summary/run/hours.h"

#include <math.h>
#include <stdbool.h>

static double measured(struct hours hours)
{
    return hours.useful + hours.lost + hours.unused;
}

static bool is_unknown(struct hours hours)
{
    return hours.unmeasured > 0 && measured(hours) == 0;
}

double hours_held(struct hours hours)
{
    return measured(hours) + hours.unmeasured;
}

double hours_useful(struct hours hours)
{
    return is_unknown(hours) ? NAN : hours.useful;
}

double hours_wasted(struct hours hours)
{
    return is_unknown(hours) ? NAN : hours.lost + hours.unused;
}

double hours_wasted_share(struct hours hours)
{
    return measured(hours) > 0 ? hours_wasted(hours) / measured(hours) : NAN;
}

void hours_add(struct hours *sum, struct hours more, double factor)
{
    sum->useful += factor * more.useful;
    sum->lost += factor * more.lost;
    sum->unused += factor * more.unused;
    sum->unmeasured += factor * more.unmeasured;
}

struct hours hours_fit(struct hours sum, double held)
{
    const double used = sum.useful + sum.lost, room = fmax(held - used, 0);
    const double factor = used > held ? held / used : 1;

    /* Room that looks free may be that of ranks that left no record, unless a launch saw that it was free. */
    const double unmeasured = sum.unmeasured > 0 ? fmax(fmin(room, sum.unmeasured), room - sum.unused) : 0;

    return (struct hours){ factor * sum.useful, factor * sum.lost, room - unmeasured, unmeasured };
}

static double scaled(double own, double sum, double fitted)
{
    return sum > 0 ? own / sum * fitted : 0;
}

struct hours hours_part(struct hours own, struct hours sum, struct hours fitted, double weight)
{
    return (struct hours){ .useful = scaled(own.useful, sum.useful, fitted.useful),
                           .lost = scaled(own.lost, sum.lost, fitted.lost),
                           .unused = weight * fitted.unused,
                           .unmeasured = scaled(own.unmeasured, sum.unmeasured, fitted.unmeasured) };
}
