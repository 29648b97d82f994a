/* Hours and dates as a summary's readers see them. */
#ifndef REPORT_SUMMARY_WORDS_H
#define REPORT_SUMMARY_WORDS_H

#include "analyzer/summary/rows.h"
#include "base/units.h"

/* People read less than one core-hour in seconds, as in the report of a run. */
struct time_unit {
    const char *name; /* "hours" */
    double per_hour;
};
struct time_unit time_unit_of(const struct row *row);

struct label as_hours(double hours, struct time_unit unit); /* "0.52", "41.2", "12.3k" */
struct label as_local_time(int64_t at, const char *format); /* as for strftime(); "-" for UNKNOWN */

#define LOCAL_MINUTE "%Y-%m-%d %H:%M"

#endif
