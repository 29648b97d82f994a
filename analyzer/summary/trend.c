#include "analyzer/summary/trend.h"

#include <sys/param.h>
#include <time.h>

const char *const step_unit_names[] = { "minute", "hour", "day", "week", "month", "year" };

/* The start of the step that lies `later` steps after the one that holds `at`. Weeks start on Monday. */
static int64_t step_start(int64_t at, enum step_unit unit, int later)
{
    const time_t seconds = at / NS_PER_S;
    struct tm local;

    localtime_r(&seconds, &local);
    if (unit == STEP_MINUTE)
        return (seconds - local.tm_sec + 60 * later) * NS_PER_S;
    if (unit == STEP_HOUR)
        return (seconds - local.tm_sec - 60 * local.tm_min + 3600 * later) * NS_PER_S;

    struct tm start = { .tm_year = local.tm_year, .tm_mon = local.tm_mon, .tm_mday = 1, .tm_isdst = -1 };

    if (unit == STEP_DAY)
        start.tm_mday = local.tm_mday + later;
    else if (unit == STEP_WEEK)
        start.tm_mday = local.tm_mday - (local.tm_wday + 6) % 7 + 7 * later;
    else
        start.tm_mon = unit == STEP_MONTH ? local.tm_mon + later : 12 * later;
    return mktime(&start) * NS_PER_S;
}

struct calendar calendar_of(const struct row *row)
{
    struct calendar calendar = { .unit = STEP_MINUTE };
    int64_t first_at = row->ended_at;

    if (row->ended_at == UNKNOWN)
        return calendar;
    for (size_t i = 0; i < row->run_count; i++)
        if (row->runs[i]->started_at != UNKNOWN)
            first_at = MIN(first_at, row->runs[i]->started_at);
    while (calendar.unit < STEP_YEAR && step_start(first_at, calendar.unit, TREND_STEPS) <= row->ended_at)
        calendar.unit++;
    calendar.starts_at[0] = step_start(first_at, calendar.unit, 0);
    while (calendar.steps < TREND_STEPS && calendar.starts_at[calendar.steps] <= row->ended_at) {
        calendar.steps++;
        calendar.starts_at[calendar.steps] = step_start(first_at, calendar.unit, (int)calendar.steps);
    }
    return calendar;
}

struct trend trend_of(const struct row *row, const struct calendar *calendar)
{
    struct trend trend = { 0 };

    for (size_t i = 0; i < row->run_count; i++) {
        const struct digest *run = row->runs[i];
        const int64_t from = run->started_at, to = MAX(run->ended_at, from + 1);

        for (size_t step = 0; from != UNKNOWN && step < calendar->steps; step++) {
            const int64_t ns = MIN(to, calendar->starts_at[step + 1]) - MAX(from, calendar->starts_at[step]);

            if (ns <= 0)
                continue;
            hours_add(&trend.cores[step], run->cores, (double)ns / (double)(to - from));
            hours_add(&trend.gpus[step], run->gpus, (double)ns / (double)(to - from));
        }
    }
    return trend;
}
