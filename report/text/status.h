/* What the ranks were doing when last seen. */
#ifndef REPORT_TEXT_STATUS_H
#define REPORT_TEXT_STATUS_H

#include "analyzer/status/status.h"

#include <stdio.h>

/* Unless `full`, lists of ranks and of groups are cut short. */
void text_status(FILE *out, const struct run *run, const struct status *status, bool full);

#endif
