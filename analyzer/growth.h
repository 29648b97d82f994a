#ifndef ANALYZER_GROWTH_H
#define ANALYZER_GROWTH_H

#include "analyzer/memory.h"

/* Makes room for one more item in an array that holds `count` and has only ever grown by this call. */
static inline void *must_grow(void *items, size_t count, size_t size)
{
    return (count & (count - 1)) == 0 ? must_resize(items, count ? 2 * count : 1, size) : items;
}

#endif
