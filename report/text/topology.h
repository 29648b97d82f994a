/* The table of nodes, processes and threads. */
#ifndef REPORT_TEXT_TOPOLOGY_H
#define REPORT_TEXT_TOPOLOGY_H

#include "analyzer/topology/tree.h"

#include <stdio.h>

enum depth { DEPTH_NODE, DEPTH_PROCESS, DEPTH_THREAD };

void text_topology(FILE *out, const struct run *run, const struct tree *tree, enum depth depth);
/* A few rows, whatever the size of the run. */
void text_topology_brief(FILE *out, const struct run *run, const struct tree *tree);

#endif
