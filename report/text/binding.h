#ifndef REPORT_TEXT_BINDING_H
#define REPORT_TEXT_BINDING_H

#include "analyzer/placement/binding.h"

#include <stdio.h>

/* Draws one node of each group: unless `all`, only a few, the crowded ones first. Nothing if no mask is
 * known. */
void text_binding(FILE *out, const struct run *run, const struct binding *binding, bool all);

#endif
