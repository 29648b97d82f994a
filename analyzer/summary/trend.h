/* Hours over time, in steps of the local calendar. */
#ifndef ANALYZER_SUMMARY_TREND_H
#define ANALYZER_SUMMARY_TREND_H

#include "analyzer/summary/rows.h"

#define TREND_STEPS 100

enum step_unit { STEP_MINUTE, STEP_HOUR, STEP_DAY, STEP_WEEK, STEP_MONTH, STEP_YEAR };
extern const char *const step_unit_names[]; /* "minute" */

struct calendar {
    enum step_unit unit;
    size_t steps;
    int64_t starts_at[TREND_STEPS + 1]; /* the last is where the last step ends */
};

/* In the shortest unit of which TREND_STEPS cover the row's time. Without a time there are no steps. */
struct calendar calendar_of(const struct row *row);

struct trend {
    struct hours cores[TREND_STEPS], gpus[TREND_STEPS];
};

/* Each run's hours are spread evenly over its time. */
struct trend trend_of(const struct row *row, const struct calendar *calendar);

#endif
