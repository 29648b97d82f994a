#ifndef REPORT_SECTIONS_COMPARE_COMPARE_H
#define REPORT_SECTIONS_COMPARE_COMPARE_H

#include "analyzer/compare/compare.h"
#include "report/doc.h"

struct function_changes;

/* As a whole document. */
void put_comparison(struct doc *doc, const struct comparison *comparison,
                    const struct function_changes *functions);

#endif
