/* Sums of runs by user, account, program or job. */
#ifndef ANALYZER_SUMMARY_ROWS_H
#define ANALYZER_SUMMARY_ROWS_H

#include "analyzer/summary/jobs.h"

enum grouping { BY_USER, BY_ACCOUNT, BY_PROGRAM, BY_JOB, GROUPING_COUNT };
extern const char *const grouping_names[]; /* "user" */

/* After the parts of the time account comes what no rank used. A part that is no waste stays 0. */
enum { WASTE_UNUSED = PART_COUNT, WASTE_COUNT };
const char *waste_key(size_t cause);
const char *waste_words(size_t cause);

/* Over the jobs for which both are known. */
struct demand {
    double asked, used;
    size_t jobs;
};

struct row {
    const char *key; /* NULL if the runs do not tell; for a job outside a scheduler, its run's path */
    struct digest **runs;
    size_t run_count, job_count;
    int64_t started_at, ended_at; /* or UNKNOWN */

    struct hours cores, gpus;
    double wasted[WASTE_COUNT]; /* core-hours */
    struct demand memory, time; /* in bytes and nanoseconds; a job that still runs has used no known time */
    size_t endings[ENDED_COUNT];
    double failed_core_hours; /* held by jobs that are known to have failed */

    /* The finding that cost most over all the runs, as it stands in the run where it cost most. Without a
     * finding, `advice` is NULL and `worst` is the run that wasted most. */
    const struct advice *advice;
    const struct digest *worst;
    double advice_core_hours;
};

struct rows {
    struct row *items; /* most waste first */
    size_t count;
    struct digest **runs; /* storage for the rows */
};

/* The runs of one job must lie together. */
struct row row_of(struct digest **runs, size_t count, const struct job *jobs);
size_t row_main_cause(const struct row *row); /* WASTE_COUNT if nothing was wasted */

const char *key_of(const struct digest *run, enum grouping by);
struct rows rows_of(struct digest *const *runs, size_t count, const struct job *jobs, enum grouping by,
                    bool gpus_first);
void rows_clear(struct rows *rows);

#endif
