/* The node's places, as places.c and namer.c share them. */
#ifndef COLLECTOR_MONITOR_CODE_PLACE_TABLE_H
#define COLLECTOR_MONITOR_CODE_PLACE_TABLE_H

#include "collector/monitor/code/modules.h"
#include "collector/monitor/code/places.h"

#include <pthread.h>

struct node_place {
    const struct node_module *module; /* it has its contents */
    struct code_place row;            /* all but `module`; what it points to is never changed or freed */
    uint32_t size;                    /* of a function; 1 for a call */
    bool wants_name, was_taken;       /* the second, by a search for names */
    uint16_t index;                   /* 1 + its index in the run that is being written, or 0 */
};

/* Nothing that can block is done under the lock. */
struct place_table {
    pthread_mutex_t lock;
    size_t count; /* ids run from 1 to this */
    struct node_place items[MAX_PLACES + 1];
};
extern struct place_table place_table;

#endif
