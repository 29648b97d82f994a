#ifndef TESTS_SUPPORT_SAVED_RUN_H
#define TESTS_SUPPORT_SAVED_RUN_H

#include "schema/run/run.h"

enum { SAVED_RANKS = 40 };

/* Enters a new scratch directory, and saves a run with threads, samples and sites there as run.db. */
struct run *saved_run(void);

#endif
