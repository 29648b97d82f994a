#ifndef REPORT_CHARTS_CORES_H
#define REPORT_CHARTS_CORES_H

#include "analyzer/placement/binding.h"

#include <stdio.h>

#define CORES_LEGEND "3.1 rank 3, thread 1   3(4) four threads   ! crowded   . idle   x not the job's"

/* The node's hardware must be known. */
void draw_cores(FILE *out, const struct run *run, const struct binding *binding,
                const struct node_binding *node);

#endif
