#include "collector/monitor/counters/perf_open.h"

#include "collector/shared/common.h"

#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/syscall.h>

bool perf_open_is_permission_test;

EXPORT long syscall(long number, ...)
{
    static long (*next)(long number, ...);
    long rest[5];
    va_list args;

    va_start(args, number);
    struct perf_event_attr *event = va_arg(args, void *);
    for (int i = 0; i < 5; i++)
        rest[i] = va_arg(args, long);
    va_end(args);

    if (!next)
        next = dlsym(RTLD_NEXT, "syscall");
    if (number == SYS_perf_event_open && perf_open_is_permission_test) {
        event->type = PERF_TYPE_SOFTWARE;
        event->config = PERF_COUNT_SW_TASK_CLOCK;
    }
    if (number == SYS_perf_event_open)
        rest[3] |= (long)PERF_FLAG_FD_CLOEXEC;
    return next(number, event, rest[0], rest[1], rest[2], rest[3], rest[4]);
}
