/* The digest of a run that is too large to hold, from slices of its processes. Its hours are exact. Findings
 * need the whole run, and so do the call sites, which may show that some communication was waiting. */
#ifndef ANALYZER_SUMMARY_RUN_SLICED_H
#define ANALYZER_SUMMARY_RUN_SLICED_H

#include "analyzer/summary/run/digest.h"

struct sliced *sliced_new(const struct run *first_slice);
void sliced_free(struct sliced *sliced);

bool sliced_is_of(const struct sliced *sliced, const struct run *slice); /* the same launch */

/* Returns false for a file whose ranks were added before, as for a part beside the merged run. */
bool sliced_begin_file(struct sliced *sliced, const struct run *first_slice);
void sliced_add(struct sliced *sliced, const struct run *slice);
void sliced_drop_file(struct sliced *sliced); /* takes back the one that was begun last */

struct digest sliced_digest(const struct sliced *sliced); /* its text is borrowed */

#endif
