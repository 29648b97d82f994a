/* The functions of several runs side by side. They are matched by name, as a rebuild moves and may rename all
 * else. Those of a module that have no name count as one. */
#ifndef ANALYZER_CODE_FUNCTIONS_COMPARED_H
#define ANALYZER_CODE_FUNCTIONS_COMPARED_H

#include "analyzer/code/functions.h"

struct function_change {
    char *name; /* NULL for the unnamed ones */
    char *module;
    double *mean_ns;  /* per run; NAN in one that was not sampled */
    double change_ns; /* from the first run to the last; NAN unless both are finished and wholly sampled */
    double spread_ns; /* between the least and the most */
    bool differs;     /* by more than sampling and noise would explain */
};

struct function_changes {
    struct function_change *items; /* the widest spread first; none that is negligible in all runs */
    size_t count, run_count, added;
    struct sampled_run {
        double total_ns, sample_ns; /* per rank: all useful time, and the part that one sample stands for */
        bool is_whole;
    } * runs;
};

/* Add exactly `run_count` runs; adding the last one finishes it. Nothing points into a run. */
struct function_changes *function_changes_new(size_t run_count);
void function_changes_add(struct function_changes *changes, const struct run *run,
                          const struct functions *functions);
void function_changes_free(struct function_changes *changes); /* NULL is fine */

#endif
