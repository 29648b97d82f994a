/* The digests of all runs under a command's operands, from the cache or from their files. Progress goes to a
 * terminal. */
#ifndef CLI_SUMMARY_GATHER_H
#define CLI_SUMMARY_GATHER_H

#include "cli/summary/cache.h"
#include "cli/summary/readers.h"

struct gathered {
    struct digest **digests; /* of runs, and of files that were skipped; by owner */
    size_t count;

    /* They lie in these. */
    struct cache cache;
    struct readings readings;
};

/* Clear the result even if this fails. */
int gather(struct gathered *all, char *const *operands, size_t count, bool use_cache, struct error *err);
void gathered_clear(struct gathered *all);

#endif
