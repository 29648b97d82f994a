/* Figures that several sections put. The file that declares each is named beside it. */
#ifndef REPORT_SECTIONS_SHARED_H
#define REPORT_SECTIONS_SHARED_H

#include "analyzer/ranklist.h"
#include "base/memory.h"
#include "report/report.h"

#include <math.h>
#include <stdlib.h>

struct grant;

/* run.c */
void put_launch(struct doc *doc, const struct run *run);

/* ending.c */
void put_ending(struct doc *doc, const struct analysis *analysis);
void put_rank_ending(struct doc *doc, const struct process *p);
const char *state_words(const struct analysis *analysis); /* "finished", "failed after MPI_Finalize" */

/* ranks.c */
extern const char *const role_words[];                                             /* by enum thread_role */
void put_process(struct doc *doc, const struct run *run, const struct process *p); /* rank, host and pid */
/* For the page: a row per `wanted` process, which its panel shows when it is selected. */
void put_rank_panels(struct doc *doc, const struct analysis *analysis, const bool *wanted);
void put_activity(struct doc *doc, const struct run *run, const struct process *p);
void put_thread(struct doc *doc, const struct run *run, const struct process *p, const struct thread *t);

/* time/balance.c */
void put_node_balance(struct doc *doc, const struct analysis *analysis, size_t node);

/* machine/resources.c */
void put_cpu_grant(struct doc *doc, const struct grant *grant);
void put_memory_grant(struct doc *doc, const struct grant *grant);

/* The rank of run.processes[index], if that index is `known`. */
static inline struct value rank_at(const struct run *run, size_t index, bool known)
{
    return value_rank(known ? run->processes[index].rank : UNKNOWN);
}

/* For a list of ranks. */
static inline size_t list_limit(const struct doc *doc)
{
    return doc->detail == DETAIL_ALL ? RANKLIST_WHOLE : RANKLIST_SHORT;
}

#endif
