#include "collector/monitor/watcher.h"

#include "collector/monitor/code/names.h"
#include "collector/monitor/node.h"
#include "collector/monitor/probes/process.h"

#include <unistd.h>

/* Memory is sampled at least this often, since a rank can be killed for it at any moment. */
#define LONGEST_TICK_NS (500 * NS_PER_MS)
/* A write this long after a rank's death shows whether the others outlived it, even if it is the last. */
enum { WITNESS_US = 150000 };

static bool is_watched(const struct member *member)
{
    return !member->row.ended && !LOAD(member->withdrawn);
}

static void extend_timeline(struct member *member)
{
    int64_t elapsed_ns = member_window_end(member).ns - member->opened.at.ns;

    lead_sample(member);
    if (elapsed_ns >= timeline_due_ns(&member->timeline))
        timeline_extend(&member->timeline, elapsed_ns, elapsed_ns - lead_mpi_ns(member),
                        (uint32_t)within(member->row.last_bytes / 1024, 0, UINT32_MAX));
}

static void sample(struct member *member, enum depth depth)
{
    sites_sample(member, depth);
    if (!process_sample(member))
        return;
    family_sample(member, depth);
    memory_sample(member, depth);
    devices_sample(member, depth);
}

static void enter_stage(struct member *member)
{
    switch (member->stage) {
    case STAGE_PLACED:
        if (node_place(member)) {
            mappings_read(member);
            threads_open_window(member);
            sampler_start(member);
        } else {
            RELEASE(member->block->answers.verdict, VERDICT_FOREIGN);
        }
        break;
    case STAGE_CLOSED:
        sampler_stop(member);
        threads_survey(member, DEPTH_FULL);
        devices_take_view(member);
        sample(member, DEPTH_FULL);
        devices_hurry();
        memory_close_window(member);
        family_close_window(member);
        extend_timeline(member);
        names_hurry();
        node_finalize(member);
        break;
    case STAGE_WITHDRAWN:
        node_withdraw(member);
        break;
    default:
        break;
    }
}

/* The stages come first, so that a window that has closed is not taken to go on. */
static void look(struct member *member, enum depth depth)
{
    const enum rank_stage before = member->stage;

    process_note_time(member);
    sampler_read(member, depth);
    while (!LOAD(member->withdrawn) && member_advance(member))
        enter_stage(member);
    if (LOAD(member->withdrawn) || (member->stage != before && member->stage != STAGE_OPEN && !depth))
        return;
    if (member->stage != STAGE_CLOSED)
        threads_survey(member, depth);
    sampler_follow(member);
    if (depth != DEPTH_ASKED)
        sample(member, depth);
    if (member->stage == STAGE_OPEN && depth != DEPTH_ASKED) {
        extend_timeline(member);
        stall_sample(member, depth);
    }
}

void watcher_look_closely(struct member *member)
{
    if (is_watched(member) && !lifeline_is_cut(&member->block->rank_lives))
        look(member, DEPTH_FULL);
}

static int64_t next_tick_ns(const struct member *member)
{
    int64_t age_ns = member->seen.ns - member->started_ns;
    int64_t tick_ns = member->seen.ns + within(age_ns / TIMELINE_STEPS * 2, FIRST_STEP_NS, LONGEST_TICK_NS);
    int64_t step_end_ns = member->opened.at.ns + timeline_due_ns(&member->timeline);

    if (member->memory.surges)
        return member->seen.ns + SURGE_TICK_NS;
    /* While steps are short, their ends are ticks enough. */
    return member->stage == STAGE_OPEN
                   && (step_end_ns < tick_ns || timeline_step_ns(&member->timeline) <= LONGEST_TICK_NS)
               ? step_end_ns
               : tick_ns;
}

/* What the rank's state calls for, after a look. */
enum outcome { GOES_ON, ABORTS, LEAVES, FAILS, IS_FORGOTTEN };

static enum outcome observe(struct member *member, bool asked)
{
    const struct rank_record *record = &member->block->rank;
    const bool exits = asked && ACQUIRE(record->exited), aborts = asked && ACQUIRE(record->aborted);
    const bool died = lifeline_is_cut(&member->block->rank_lives) || process_is_gone(member);

    if (died)
        process_read_fate(member);
    look(member, exits || aborts || died ? DEPTH_FULL : asked ? DEPTH_ASKED : DEPTH_TICK);
    if (LOAD(member->withdrawn))
        return IS_FORGOTTEN;
    if (aborts && member->row.abort_ns == UNKNOWN)
        member->row.abort_ns = member->seen.ns - member->started_ns;
    if (exits)
        member->row.exit_status = record->exit_status & 0xff;
    if (!exits && !died)
        return aborts ? ABORTS : GOES_ON;
    member->row.ended = true;
    sampler_stop(member);
    return member->stage == STAGE_CLOSED && member->row.exit_status == 0 ? LEAVES : FAILS;
}

static void answer(struct member *member, uint32_t request)
{
    RELEASE(member->block->answers.answered, request);
    futex_wake(&member->block->answers.answered);
}

/* A failing rank is answered only when its end is on disk, as a scheduler may then kill the monitor too. */
static void act(struct member *member, enum outcome outcome)
{
    bool last = (outcome == LEAVES || outcome == FAILS) && node_leave(member);

    if (last) {
        devices_stop();
        RELEASE(member->block->answers.verdict, VERDICT_LAST);
    } else if (outcome == ABORTS || outcome == FAILS) {
        node_write_now(true);
    }
    if (!last && outcome == FAILS && member->has_died) {
        usleep(WITNESS_US);
        node_write_now(false);
    }
}

void *watcher_run(void *argument)
{
    struct member *member = argument;
    struct block *block = member->block;
    enum outcome outcome = GOES_ON;

    lifeline_hold(&block->answers.monitor_lives);
    RELEASE(block->answers.verdict, VERDICT_WATCHED);
    close(member->connection);
    pthread_mutex_lock(&member->lock);
    devices_take_view(member);
    pthread_mutex_unlock(&member->lock);
    sampler_prepare();
    process_wake_promptly();
    for (uint32_t served = 0; outcome <= ABORTS;) {
        pthread_mutex_lock(&member->lock);
        int64_t tick_ns = next_tick_ns(member);
        pthread_mutex_unlock(&member->lock);
        if (ACQUIRE(block->asked) == served)
            lifeline_wait(&block->rank_lives, tick_ns);

        const uint32_t request = ACQUIRE(block->asked);
        if (request == served && clock_ns(CLOCK_MONOTONIC) < tick_ns && !lifeline_is_cut(&block->rank_lives))
            continue;
        pthread_mutex_lock(&member->lock);
        outcome = observe(member, request != served);
        pthread_mutex_unlock(&member->lock);
        act(member, outcome);
        if (request != served) {
            if (outcome != IS_FORGOTTEN && !lifeline_is_cut(&block->rank_lives))
                node_pass_note(member);
            answer(member, served = request);
        }
    }
    for (;;) /* the thread holds the lifeline that tells the rank when the monitor has ended */
        pause();
}
