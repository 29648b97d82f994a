/* Efficiencies, a bar a rank, and balance over time. */
#ifndef REPORT_TEXT_BALANCE_H
#define REPORT_TEXT_BALANCE_H

#include "analyzer/analysis.h"

#include <stdio.h>

enum detail {
    DETAIL_BRIEF, /* a part of one screen */
    DETAIL_USUAL, /* long tables are cut to their ends */
    DETAIL_ALL,
};

void text_balance(FILE *out, const struct analysis *analysis, enum detail detail);
/* These print nothing if the run has no such figures. */
void text_calls(FILE *out, const struct analysis *analysis, enum detail detail);
void text_openmp(FILE *out, const struct analysis *analysis, enum detail detail);
void text_counters(FILE *out, const struct analysis *analysis, enum detail detail);

/* Why the efficiencies are unknown, as the end of a sentence; NULL if they are known. */
const char *text_why_no_balance(const struct run *run, const struct balance *balance);

#endif
