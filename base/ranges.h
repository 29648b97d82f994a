/* Lists of numbers as text: "0-3,8". Past `limit` characters the rest is counted: "0,2,4 and 61 more".
 * The caller frees each result. */
#ifndef BASE_RANGES_H
#define BASE_RANGES_H

#include "base/numbers.h"

#include <stddef.h>

#define RANKLIST_SHORT 32 /* for a sentence or a cell */
#define RANKLIST_WHOLE SIZE_MAX

/* A list in the making. Start it zeroed, with `limit` set. */
struct ranges {
    char *text;
    size_t length, size, limit;
    int64_t first, end; /* the range that is still growing; `end` is past it */
    int64_t left_out;
};

/* Adds the numbers from `first` up to but not including `end`. Ranges must increase; UNKNOWN adds nothing. */
void ranges_add(struct ranges *list, int64_t first, int64_t end);
char *ranges_finish(struct ranges *list);

/* `ranks` increase; UNKNOWN ones are left out. */
char *ranklist_format(const int64_t *ranks, size_t count, size_t limit);

#endif
