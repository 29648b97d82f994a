/* A plan of the allocation model. */
#ifndef REPORT_SECTIONS_PLAN_H
#define REPORT_SECTIONS_PLAN_H

#include "analyzer/model/plan.h"
#include "report/doc.h"

void put_plan(struct doc *doc, const struct plan *plan); /* as a whole document */

/* The parts that a run's resources show too. `label` is the summary's. */
void put_plan_outcome(struct doc *doc, const struct plan *plan, const char *label);
void put_plan_grant(struct doc *doc, const struct plan *plan);
/* "8 processes (the master and 7 workers) on 3 hosts". The caller frees it. */
char *plan_summary(const struct plan *plan);

#endif
