/* One run of rankscope-names, for the places that want a name and that no other search has taken. */
#ifndef COLLECTOR_MONITOR_CODE_NAMER_H
#define COLLECTOR_MONITOR_CODE_NAMER_H

#include <stdbool.h>
#include <stdint.h>

struct search_limits {
    bool with_lines;
    int64_t memory_bytes;
};

bool namer_has_work(void);

/* Returns when the program has ended. Each answer is in the table of places as soon as it is given. */
void namer_search(struct search_limits limits);

#endif
