/* The report: the verdict, then a short section of each analysis. */
#ifndef REPORT_TEXT_REPORT_H
#define REPORT_TEXT_REPORT_H

#include "analyzer/analysis.h"

#include <stdio.h>

enum section {
    SECTION_FINDINGS,
    SECTION_STATUS,
    SECTION_BALANCE,
    SECTION_OPENMP,
    SECTION_CALLS,
    SECTION_COUNTERS,
    SECTION_TOPOLOGY,
    SECTION_PLACEMENT,
    SECTION_RESOURCES,
    SECTION_COUNT,
};
extern const char *const section_names[];

void text_report(FILE *out, const struct analysis *analysis, const bool expanded[SECTION_COUNT]);
/* Only its opening: the run, the verdict and the main findings. */
void text_verdict(FILE *out, const struct analysis *analysis);

#endif
