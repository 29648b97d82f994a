/* From runs to jobs. A job holds its allocation once, however many launches it has. */
#ifndef ANALYZER_SUMMARY_JOBS_H
#define ANALYZER_SUMMARY_JOBS_H

#include "analyzer/summary/run/digest.h"

/* One allocation, or one run outside a scheduler. Unknown is UNKNOWN or NAN. */
struct job {
    int64_t started_at, ended_at; /* the second is when its last run was last seen */
    int64_t time_limit_ns;
    double asked_bytes, peak_bytes;
    enum ended ended;
    size_t run_count;
};

/* Gives each run its job's number, and changes its hours into its part of the job's, so that any runs can be
 * summed. The time before and between launches becomes unmeasured. The caller frees the jobs. */
struct job *jobs_settle(struct digest **runs, size_t count);

/* Orders by user, cluster and id. A run outside a scheduler is a job of its own. */
int compare_jobs(const struct digest *a, const struct digest *b);

#endif
