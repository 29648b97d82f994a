/* Useful time by rank and step, with neighbouring ranks joined in bands so that it stays small. A band shows
 * its busiest rank in each step, where a mean would hide it. */
#ifndef ANALYZER_BALANCE_BANDS_H
#define ANALYZER_BALANCE_BANDS_H

#include "analyzer/balance/balance.h"

/* Fills `percent` for each step of balance.timeline, from the `count` processes that start at `first`.
 * UNKNOWN where none of them was recorded. */
void band_useful_percent(const struct run *run, const struct balance *balance, size_t first, size_t count,
                         int64_t percent[TIMELINE_STEPS]);

#endif
