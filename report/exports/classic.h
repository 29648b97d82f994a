/* A plan in the layout of the allocator that the model comes from, byte for byte. */
#ifndef REPORT_EXPORTS_CLASSIC_H
#define REPORT_EXPORTS_CLASSIC_H

#include "analyzer/model/plan.h"

#include <stdio.h>

void classic_plan(FILE *out, const struct plan *plan);

#endif
