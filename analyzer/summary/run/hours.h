/* Core-hours or GPU-hours, by what became of them. */
#ifndef ANALYZER_SUMMARY_RUN_HOURS_H
#define ANALYZER_SUMMARY_RUN_HOURS_H

#include "base/numbers.h"

#define NS_PER_HOUR (3600 * NS_PER_S)

/* The members add up to what was held, and are never NAN. */
struct hours {
    double useful;
    double lost;       /* by ranks that had the core or the GPU */
    double unused;     /* no rank had it */
    double unmeasured; /* no record tells, so it is neither useful nor wasted */
};

double hours_held(struct hours hours);
/* These are NAN if something was held and none of it was measured. */
double hours_useful(struct hours hours);
double hours_wasted(struct hours hours);
double hours_wasted_share(struct hours hours); /* of what was measured */

void hours_add(struct hours *sum, struct hours more, double factor);

/* Makes the hours of launches that ran side by side add up to `held`. Each saw the others' cores as unused,
 * and they may have shared some. */
struct hours hours_fit(struct hours sum, double held);

/* One launch's part of `fitted`, which came from `sum`. It takes `weight` of what no launch used. */
struct hours hours_part(struct hours own, struct hours sum, struct hours fitted, double weight);

#endif
