#ifndef REPORT_TEXT_RUN_H
#define REPORT_TEXT_RUN_H

#include "analyzer/topology/tree.h"

#include <stdio.h>

/* One line: the program, its size, how long it ran and whether it finished. */
void text_run_header(FILE *out, const struct run *run, const struct tree *tree);

#endif
