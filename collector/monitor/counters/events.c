#include "collector/monitor/counters/events.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static size_t add(struct event_record *events, size_t count, const char *name, size_t length, bool requested)
{
    struct event_record event = { .requested = requested };

    snprintf(event.name, sizeof event.name, "%.*s", (int)length, name);
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(events[i].name, event.name) == 0)
            return count;
    if (count == MAX_EVENTS) {
        if (requested)
            snprintf(events[count - 1].refusal, sizeof event.refusal,
                     "too many events: this one and all after it were left out");
        return count;
    }
    events[count] = event;
    return count + 1;
}

static void refuse_defaults(struct event_record *events, size_t count, const char *reason)
{
    for (size_t i = 0; i < count; i++)
        if (!events[i].requested)
            events_refuse(&events[i], 1, reason);
}

size_t events_choose(const char *list, bool program_uses_papi, struct event_record events[MAX_EVENTS])
{
    static const char separators[] = ", \t\r\n";
    size_t count = 0;

    for (const char *at = list ? list : ""; *(at += strspn(at, separators)); at += strcspn(at, separators))
        count = add(events, count, at, strcspn(at, separators), true);
    count = add(events, count, "PAPI_TOT_CYC", strlen("PAPI_TOT_CYC"), false);
    count = add(events, count, "PAPI_TOT_INS", strlen("PAPI_TOT_INS"), false);
    if (program_uses_papi)
        refuse_defaults(events, count, "the program uses PAPI, and may need the hardware's counters itself");
    return count;
}

void events_probe_hardware(struct event_record *events, size_t count)
{
    struct perf_event_attr cycles = { .type = PERF_TYPE_HARDWARE,
                                      .size = sizeof cycles,
                                      .config = PERF_COUNT_HW_CPU_CYCLES,
                                      .disabled = 1,
                                      .exclude_kernel = 1,
                                      .exclude_hv = 1 };
    int fd = (int)syscall(SYS_perf_event_open, &cycles, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

    if (fd >= 0)
        close(fd);
    else if (errno == EACCES || errno == EPERM)
        refuse_defaults(events, count, "the kernel does not permit it (see kernel.perf_event_paranoid)");
    else
        refuse_defaults(events, count, "this machine offers no hardware counters");
}

void events_refuse(struct event_record *events, size_t count, const char *reason)
{
    for (size_t i = 0; i < count; i++)
        if (!events[i].refusal[0])
            snprintf(events[i].refusal, sizeof events[i].refusal, "%.159s", reason);
}

size_t events_left(const struct event_record *events, size_t count)
{
    size_t left = 0;

    for (size_t i = 0; i < count; i++)
        left += !events[i].refusal[0];
    return left;
}
