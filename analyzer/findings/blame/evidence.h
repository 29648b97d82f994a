/* Times by function or by call site, for sets of ranks. */
#ifndef ANALYZER_FINDINGS_BLAME_EVIDENCE_H
#define ANALYZER_FINDINGS_BLAME_EVIDENCE_H

#include "analyzer/code/functions.h"
#include "analyzer/code/sites.h"
#include "analyzer/findings/blame/blame.h"

#define BLAMED_SHARE 0.25 /* of a loss, that a function or site must explain */

struct process_set {
    const size_t *processes; /* NULL for all */
    size_t count;
};

/* Nanoseconds for the mean member that has any. free() `ns`. */
struct code_times {
    double *ns; /* as functions->items, or sites->items */
    size_t count;
    double total_ns; /* listed or not */
    size_t members;
};

enum site_measure { TIME_AT_SITE, WORK_BEFORE_SITE };

struct code_times function_times(const struct rule_context *context, struct process_set set,
                                 unsigned threads);
struct code_times site_times(const struct rule_context *context, struct process_set set,
                             enum site_measure measure);

/* The index of the longest time, if that is positive and at least `least_ns`. Otherwise SIZE_MAX. */
size_t longest_time(const struct code_times *times, double least_ns);

/* The least time that stands out from the chance of sampling, where `ns` were measured. */
double sampling_noise_ns(const struct rule_context *context, double ns);

const char *function_phrase(struct rule_context *context, size_t function); /* "`dense` (solver.c:40)" */
/* "`MPI_Allreduce`, called from `step` (solver.c:52)" */
const char *site_phrase(struct rule_context *context, size_t site);

#endif
