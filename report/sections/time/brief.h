/* The brief report has no tables of phases and groups. Each gets a line under the balance, if there are
 * several. */
#ifndef REPORT_SECTIONS_TIME_BRIEF_H
#define REPORT_SECTIONS_TIME_BRIEF_H

#include "report/report.h"

void say_phases_in_brief(struct doc *doc, const struct analysis *analysis);
void say_groups_in_brief(struct doc *doc, const struct analysis *analysis);

#endif
