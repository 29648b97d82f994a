/* The counters module: all that the monitor asks of PAPI. It is loaded only if there is something to count,
 * as that takes long and megabytes. One thread at a time may call it. */
#ifndef COLLECTOR_MONITOR_COUNTERS_COUNTERS_H
#define COLLECTOR_MONITOR_COUNTERS_COUNTERS_H

#include "collector/shared/common.h"

enum { MAX_EVENTS = 12, MAX_COUNTER_SETS = 512 /* per rank */ };

struct event_record {
    char name[96], refusal[160];
    bool requested;
};

struct counters_module {
    /* Tries each event that has no refusal yet, and gives one to those that cannot be counted. */
    void (*open)(struct event_record *events, size_t count);
    int (*attach)(int64_t tid); /* a running set, or -1 */
    /* A count for each event that was not refused, in their order. Works after the thread has ended. */
    bool (*read)(int set, long long *counts);
};

#endif
