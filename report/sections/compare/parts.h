/* What the parts of a comparison's document share. */
#ifndef REPORT_SECTIONS_COMPARE_PARTS_H
#define REPORT_SECTIONS_COMPARE_PARTS_H

#include "analyzer/compare/compare.h"
#include "report/doc.h"

#include <math.h>

void put_scaling(struct doc *doc, const struct comparison *c);
void put_changes(struct doc *doc, const struct comparison *c);                      /* for people */
void put_figure_list(struct doc *doc, const struct comparison *c, bool of_account); /* for scripts */

static inline struct label number_of(size_t run)
{
    return as_label("#%zu", run + 1);
}

static inline struct value elapsed(double seconds)
{
    return value_duration(isnan(seconds) ? UNKNOWN : llround(seconds * 1e9));
}

static inline struct value count_value(double count)
{
    return value_integer(isnan(count) ? UNKNOWN : llround(count));
}

/* Scripts get the scaling table whenever sizes differ. People get it only if it shows how the job scales. */
static inline bool has_study(const struct comparison *c)
{
    return c->timed_sizes >= 2;
}

#endif
