/* Reading what a scheduler says, in its variables or through its commands. */
#ifndef COLLECTOR_MONITOR_HOST_SCHEDULER_QUERY_H
#define COLLECTOR_MONITOR_HOST_SCHEDULER_QUERY_H

#include "schema/run/run.h"

/* `text` and `end` may be NULL. UNKNOWN for 0 too, which in a request for memory means all of it. */
int64_t positive_count(const char *text, char **end);

/* Whether the first `length` characters of `name` are this host, with or without a domain. */
bool names_host(const char *name, size_t length, const char *host);

/* Runs the command, and keeps as much of its output as fits. The answer is empty if the command is missing,
 * or takes over two seconds. */
void scheduler_query(char *const *words, char *answer, size_t size);

#endif
