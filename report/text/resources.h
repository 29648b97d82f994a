/* Granted against used, for people. */
#ifndef REPORT_TEXT_RESOURCES_H
#define REPORT_TEXT_RESOURCES_H

#include "analyzer/resources/resources.h"

#include <stdio.h>

/* A few lines, or with `full` a row a node, the model's grant and the advice. */
void text_resources(FILE *out, const struct run *run, const struct resources *resources, bool full);

#endif
