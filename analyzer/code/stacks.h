/* A rank's mean time as stacks, for flame graphs. Samples have no callers, so useful time is by module and
 * function. Time in MPI is by call path, and so is useful time in a run that was not sampled. */
#ifndef ANALYZER_CODE_STACKS_H
#define ANALYZER_CODE_STACKS_H

#include "analyzer/analysis.h"

struct stack {
    char **frames; /* outermost first; the first is "Useful" or "MPI" */
    size_t depth;
    int64_t ns;
};

struct stacks {
    struct stack *items; /* the longest time first; the same frames may come more than once */
    size_t count;
};

struct stacks stacks_compute(const struct analysis *analysis);
void stacks_free(struct stacks *stacks);

#endif
