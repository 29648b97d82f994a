/* Stacks for flame graphs: as folded text, which speedscope and flamegraph.pl read, and as the page's data.
 */
#ifndef REPORT_EXPORTS_FOLDED_H
#define REPORT_EXPORTS_FOLDED_H

#include "analyzer/code/stacks.h"
#include "report/formats/json_writer.h"

/* A line per stack, such as "Useful;app;dense 1200000", in microseconds. */
void folded_write(FILE *out, const struct stacks *stacks);

void charts_of_stacks(struct json *json, const struct analysis *analysis);

#endif
