/* From all that a job's output says to the ranks of one launch. */
#ifndef ANALYZER_IMPORT_LOG_RANKS_H
#define ANALYZER_IMPORT_LOG_RANKS_H

#include "analyzer/import/log/statement.h"
#include "analyzer/import/source.h"

#define ONE_LAUNCH "; if the file holds several launches, import each on its own"

static inline int order(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

/* Drops the statements that are not about the job's ranks, and fails if the rest contradict each other.
 * Leaves them in the order of rank, thread, voice and line, and each with its host. */
int statements_reconcile(struct statement *said, size_t *count, struct source *source);

/* Fills the run from reconciled statements. */
int make_ranks(const struct statement *said, size_t count, struct source *source);

/* What a rank said of its GPUs, as in struct statement. */
struct gpu_lists {
    const char *numbers, *names;
    size_t line;
};

/* Gives the nodes their GPUs, and the ranks those that they could see. `lists` is as run.processes. */
int make_gpus(const struct gpu_lists *lists, struct source *source);

#endif
