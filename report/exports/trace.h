/* A run's timeline in the trace-event JSON that Perfetto and chrome://tracing open. */
#ifndef REPORT_EXPORTS_TRACE_H
#define REPORT_EXPORTS_TRACE_H

#include "schema/run/run.h"

#include <stdio.h>

/* `only` is the node whose ranks to write, or NULL for all. */
void trace_write(FILE *out, const struct run *run, const struct node *only);

#endif
