/* One launch can be met twice: as a copy of its file, or as parts or a snapshot that were left elsewhere. */
#ifndef ANALYZER_SUMMARY_COPIES_H
#define ANALYZER_SUMMARY_COPIES_H

#include "analyzer/summary/run/digest.h"

/* Keeps the fullest record of each launch, at the front, and returns their number. */
size_t copies_drop(struct digest **runs, size_t count);

#endif
