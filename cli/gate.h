/* Thresholds for scripts. Each returns the exit status, and gives its reason on stderr. What is unknown
 * never passes, and a pass on weak evidence says so. */
#ifndef CLI_GATE_H
#define CLI_GATE_H

#include "analyzer/analysis.h"

int gate_balance(const struct analysis *analysis, double minimum);
int gate_findings(const struct analysis *analysis, const char *severity);

#endif
