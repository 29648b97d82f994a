#include "collector/rank/regions/regions.h"

#include "collector/rank/mpi/dispatch.h"
#include "collector/rank/regions/polls.h"
#include "collector/rank/threads.h"

#include <errno.h>
#include <sched.h>
#include <sys/mman.h>

/* Regions that are ended by name are easily left open, so they may fill only a part of the stack. */
enum { MAX_LANES = 1024, STACK_FRAMES = 256, NAMED_FRAMES = 128, PATIENCE_MS = 1000 };

struct frame {
    uint16_t region, scope;
    uint32_t repeats; /* of a region directly inside itself */
};

/* A thread's open regions, and where its tallies are. It passes from a thread that has ended to the next. */
struct lane {
    bool busy;   /* a signal handler's marks are ignored meanwhile */
    bool timing; /* it has taken note of the window */
    bool shared, too_deep;
    unsigned index, slot, height;
    uint64_t dropped; /* pushes that found the stack full, and await their pops */
    struct frame stack[STACK_FRAMES];
    struct lane_region {
        uint32_t depth;
        uint16_t tally; /* 1 + index, or 0 */
    } regions[MAX_REGIONS];
};

THREAD_LOCAL struct gap_pieces gap_pieces;

static struct lane *lanes[MAX_LANES], shared_lane;
static bool lane_taken[MAX_LANES], shared_lane_is_stuck;
static THREAD_LOCAL struct lane *this_lane;
static THREAD_LOCAL bool has_no_lane, is_in_shared_lane;

/* A change to a lane, and the moment at which it happens. */
struct change {
    struct lane *lane;
    struct region_table *table; /* NULL outside the window */
    uint64_t now, useful_now;
};

static struct lane *take_lane(void)
{
    unsigned index = 0;

    while (index < MAX_LANES && __atomic_test_and_set(&lane_taken[index], __ATOMIC_ACQUIRE))
        index++;
    if (index == MAX_LANES)
        return NULL;
    if (!lanes[index]) {
        void *memory =
            mmap(NULL, sizeof(struct lane), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED)
            return NULL;
        lanes[index] = memory;
    }
    lanes[index]->index = index;
    lanes[index]->slot = this_slot_number;
    return lanes[index];
}

__attribute__((noinline)) static struct lane *first_lane(void)
{
    const int saved_errno = errno;

    if (has_no_lane)
        return NULL;
    has_no_lane = true;
    this_lane = threads_self() ? take_lane() : NULL;
    if (!this_lane)
        labels_note_gap(GAP_THREADS);
    errno = saved_errno;
    return this_lane;
}

/* The last tallies are kept for the main thread. */
__attribute__((noinline)) static uint16_t new_tally(struct region_table *table, unsigned region)
{
    const uint32_t limit = MAX_REGION_TALLIES - (this_meter == block->meters ? 0 : MAX_REGIONS);
    const uint32_t index = LOAD(table->tally_count) < limit
                               ? __atomic_fetch_add(&table->tally_count, 1, __ATOMIC_RELAXED)
                               : limit;

    if (index >= limit) {
        if (!(LOAD(table->gaps) >> GAP_THREADS & 1))
            labels_note_gap(GAP_THREADS);
        return 0;
    }
    label_publish(region);
    RELEASE(table->tallies[index].region, (uint16_t)(region + 1));
    return (uint16_t)(index + 1);
}

/* NULL outside the window, and if none is left. */
HOT struct region_tally *tally_of(const struct change *change, unsigned region)
{
    uint16_t *number = &change->lane->regions[region].tally;

    if (!change->table || (UNLIKELY(!*number) && !(*number = new_tally(change->table, region))))
        return NULL;
    return &change->table->tallies[*number - 1];
}

/* Makes the tally agree with the lane, and adds beginnings to it. */
HOT void settle(const struct change *change, unsigned region, uint64_t begun)
{
    struct region_tally *tally = tally_of(change, region);
    const uint32_t depth = change->lane->regions[region].depth;

    if (!tally)
        return;
    ADD(tally->count, begun);
    STORE(tally->depth, depth);
    if (depth && !stopwatch_running(&tally->time)) {
        STORE(tally->slot, change->lane->slot);
        stopwatch_start(&tally->time, change->now);
        stopwatch_start(&tally->useful, change->useful_now);
    } else if (!depth && stopwatch_running(&tally->time)) {
        stopwatch_stop(&tally->time, change->now);
        stopwatch_stop(&tally->useful, change->useful_now);
    }
}

/* Self time runs for the region on top of the stack. */
HOT void run_innermost(const struct change *change, bool runs)
{
    const struct lane *lane = change->lane;
    struct region_tally *tally = lane->height ? tally_of(change, lane->stack[lane->height - 1].region) : NULL;

    if (!tally || stopwatch_running(&tally->self) == runs)
        return;
    STORE(tally->nests, true);
    if (runs)
        stopwatch_start(&tally->self, change->now);
    else
        stopwatch_stop(&tally->self, change->now);
}

/* What is open began with the window, when no thread had any MPI time. */
__attribute__((noinline)) static void catch_up(struct lane *lane)
{
    const struct change change = { lane, &block->regions, record->opened.at.ticks, record->opened.at.ticks };

    lane->timing = true;
    if (lane->too_deep)
        STORE(change.table->too_deep, true);
    for (unsigned region = 0; region < MAX_REGIONS; region++)
        if (lane->regions[region].depth)
            settle(&change, region, lane->regions[region].depth);
    run_innermost(&change, true);
}

HOT struct change change_now(struct lane *lane)
{
    struct change change = { .lane = lane };

    if (!ACQUIRE(recorded_library))
        return change;
    if (UNLIKELY(!lane->timing))
        catch_up(lane);
    change.table = &block->regions;
    change.now = clock_ticks();
    polls_go_on(change.now, gap_limits.empty);
    change.useful_now = meter_useful_clock(lane->shared ? block->meters : this_meter, change.now);
    return change;
}

/* Returns the thread's lane, to be given to leave(); or NULL. */
HOT struct lane *enter(void)
{
    struct lane *lane = this_lane ? this_lane : first_lane();

    if (!lane || lane->busy)
        return NULL;
    STORE(lane->busy, true);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return lane;
}

HOT void leave(struct lane *lane)
{
    RELEASE(lane->busy, false);
}

HOT void open_region(const struct change *change, unsigned region)
{
    uint32_t *depth = &change->lane->regions[region].depth;

    *depth += *depth < UINT32_MAX;
    settle(change, region, 1);
}

HOT bool close_region(const struct change *change, unsigned region)
{
    uint32_t *depth = &change->lane->regions[region].depth;

    if (!*depth)
        return false;
    --*depth;
    settle(change, region, 0);
    return true;
}

HOT bool add_frame(const struct change *change, unsigned region, unsigned scope)
{
    struct lane *lane = change->lane;
    struct frame *next = &lane->stack[lane->height];

    if (lane->height && next[-1].region == region && next[-1].scope == scope
        && next[-1].repeats < UINT32_MAX) {
        next[-1].repeats++;
        return true;
    }
    if (lane->height >= (scope == SCOPE_BY_NAME ? NAMED_FRAMES : STACK_FRAMES)) {
        lane->too_deep = true;
        if (change->table)
            STORE(change->table->too_deep, true);
        return false;
    }
    run_innermost(change, false);
    *next = (struct frame){ (uint16_t)region, (uint16_t)scope, 0 };
    lane->height++;
    run_innermost(change, true);
    return true;
}

/* A region that a loop leaves open again and again keeps one frame. */
HOT void remove_frame(const struct change *change, struct frame *frame)
{
    struct lane *lane = change->lane;
    const struct frame *end = lane->stack + lane->height, *above = frame + 1;

    if (frame->repeats) {
        frame->repeats--;
        return;
    }
    run_innermost(change, false);
    if (above < end && frame > lane->stack && above->region == frame[-1].region
        && above->scope == frame[-1].scope && above->repeats < UINT32_MAX - frame[-1].repeats)
        frame[-1].repeats += above++->repeats + 1;
    while (above < end)
        *frame++ = *above++;
    lane->height = (unsigned)(frame - lane->stack);
    run_innermost(change, true);
}

/* The innermost one of that scope, and of that region if it is ended by name. NULL if there is none. */
HOT struct frame *find_frame(struct lane *lane, unsigned scope, unsigned region)
{
    for (unsigned at = lane->height; at-- > 0;)
        if (lane->stack[at].scope == scope && (scope != SCOPE_BY_NAME || lane->stack[at].region == region))
            return &lane->stack[at];
    return NULL;
}

void regions_push(unsigned region, unsigned scope)
{
    struct lane *lane = enter();

    if (!lane)
        return;
    const struct change change = change_now(lane);
    if (add_frame(&change, region, scope) || scope == SCOPE_BY_NAME)
        open_region(&change, region);
    else if (!lane->dropped++)
        labels_note_gap(GAP_DEPTH);
    leave(lane);
}

void regions_pop(unsigned scope)
{
    struct lane *lane = enter();

    if (!lane)
        return;
    const struct change change = change_now(lane);
    struct frame *frame = find_frame(lane, scope, 0);
    if (lane->dropped) {
        lane->dropped--;
    } else if (frame) {
        close_region(&change, frame->region);
        remove_frame(&change, frame);
    }
    leave(lane);
}

void regions_end(unsigned region)
{
    struct lane *lane = enter();

    if (!lane)
        return;
    const struct change change = change_now(lane);
    struct frame *frame = find_frame(lane, SCOPE_BY_NAME, region);
    struct region_tally *tally = close_region(&change, region) ? NULL : tally_of(&change, region);
    if (tally)
        ADD(tally->unbegun, 1);
    if (frame)
        remove_frame(&change, frame);
    leave(lane);
}

static bool switch_region(struct lane *lane, unsigned region, bool on)
{
    if (!lane)
        return false;
    const struct change change = change_now(lane);
    const bool changed = on || close_region(&change, region);

    if (on)
        open_region(&change, region);
    leave(lane);
    return changed;
}

void regions_start(unsigned region)
{
    switch_region(enter(), region, true);
}

bool regions_stop(unsigned region)
{
    return switch_region(enter(), region, false);
}

bool regions_is_open(unsigned region)
{
    return this_lane && this_lane->regions[region].depth;
}

/* The thread that holds it may not have come along in a fork. */
static struct lane *enter_shared(void)
{
    int64_t deadline = 0;

    while (__atomic_test_and_set(&shared_lane.busy, __ATOMIC_ACQUIRE)) {
        deadline = deadline ? deadline : clock_after_ms(PATIENCE_MS);
        if (LOAD(shared_lane_is_stuck) || clock_ns(CLOCK_MONOTONIC) > deadline) {
            STORE(shared_lane_is_stuck, true);
            return NULL;
        }
        sched_yield();
    }
    shared_lane.shared = true;
    return &shared_lane;
}

static void switch_shared(unsigned region, bool on)
{
    if (is_in_shared_lane)
        return;
    STORE(is_in_shared_lane, true);
    switch_region(enter_shared(), region, on);
    RELEASE(is_in_shared_lane, false);
}

void regions_start_shared(unsigned region)
{
    switch_shared(region, true);
}

void regions_stop_shared(unsigned region)
{
    switch_shared(region, false);
}

static void open_lane(struct lane *lane)
{
    if (!lane)
        return;
    change_now(lane);
    leave(lane);
}

void regions_open_window(void)
{
    labels_open_window();
    shared_lane.slot = this_slot_number;
    open_lane(this_lane ? enter() : NULL);
    open_lane(LOAD(shared_lane.shared) ? enter_shared() : NULL);
}

void regions_end_thread(void)
{
    struct lane *lane = this_lane ? enter() : NULL;

    this_lane = NULL;
    has_no_lane = true;
    if (!lane)
        return;
    const struct change change = change_now(lane);
    run_innermost(&change, false);
    for (unsigned region = 0; region < MAX_REGIONS; region++) {
        const uint32_t depth = lane->regions[region].depth;
        struct region_tally *tally = depth ? tally_of(&change, region) : NULL;

        if (depth)
            lane->regions[region].depth = 0;
        if (tally) {
            settle(&change, region, 0);
            ADD(tally->abandoned, depth);
        }
    }
    lane->height = 0;
    lane->dropped = 0;
    leave(lane);
    __atomic_clear(&lane_taken[lane->index], __ATOMIC_RELEASE);
}
