/* Reads one line of a job's output, such as "Hello from rank 3, thread 0, on n1. (core affinity = 4-7)". */
#ifndef ANALYZER_IMPORT_LOG_LINE_H
#define ANALYZER_IMPORT_LOG_LINE_H

#include "schema/run/run.h"

struct span {
    const char *text; /* into the line; NULL if the line does not say */
    size_t length;
};

/* Numbers that the line does not give are UNKNOWN. One too long to hold is INT64_MAX. */
struct log_line {
    int64_t rank, size, thread, pid;
    int64_t cpu;         /* the one that it was running on */
    int64_t node_number; /* xthi can number the nodes, and name them in lines of their own */
    struct span host, affinity;
    /* It greets, or gives a size, thread or CPUs. Ordinary messages can look like the others. */
    bool deliberate;
    bool open_ended; /* the line stops right at the end of a value */
};

/* Finds the first statement at or after `*at` that places a rank or names a numbered node, and moves past it.
 */
bool log_line_next(const char **at, struct log_line *out);

#endif
