/* Staging faults in synthetic runs, and reading the findings. */
#ifndef TESTS_SUPPORT_DIAGNOSIS_H
#define TESTS_SUPPORT_DIAGNOSIS_H

#include "analyzer/findings/findings.h"
#include "tests/support/synthetic.h"
#include "tests/support/unit.h"

/* Analyses the run and frees it. All results hold until the next call. */
const struct findings *diagnose(struct run *run);

/* Of the last diagnosis. The first ends the program if there is no such finding. */
const struct finding *found(const char *id);
bool was_found(const char *id);
const char *found_ids(void); /* in order, with spaces between */
const struct analysis *diagnosed(void);

/* The thread ran, and waited for a CPU, for these shares of its rank's window. */
void stage_load(struct run *run, int64_t rank, size_t thread, double busy, double waiting);
/* Binds all threads of these ranks to `cpus`, where they take turns and each gets `busy`. */
void stage_crowd(struct run *run, int64_t first_rank, int64_t last_rank, const char *cpus, double busy);
void stage_move(struct run *run, int64_t rank, int64_t node);

#endif
