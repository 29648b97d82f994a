/* The time account, where it appears outside its own section. */
#ifndef REPORT_SECTIONS_TIME_ACCOUNT_H
#define REPORT_SECTIONS_TIME_ACCOUNT_H

#include "report/formats/json_writer.h"
#include "report/report.h"

void put_time_picture(struct doc *doc, const struct analysis *analysis); /* under the verdict */
void put_time_chart(struct json *json, const struct analysis *analysis); /* what the page draws it from */
void say_efficiency_caveats(struct doc *doc, const struct analysis *analysis); /* under the efficiencies */
void put_rank_account(struct doc *doc, const struct analysis *analysis, const struct process *p);

#endif
