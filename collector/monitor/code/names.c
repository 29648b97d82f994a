#include "collector/monitor/code/names.h"

#include "collector/monitor/code/namer.h"
#include "collector/monitor/node.h"

/* Searches come as far apart as the job is old, between these bounds. */
#define SHORTEST_GAP_NS (2 * NS_PER_S)
#define LONGEST_GAP_NS (60 * NS_PER_S)
#define LAST_WAIT_NS (500 * NS_PER_MS)

/* All nodes of a large job would read the same debug data from one file system, so only about this many do.
 * The others read symbol tables alone, and the merge takes the best answer for each place. */
enum { READERS_OF_LINES = 16 };

/* The search's memory counts against the job's limit, so it gets a share of what the ranks hold. */
#define LEAST_MEMORY_BYTES (INT64_C(48) << 20)
enum { MEMORY_SHARE = 8, STACK_BYTES = 256 * 1024 };

/* One search at a time runs in each lane, so a slow one of mid-run does not hold up those of the end. */
enum lane { LANE_ROUTINE, LANE_END, LANE_COUNT };

static struct {
    pthread_mutex_t lock;
    pthread_cond_t idle;
    struct lane_state {
        bool runs, is_wanted;
    } lanes[LANE_COUNT];
    int64_t due_ns; /* the writer's own */
} names = { .lock = PTHREAD_MUTEX_INITIALIZER, .idle = PTHREAD_COND_INITIALIZER };

static struct search_limits limits_of_node(void)
{
    struct search_limits limits = { 0 };

    for (const struct member *member = node_members(); member; member = member->next) {
        const int64_t rank = LOAD(member->placed_rank), size = LOAD(member->placed_world_size);

        limits.with_lines |=
            rank != UNKNOWN && (rank % (size / READERS_OF_LINES + 1) == 0 || rank == size - 1);
        limits.memory_bytes += within(LOAD(member->row.last_bytes), 0, INT64_C(1) << 40) / MEMORY_SHARE;
    }
    limits.memory_bytes = within(limits.memory_bytes, LEAST_MEMORY_BYTES, INT64_MAX);
    return limits;
}

static void *run_lane(void *argument)
{
    struct lane_state *lane = argument;

    pthread_mutex_lock(&names.lock);
    while (lane->is_wanted) {
        lane->is_wanted = false;
        pthread_mutex_unlock(&names.lock);
        namer_search(limits_of_node());
        pthread_mutex_lock(&names.lock);
    }
    lane->runs = false;
    pthread_cond_broadcast(&names.idle);
    pthread_mutex_unlock(&names.lock);
    return NULL;
}

/* Returns whether there was anything to do. */
static bool start(struct lane_state *lane)
{
    pthread_attr_t attributes;
    pthread_t id;

    if (!namer_has_work())
        return false;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_mutex_lock(&names.lock);
    lane->is_wanted = true;
    lane->runs = lane->runs || pthread_create(&id, &attributes, run_lane, lane) == 0;
    pthread_mutex_unlock(&names.lock);
    pthread_attr_destroy(&attributes);
    return true;
}

void names_follow(const struct run *run)
{
    const int64_t now_ns = clock_ns(CLOCK_MONOTONIC);

    if (now_ns >= names.due_ns && start(&names.lanes[LANE_ROUTINE]))
        names.due_ns = now_ns + within(run->processes->end_ns, SHORTEST_GAP_NS, LONGEST_GAP_NS);
}

void names_hurry(void)
{
    start(&names.lanes[LANE_END]);
}

void names_finish(void)
{
    const int64_t until_ns = clock_ns(CLOCK_REALTIME) + LAST_WAIT_NS;
    const struct timespec until = { until_ns / NS_PER_S, until_ns % NS_PER_S };

    /* Whichever lane is free takes what the last ranks have added. */
    start(
        &names.lanes[LOAD(names.lanes[LANE_END].runs) && !LOAD(names.lanes[LANE_ROUTINE].runs) ? LANE_ROUTINE
                                                                                               : LANE_END]);
    pthread_mutex_lock(&names.lock);
    while ((names.lanes[LANE_ROUTINE].runs || names.lanes[LANE_END].runs)
           && pthread_cond_timedwait(&names.idle, &names.lock, &until) == 0)
        ;
    pthread_mutex_unlock(&names.lock);
}
