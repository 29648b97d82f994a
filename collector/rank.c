#include "collector/rank.h"

#include "collector/memory.h"
#include "collector/mpi/dispatch.h"
#include "collector/openmp/work.h"
#include "collector/threads/counting.h"
#include "collector/timeline.h"

#include <stdio.h>
#include <string.h>

struct rank rank;

/* Only the pages that a snapshot reaches cost memory. */
static union {
    struct snapshot head;
    char bytes[SNAPSHOT_MOST_BYTES];
} buffer;
_Static_assert(sizeof(struct snapshot) + (MOST_THREAD_ROWS + ROLE_COUNT) * sizeof(struct thread_record)
                       + CALL_COUNT * sizeof(struct call_record) + MOST_PEERS * sizeof(struct traffic)
                   <= SNAPSHOT_MOST_BYTES,
               "the largest snapshot must fit");

static struct meter all_threads;
static struct timeline timeline;

/* A rank whose last poll failed no longer ago than this is still polling. */
#define POLLING_NS (20 * NS_PER_MS)

struct moment rank_now(void)
{
    struct moment now = { .process_started_ns = rank.started_ns, .ns_per_tick = clock_ns_per_tick() };

    now.ns = clock_ns(CLOCK_MONOTONIC);
    now.ticks = clock_ticks();
    return now;
}

static int64_t to_ns(uint64_t ticks, const struct moment *at, int64_t most)
{
    int64_t ns = (int64_t)((double)ticks * at->ns_per_tick);
    return ns < most ? ns : most;
}

static int64_t mpi_ns(const struct moment *at)
{
    return to_ns(stopwatch_read(&rank.meter->mpi, at->ticks), at, at->ns - rank.opened.ns);
}

static int64_t extend_timeline(const struct moment *at)
{
    int64_t elapsed = at->ns - rank.opened.ns;

    if (elapsed >= timeline_due_ns(&timeline))
        timeline_extend(&timeline, elapsed, elapsed - mpi_ns(at), memory_now_kib());
    return rank.opened.ns + timeline_due_ns(&timeline);
}

int64_t rank_tick(void)
{
    if (!ACQUIRE(rank.window_open) || ACQUIRE(rank.ending) == ENDING_FINALIZED)
        return INT64_MAX;
    struct moment now = rank_now();
    return extend_timeline(&now);
}

static void describe_open_call(struct snapshot *snapshot, const struct moment *at)
{
    const struct meter *meter = rank.meter;
    struct process *p = &snapshot->process;
    enum call_id id = ACQUIRE(meter->call);
    uint64_t since = LOAD(meter->entered), polled = LOAD(meter->poll_ended);

    if (id == CALL_NONE && p->ending == ENDING_ABORTED) {
        id = CALL_Abort;
        since = at->ticks;
    } else if (polled && id == CALL_NONE && p->ending == ENDING_UNSEEN
               && (polled > at->ticks || to_ns(at->ticks - polled, at, INT64_MAX) < POLLING_NS)) {
        id = LOAD(meter->poll_call);
    }
    if (id == CALL_NONE || id == CALL_Finalize
        || (id >= CALL_Init && id < CALL_Finalize && p->init_end_ns != UNKNOWN))
        return;
    if (polled && call_rows[id].kind == KIND_POLL)
        since = LOAD(meter->poll_began);
    snprintf(snapshot->in_call, sizeof snapshot->in_call, "%s", call_name(id));
    p->in_call_ns = since < at->ticks ? to_ns(at->ticks - since, at, p->end_ns) : 0;

    int peer = LOAD(meter->peer);
    if (rule_names_peer(call_rows[id].rule) && abi.known && peer >= 0) {
        p->in_call_peer = peer;
        p->in_call_peer_is_world = abi_handle(LOAD(meter->comm)) == abi.is.comm_world;
    }
}

static void describe_window(struct snapshot *snapshot, const struct moment *at)
{
    struct process *p = &snapshot->process;

    p->rank = rank.number;
    snapshot->world_size = rank.world_size;
    memcpy(snapshot->mpi_library, rank.mpi_library, sizeof snapshot->mpi_library);
    p->init_end_ns = rank.opened.ns - rank.started_ns;
    p->mpi_ns = mpi_ns(at);
    p->poll_gap_ns = to_ns(LOAD(rank.meter->gap_ticks), at, p->mpi_ns);
    p->slow_gap_ns = to_ns(LOAD(rank.meter->slow_gap_ticks), at, process_useful_ns(p));
    p->cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - rank.cpu_before_ns;
    omp_describe(p, rank.meter, at);

    extend_timeline(at);
    p->useful_permille.count = p->memory_kib.count =
        timeline_export(&timeline, snapshot->useful_permille, snapshot->memory_kib);
    p->step_ns = timeline_step_ns(&timeline);
}

/* Work that one runtime hid would pass for idleness, so a partial account is no account. */
static void drop_partial_openmp(struct snapshot *snapshot)
{
    struct process *p = &snapshot->process;
    struct thread_record *rows = snapshot_threads(snapshot);

    for (size_t i = 0; i < p->thread_count && p->omp_regions == 0 && !p->omp_irregular; i++)
        if (rows[i].thread.role == ROLE_OPENMP && rows[i].thread.window_cpu_ns > 0)
            p->omp_regions = p->omp_region_ns = p->omp_region_mpi_ns = p->omp_irregular = UNKNOWN;
    for (size_t i = 0; i < p->thread_count && p->omp_regions == UNKNOWN; i++)
        rows[i].thread.omp_work_ns = UNKNOWN;
}

static int64_t amount(uint64_t value)
{
    return value < (uint64_t)RUN_MAX_AMOUNT ? (int64_t)value : RUN_MAX_AMOUNT;
}

static void describe_calls(struct snapshot *snapshot, const struct moment *at, bool sized)
{
    struct process *p = &snapshot->process;

    for (enum call_id id = 0; id < CALL_COUNT; id++) {
        struct call_total *total = &all_threads.calls[id];
        if (!total->count)
            continue;
        struct call_record *record = &snapshot_calls(snapshot)[p->call_count++];
        *record = (struct call_record){ .kind = call_rows[id].kind,
                                        .count = amount(total->count),
                                        .time_ns = to_ns(total->ticks, at, RUN_MAX_NS),
                                        .bytes = sized ? amount(total->bytes) : UNKNOWN };
        snprintf(record->name, sizeof record->name, "%s", call_name(id));
        *total = (struct call_total){ 0 };
    }
    for (const struct peer_total *peer = all_threads.traffic.peers;
         sized && peer < all_threads.traffic.peers + all_threads.traffic.count; peer++)
        if (peer->rank < snapshot->world_size)
            snapshot_traffic(snapshot)[p->traffic_count++] =
                (struct traffic){ peer->rank, amount(peer->messages), amount(peer->bytes) };
    if (sized)
        p->unlisted_sent_bytes = amount(all_threads.traffic.unlisted_bytes);
    traffic_clear(&all_threads.traffic);
}

static void describe_state(struct snapshot *snapshot, const struct moment *at, bool window_open)
{
    struct process *p = &snapshot->process;

    if (window_open)
        describe_window(snapshot, at);
    describe_open_call(snapshot, at);
    p->thread_count = survey_threads(at, snapshot_threads(snapshot), &all_threads);
    describe_calls(snapshot, at, window_open && abi.known && !persistent_overflowed());
    drop_partial_openmp(snapshot);
    memory_describe(p, at->ns);

    int state = registry_lock();
    snapshot->event_count = counting_events(snapshot->events);
    registry_unlock(state);
}

const struct snapshot *rank_snapshot(enum snapshot_purpose purpose)
{
    struct snapshot *snapshot = &buffer.head;
    struct process *p = &snapshot->process;
    bool window_open = ACQUIRE(rank.window_open);
    enum ending ending = ACQUIRE(rank.ending);
    struct moment at = ending == ENDING_FINALIZED ? rank.closed : rank_now();

    *snapshot = (struct snapshot){ .purpose = purpose,
                                   .process = blank_process,
                                   .world_size = rank.identity.launcher_size };
    memcpy(snapshot->program, rank.identity.program, sizeof snapshot->program);
    p->rank = rank.identity.launcher_rank;
    p->pid = rank.pid;
    p->ending = ending;
    p->started_at = rank.identity.started_at;
    p->start_ticks = rank.start_ticks;
    p->end_ns = at.ns - rank.started_ns;
    if (purpose == SNAPSHOT_STATE)
        describe_state(snapshot, &at, window_open);
    snapshot->size = snapshot_size(snapshot);
    return snapshot;
}
