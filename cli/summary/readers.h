/* Reads entries in child processes. They use several CPUs, give all their memory back, and keep a file that
 * defeats one of them from ending the summary. */
#ifndef CLI_SUMMARY_READERS_H
#define CLI_SUMMARY_READERS_H

#include "cli/summary/record.h"

/* What the children sent, in no order. An entry has no record if its reader died. */
struct readings {
    struct records *items;
    size_t count;
};

/* Reorders the entries. On failure, no process could be started. */
int readers_run(struct readings *readings, const struct entry **entries, size_t count, struct error *err);
void readings_clear(struct readings *readings);

#endif
