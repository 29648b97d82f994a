#include "collector/monitor/counters/counters.h"

#include "collector/monitor/counters/perf_open.h"

#include <papi.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int codes[MAX_EVENTS], code_count;

static void discard(int set)
{
    long long counts[MAX_EVENTS];

    PAPI_stop(set, counts);
    PAPI_cleanup_eventset(set);
    PAPI_destroy_eventset(&set);
}

/* Returns a running set of the first `count` codes, or PAPI's negative error. */
static int start_set(int64_t tid, int count)
{
    int set = PAPI_NULL, rc = PAPI_create_eventset(&set);

    if (rc != PAPI_OK)
        return rc;
    rc = PAPI_assign_eventset_component(set, PAPI_get_event_component(codes[0]));
    perf_open_is_permission_test = true;
    if (rc == PAPI_OK)
        rc = PAPI_attach(set, (unsigned long)tid);
    perf_open_is_permission_test = false;
    for (int i = 0; i < count && rc == PAPI_OK; i++)
        rc = PAPI_add_event(set, codes[i]);
    if (rc == PAPI_OK)
        rc = PAPI_start(set);
    if (rc != PAPI_OK)
        discard(set);
    return rc == PAPI_OK ? set : rc;
}

/* PAPI counts in user mode unless told otherwise, where these two would always read 0. */
static bool happens_in_kernel(const char *name)
{
    const char *event = strrchr(name, ':');
    return event && event > name && event[-1] == ':'
           && (strcasestr(event, "MIGRATIONS") || strcasestr(event, "SWITCHES")
               || strcasecmp(event, ":CS") == 0);
}

static int try_event(const char *name)
{
    char spelled[PAPI_MAX_STR_LEN];

    snprintf(spelled, sizeof spelled, "%s%s", name, happens_in_kernel(name) ? ":u=1:k=1" : "");
    int rc = PAPI_event_name_to_code(spelled, &codes[code_count]);
    if (rc != PAPI_OK)
        return rc;
    int set = start_set(syscall(SYS_gettid), code_count + 1);
    if (set < 0)
        return set;
    discard(set);
    code_count++;
    return PAPI_OK;
}

static void open_events(struct event_record *events, size_t count)
{
    bool started = PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT;
    const PAPI_component_info_t *cpu = started ? PAPI_get_component_info(0) : NULL;

    for (struct event_record *event = events; event < events + count; event++) {
        int rc = event->refusal[0] ? PAPI_OK : cpu ? try_event(event->name) : PAPI_ENOINIT;
        const char *reason = cpu && cpu->disabled ? cpu->disabled_reason : PAPI_strerror(rc);

        if (rc != PAPI_OK)
            snprintf(event->refusal, sizeof event->refusal, "PAPI: %.150s",
                     reason ? reason : "unknown error");
    }
}

static int attach(int64_t tid)
{
    int set = code_count ? start_set(tid, code_count) : -1;

    return set < 0 ? -1 : set;
}

static bool read_set(int set, long long *counts)
{
    return PAPI_read(set, counts) == PAPI_OK;
}

EXPORT const struct counters_module rankscope_counters = { open_events, attach, read_set };
