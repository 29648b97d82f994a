/* The counters module: all that libcollect.so asks of PAPI. One thread makes every call. */
#ifndef COLLECTOR_COUNTERS_COUNTERS_H
#define COLLECTOR_COUNTERS_COUNTERS_H

#include "collector/snapshot.h"

struct counters_module {
    /* Tries each event that has no refusal yet, and gives one to those that cannot be counted. */
    void (*open)(char **environment, struct event_record *events, size_t count);
    int (*attach)(int64_t tid); /* a running set, or -1 */
    /* A count for each event that was not refused, in their order. Works after the thread has ended. */
    bool (*read)(int set, long long *counts);
    void (*close)(void);
};

#endif
