/* PAPI opens its counters through syscall(), which this module defines for it. */
#ifndef COLLECTOR_MONITOR_COUNTERS_PERF_OPEN_H
#define COLLECTOR_MONITOR_COUNTERS_PERF_OPEN_H

#include <stdbool.h>

/* PAPI_attach() tests its permission by opening a hardware event, and so fails on a machine that has none,
 * even for software events. While this is set, a software event is opened instead. */
extern bool perf_open_is_permission_test;

#endif
