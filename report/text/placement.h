#ifndef REPORT_TEXT_PLACEMENT_H
#define REPORT_TEXT_PLACEMENT_H

#include "analyzer/placement/binding.h"
#include "analyzer/placement/placement.h"
#include "report/text/balance.h"

/* DETAIL_BRIEF leaves out the table of hosts and the drawings. */
void text_placement(FILE *out, const struct run *run, const struct placement *placement,
                    const struct binding *binding, enum detail detail);

#endif
