#ifndef REPORT_TEXT_COMPARE_H
#define REPORT_TEXT_COMPARE_H

#include "analyzer/compare/compare.h"

#include <stdio.h>

/* Shows what differs between the runs, or with `full` every figure. */
void text_comparison(FILE *out, const struct comparison *comparison, bool full);

#endif
