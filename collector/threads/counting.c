#include "collector/threads/counting.h"

#include "collector/base/clock.h"
#include "collector/base/gate.h"
#include "collector/base/module.h"
#include "collector/counters/counters.h"
#include "collector/threads/create.h"
#include "collector/threads/events.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { PATIENCE_MS = 2000, MOST_SETS = 512 };

static struct {
    const struct counters_module *papi;
    char **environment;
    struct event_record events[MOST_EVENTS];
    size_t event_count;
    int64_t sets_left;
    struct own_thread thread;
    bool serving, stalled;

    /* One request at a time. The first answer, unasked, says that the events are settled. */
    struct gate loaded, asked, answered;
    enum { ATTACH, READ, STOP } request;
    int64_t subject; /* a tid or a set */
    int result;
    long long counts[MOST_EVENTS];
} counting;

static void *serve(void *unused)
{
    struct error err;

    counting.papi = module_load("counters", &err);
    gate_set(&counting.loaded, 1);
    if (!counting.papi) {
        events_refuse(counting.events, counting.event_count, err.text);
        gate_set(&counting.answered, 1);
        return unused;
    }
    counting.papi->open(counting.environment, counting.events, counting.event_count);
    for (uint32_t turn = 1;; turn++) {
        gate_set(&counting.answered, turn);
        gate_wait(&counting.asked, turn + 1, INT64_MAX);
        if (counting.request == STOP)
            break;
        counting.result = counting.request == ATTACH
                              ? counting.papi->attach(counting.subject)
                              : counting.papi->read((int)counting.subject, counting.counts);
    }
    counting.papi->close();
    return unused;
}

void counting_start(char **environment)
{
    struct rlimit files = { 0 };

    counting.environment = environment;
    counting.event_count = events_choose(getenv("RANKSCOPE_EVENTS"), counting.events);
    events_probe_hardware(counting.events, counting.event_count);
    size_t wanted = events_left(counting.events, counting.event_count);
    if (!wanted)
        return;

    /* Each event of each thread takes a file descriptor. Use at most an eighth of the program's. */
    getrlimit(RLIMIT_NOFILE, &files);
    counting.sets_left =
        files.rlim_cur / 8 / wanted < MOST_SETS ? (int64_t)(files.rlim_cur / 8 / wanted) : MOST_SETS;
    counting.asked.value = 1;
    counting.serving = RANKSCOPE_HAS_PAPI && own_thread_start(&counting.thread, serve) == 0;
    if (counting.serving) /* PAPI reads the environment as it loads, and MPI_Init is about to change that */
        gate_wait(&counting.loaded, 1, clock_after_ms(PATIENCE_MS));
    else
        events_refuse(counting.events, counting.event_count,
                      RANKSCOPE_HAS_PAPI ? "cannot start a thread" : "this rankscope was built without PAPI");
}

/* Waits for the answer to the last request. One that does not come ends all counting. */
static bool answered(void)
{
    if (counting.serving
        && !gate_wait(&counting.answered, counting.asked.value, clock_after_ms(PATIENCE_MS))) {
        counting.serving = false;
        counting.stalled = true;
    }
    return counting.serving && counting.papi;
}

static bool ask(unsigned request, int64_t subject)
{
    if (!answered())
        return false;
    counting.request = request;
    counting.subject = subject;
    gate_raise(&counting.asked);
    return request == STOP || answered();
}

int counting_attach(int64_t tid)
{
    return counting.sets_left > 0 && counting.sets_left-- && ask(ATTACH, tid) ? counting.result : -1;
}

void counting_read(int set, int64_t counts[MOST_EVENTS])
{
    bool read = set >= 0 && ask(READ, set) && counting.result;

    for (size_t i = 0, counted = 0; i < MOST_EVENTS; i++)
        counts[i] = read && i < counting.event_count && !counting.events[i].refusal[0]
                        ? counting.counts[counted++]
                        : UNKNOWN;
}

size_t counting_events(struct event_record events[MOST_EVENTS])
{
    bool settled = !counting.thread.running || ACQUIRE(counting.answered.value) > 0;

    memcpy(events, counting.events, sizeof counting.events);
    if (counting.stalled)
        events_refuse(events, counting.event_count, "PAPI stopped answering");
    return settled || counting.stalled ? counting.event_count : 0;
}

void counting_stop(void)
{
    if (ask(STOP, 0) || counting.serving)
        own_thread_join(&counting.thread, PATIENCE_MS / 1000);
    counting.serving = false;
}
