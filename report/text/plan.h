/* A plan, for people. */
#ifndef REPORT_TEXT_PLAN_H
#define REPORT_TEXT_PLAN_H

#include "analyzer/model/plan.h"

#include <stdio.h>

/* Lists the first hosts, or all of them. */
void text_plan(FILE *out, const struct plan *plan, bool all_hosts);

/* Pieces of it. The caller frees the sentences, which have no capital or full stop. */
char *
plan_outcome_sentence(const struct plan *plan);     /* "8 processes (the master and 7 workers) on 3 hosts" */
char *plan_bound_sentence(const struct plan *plan); /* "limits.procs: at most 8 processes" */
void text_plan_grant(FILE *out, const struct plan *plan);
void text_plan_ranks(FILE *out, const struct plan *plan,
                     const char *lead); /* the ranks involved, on one line */

#endif
