/* Gathers the lines of a job's output that place ranks, and makes a run of them. */
#ifndef ANALYZER_IMPORT_LOG_LOG_H
#define ANALYZER_IMPORT_LOG_LOG_H

#include "analyzer/import/log/readers/reports.h"

/* Starts zeroed. */
struct job_log {
    struct statement *said; /* of ranks */
    size_t count;
    struct statement *numbered; /* of nodes that have numbers */
    size_t numbered_count;
    int64_t ranged_threads; /* that statements of several threads stand for */
    struct cpulists *cpulists;

    /* What the next line may continue. */
    size_t heading; /* one more than the index of a statement that the lines below it add to, or 0 */
    const char *map_host;
    struct intel_table intel;
    struct acheck_table acheck;
    struct plain_table table;

    int64_t size;         /* from the latest title that gives one, or 0 */
    size_t rankless_line; /* the first that gives a host and CPUs, but no rank */
    size_t acheck_line;   /* its banner */
};

int job_log_read_line(struct job_log *log, struct source *source);
/* Returns 1 if the text is no job's output at all, and says nothing of that. */
int job_log_finish(struct job_log *log, struct source *source);
void job_log_clear(struct job_log *log);

#endif
