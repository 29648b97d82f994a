/* Gathers the lines of a job's output that place ranks, and makes a run of them. */
#ifndef ANALYZER_IMPORT_LOG_H
#define ANALYZER_IMPORT_LOG_H

#include "analyzer/import/source.h"

/* Starts zeroed. */
struct job_log {
    struct log_entry *entries;
    size_t count;
    bool deliberate; /* the entries are; so lines that are not no longer count */
    struct numbered_node *numbered;
    size_t numbered_count;
    struct cpulists *cpulists;
};

int job_log_read_line(struct job_log *log, struct source *source);
int job_log_finish(struct job_log *log, struct source *source); /* needs at least one entry */
void job_log_clear(struct job_log *log);

#endif
