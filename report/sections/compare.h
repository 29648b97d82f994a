#ifndef REPORT_SECTIONS_COMPARE_H
#define REPORT_SECTIONS_COMPARE_H

#include "analyzer/compare/compare.h"
#include "report/doc.h"

void put_comparison(struct doc *doc, const struct comparison *comparison); /* as a whole document */

#endif
