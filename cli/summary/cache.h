/* Records from earlier summaries of the same directories, in a private file under ~/.cache/rankscope. A cache
 * only saves time: where it is missing, damaged or cannot be written, the runs are read again. */
#ifndef CLI_SUMMARY_CACHE_H
#define CLI_SUMMARY_CACHE_H

#include "cli/summary/record.h"

struct cache {
    int directory; /* a descriptor, or -1 */
    char name[32];
    uint64_t build;
    struct records records;
};

/* Close it in any case. */
struct cache cache_open(char *const *operands, size_t count);
void cache_close(struct cache *cache); /* frees the records too */

/* Replaces the file by those of the records that last. */
void cache_save(const struct cache *cache, struct record *const *records, size_t count);

#endif
