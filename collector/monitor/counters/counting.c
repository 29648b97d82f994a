#include "collector/monitor/counters/counting.h"

#include "collector/monitor/counters/events.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>

/* Each event of each thread takes a descriptor. The monitor keeps these for everything else. */
enum { SPARE_DESCRIPTORS = 900 };

static struct {
    pthread_mutex_t lock;
    bool started;
    const struct counters_module *papi;
    struct event_record events[MAX_EVENTS];
    size_t event_count;
    int64_t sets_left;
} counting = { .lock = PTHREAD_MUTEX_INITIALIZER };

static void load_papi(void)
{
    struct rlimit files = { 0 };
    /* RTLD_DEEPBIND gives PAPI the module's syscall(); see perf_open.h. */
    void *module = RANKSCOPE_HAS_PAPI ? dlopen("$ORIGIN/counters.so", RTLD_LAZY | RTLD_DEEPBIND) : NULL;

    counting.papi = module ? dlsym(module, "rankscope_counters") : NULL;
    if (!counting.papi) {
        events_refuse(counting.events, counting.event_count,
                      RANKSCOPE_HAS_PAPI ? dlerror() : "this rankscope was built without PAPI");
        return;
    }
    counting.papi->open(counting.events, counting.event_count);
    getrlimit(RLIMIT_NOFILE, &files);
    size_t counted = events_left(counting.events, counting.event_count);
    if (counted && files.rlim_cur > SPARE_DESCRIPTORS)
        counting.sets_left = (int64_t)((files.rlim_cur - SPARE_DESCRIPTORS) / counted % INT32_MAX);
}

void counting_start(bool program_uses_papi)
{
    pthread_mutex_lock(&counting.lock);
    if (!counting.started) {
        counting.started = true;
        counting.event_count = events_choose(getenv("RANKSCOPE_EVENTS"), program_uses_papi, counting.events);
        events_probe_hardware(counting.events, counting.event_count);
        if (events_left(counting.events, counting.event_count))
            load_papi();
    }
    pthread_mutex_unlock(&counting.lock);
}

int counting_attach(int64_t tid)
{
    pthread_mutex_lock(&counting.lock);
    int set = counting.sets_left > 0 ? counting.papi->attach(tid) : -1;
    counting.sets_left -= set >= 0;
    pthread_mutex_unlock(&counting.lock);
    return set;
}

void counting_read(int set, int64_t counts[MAX_EVENTS])
{
    long long read[MAX_EVENTS];

    if (set < 0)
        return;
    pthread_mutex_lock(&counting.lock);
    if (counting.papi->read(set, read))
        for (size_t i = 0, counted = 0; i < counting.event_count; i++)
            counts[i] = counting.events[i].refusal[0] ? UNKNOWN : read[counted++];
    pthread_mutex_unlock(&counting.lock);
}

bool counting_describe(struct run *run)
{
    pthread_mutex_lock(&counting.lock);
    run->event_count = counting.event_count;
    pthread_mutex_unlock(&counting.lock);
    run->events = run_alloc(run, run->event_count, sizeof *run->events);
    for (size_t i = 0; run->events && i < run->event_count; i++) {
        const struct event_record *event = &counting.events[i];
        run->events[i] =
            (struct event){ event->name, event->requested, event->refusal[0] ? event->refusal : NULL };
    }
    return run->events != NULL;
}
