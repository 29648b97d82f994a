/* Reads what programs print of themselves, such as "Hello from rank 3, thread 0, on n1. (core affinity =
 * 4-7)". */
#ifndef ANALYZER_IMPORT_LOG_READERS_PHRASES_H
#define ANALYZER_IMPORT_LOG_READERS_PHRASES_H

#include "analyzer/import/log/statement.h"
#include "analyzer/import/source.h"

/* Finds the first statement at or after `*at`, and moves past it. It places a rank, names a numbered node, or
 * gives CPUs or GPUs: then it may lack a host, and a rank too. */
bool phrases_next(struct source *source, const char **at, struct statement *out);

/* What `srun -l` and its like put before a line: "3: ", "[3] " or "[1,3]<stdout>:". Returns the rank or
 * UNKNOWN, and moves past it. */
int64_t read_label(const char **at);

/* The rest of a labelled line, if it is a host's name alone, as `hostname` prints it. */
bool read_lone_host(struct source *source, const char *at, struct statement *out);

#endif
