/* CPU lists such as "0-3,8" as hwloc bitmaps. A run repeats a few lists very often, so each is parsed once.
 */
#ifndef BASE_CPULIST_H
#define BASE_CPULIST_H

#include <hwloc.h>

struct cpulists *cpulists_new(void);
void cpulists_free(struct cpulists *cache); /* NULL is fine */

/* Borrowed from the cache; equal texts give the same pointer. NULL if `text` is NULL, empty, malformed, or
 * names a CPU of MAX_CPUS or above. */
hwloc_const_bitmap_t cpulists_get(struct cpulists *cache, const char *text);

/* The same without a cache. Free the result with hwloc_bitmap_free(). */
hwloc_bitmap_t cpulist_parse(const char *text);
char *cpulist_format(hwloc_const_bitmap_t cpus); /* the caller frees it */

#endif
