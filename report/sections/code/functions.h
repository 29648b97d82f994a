/* What `compare` shows of functions. */
#ifndef REPORT_SECTIONS_CODE_FUNCTIONS_H
#define REPORT_SECTIONS_CODE_FUNCTIONS_H

#include "report/doc.h"

struct function_changes;

/* functions.c: takes over `label`. On a terminal, a long one keeps its end. */
struct value value_function(const struct doc *doc, char *label);

/* functions_compared.c */
void put_function_changes(struct doc *doc, const struct function_changes *changes);

#endif
