#ifndef REPORT_TEXT_FINDINGS_H
#define REPORT_TEXT_FINDINGS_H

#include "analyzer/findings/findings.h"

#include <stdbool.h>
#include <stdio.h>

/* Unless `full`, only the first few causes are spelled out, and the rest get a line each. */
void text_findings(FILE *out, const struct findings *findings, bool full);

#endif
