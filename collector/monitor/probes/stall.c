#include "collector/monitor/code/modules.h"
#include "collector/monitor/member.h"
#include "collector/shared/procfs.h"

#include <string.h>
#include <sys/param.h>

/* After a longer suspension, of the rank or of the monitor, messages may be waiting to be taken in. */
#define LONGEST_PAUSE_NS (1250 * NS_PER_MS)

/* A thread is still polling this long after its last poll, if it runs and if it sleeps. */
#define POLL_GAP_NS (2 * NS_PER_S)
#define POLL_NAP_NS (60 * NS_PER_S)

/* It polls, and does no work between polls, if it waits for this share of each span. Gaps between polls are
 * waiting too, if on average they are no longer than a loop's own, compiled or interpreted. */
#define POLL_SPAN_NS (300 * NS_PER_MS)
#define POLLING_SHARE 0.75
enum { COMPILED_LOOP_NS = 100, INTERPRETED_LOOP_NS = 1000 };

/* So that one odd span does not end a long stall, it may hold this share of work, up to this much at once. */
#define EXCUSED_SHARE 0.05
#define MOST_EXCUSED_NS (2 * NS_PER_S)

#define WORKING_SHARE 0.05 /* of one CPU */

size_t meters_used(const struct member *member)
{
    return (size_t)within(ACQUIRE(member->block->rank.meters_used), 1, MAX_METERS);
}

enum call_id stall_call(const struct meter *meter)
{
    uint32_t id = ACQUIRE(meter->call);

    if (id == CALL_NONE && LOAD(meter->poll_ended))
        id = LOAD(meter->poll_call);
    return id < CALL_Init ? id : CALL_NONE;
}

static bool polls(const struct meter *meter)
{
    return call_rows[stall_call(meter)].kind == KIND_POLL;
}

static bool blocks(const struct meter *meter)
{
    const enum call_id id = stall_call(meter);

    return id != CALL_NONE && call_rows[id].kind != KIND_POLL;
}

uint64_t stall_signature(const struct member *member)
{
    const struct meter *meters = member->block->meters;
    uint64_t sum = 0;

    for (size_t i = 0, used = meters_used(member); i < used; i++)
        sum += LOAD(meters[i].progressed) + (blocks(&meters[i]) ? LOAD(meters[i].entered) : 0);
    return sum;
}

static int64_t ns_since(const struct member *member, uint64_t then)
{
    return then < member->seen.ticks ? member_ns(member, member->seen.ticks - then, RUN_MAX_NS) : 0;
}

static bool still_polls(const struct member *member, const struct meter *meter)
{
    const uint64_t polled = LOAD(meter->poll_ended);

    return polled && polls(meter)
           && ns_since(member, polled) < (LOAD(meter->pauses.sleep.began) ? POLL_NAP_NS : POLL_GAP_NS);
}

static const struct meter *find_waiter(const struct member *member)
{
    const struct meter *meters = member->block->meters, *poller = NULL;

    for (size_t i = 0, used = meters_used(member); i < used; i++) {
        if (blocks(&meters[i]))
            return &meters[i];
        if (!poller && still_polls(member, &meters[i]))
            poller = &meters[i];
    }
    return poller;
}

/* Time off the CPU tells nothing: a library may yield it in every poll, whatever is done between them. */
static struct poll_totals read_polls(const struct meter *meter)
{
    struct poll_totals totals = { .at = LOAD(meter->poll_ended), .slow_gaps = LOAD(meter->slow_gap_ticks) };
    const uint64_t in_mpi = stopwatch_read(&meter->mpi, totals.at);

    totals.waited = in_mpi - LOAD(meter->pauses.preempted[PLACE_MPI]);
    totals.outside = totals.at - in_mpi - LOAD(meter->pauses.preempted[PLACE_PROGRAM]);
    for (enum call_id id = CALL_Iprobe; call_rows[id].kind == KIND_POLL; id++)
        totals.polls += LOAD(meter->calls[id].count);
    return totals;
}

static double grown(uint64_t before, uint64_t now)
{
    return (double)(int64_t)(now - before);
}

/* Moves on to the next span once one is over. */
static bool worked_between_polls(struct member *member)
{
    const struct poll_totals before = member->stall.polled, now = read_polls(member->stall.meter);
    const double waited = grown(before.waited, now.waited), outside = grown(before.outside, now.outside);
    const double slow_gaps = grown(before.slow_gaps, now.slow_gaps);
    const bool interpreted = member->row.script || strncmp(member->program, "python", strlen("python")) == 0;
    const double loop_ns = interpreted ? INTERPRETED_LOOP_NS : COMPILED_LOOP_NS;
    const double span_ns = grown(before.at, now.at) * member->ns_per_tick;

    if (span_ns < (double)POLL_SPAN_NS)
        return false;
    const bool only_loops = slow_gaps * member->ns_per_tick <= loop_ns * grown(before.polls, now.polls);
    const bool worked = waited + (only_loops ? slow_gaps : 0) < POLLING_SHARE * (waited + outside);
    struct stall_watch *stall = &member->stall;

    stall->polled = now;
    stall->excused_ns =
        MIN(stall->excused_ns + (worked ? -span_ns : EXCUSED_SHARE * span_ns), (double)MOST_EXCUSED_NS);
    return stall->excused_ns < 0;
}

/* As in /proc/PID/stat, or 'S' if that is hidden. */
static char process_state(const struct member *member)
{
    char stat[256];
    const char *name_end =
        read_text_at(member->directory, "stat", stat, sizeof stat) ? strrchr(stat, ')') : NULL;

    return (char)(name_end && name_end[1] ? name_end[2] : 'S');
}

/* The idle workers of these libraries never call MPI, and work only for a thread that might. */
static bool is_in_library_pool(struct member *member, const struct thread_slot *slot)
{
    static const char *const libraries[] = { "openblas", "libmkl",   "libblis", "libflexiblas",
                                             "libfftw",  "libcuda.", "libhsa-", "jemalloc" };
    const uint64_t routine = (uintptr_t)slot->routine;
    const struct mapping *mapping = routine ? mappings_find_or_read(member, routine, member->seen.ns) : NULL;

    for (size_t i = 0; mapping && mapping->module && i < sizeof libraries / sizeof *libraries; i++)
        if (strstr(mapping->module->path, libraries[i]))
            return true;
    return false;
}

/* Whether the thread runs the program's own code, and is not itself held in a call. */
static bool is_free(struct member *member, const struct seen_thread *thread)
{
    const struct omp_account *omp = &member->block->rank.omp;
    const struct thread_slot *slot = thread->slot < 0 ? NULL : &member->block->threads.slots[thread->slot];
    const uint32_t number = slot ? LOAD(slot->meter) : 0;
    const struct meter *meter = number && number <= MAX_METERS ? &member->block->meters[number - 1] : NULL;

    if (thread->ended_ns != UNKNOWN || (meter && (meter == member->stall.meter || blocks(meter))))
        return false;
    if (thread->role == ROLE_OPENMP)
        return LOAD(omp->blind) || LOAD(omp->irregular) || stopwatch_running(&omp->in_regions);
    return meter || (thread->role != ROLE_MPI && !(slot && is_in_library_pool(member, slot)));
}

/* A polling loop can end for any reason. A blocking call ends only through MPI, which other threads may not
 * call meanwhile unless the program asked for MPI_THREAD_MULTIPLE. */
static void survey_others(struct member *member)
{
    struct stall_watch *stall = &member->stall;
    const bool polling = polls(stall->meter);
    const int64_t span_ns = member->seen.ns - stall->others_seen_ns;
    int64_t cpu_ns = polling ? member->family.cpu_ns : 0;
    bool any = (polling && member->family.count) || LOAD(member->block->rank.calls_lost);

    for (size_t i = 0; (polling || member->block->rank.thread_multiple) && i < member->threads.count; i++)
        if (is_free(member, &member->threads.items[i])) {
            any = true;
            cpu_ns += within(member->threads.items[i].usage.cpu_ns, 0, RUN_MAX_NS / MAX_THREAD_SLOTS);
        }
    if (any && span_ns < POLL_SPAN_NS)
        return;
    const bool idle = stall->others_seen_ns && cpu_ns >= stall->others_cpu_ns
                      && (double)(cpu_ns - stall->others_cpu_ns) < WORKING_SHARE * (double)span_ns;

    stall->others = !any ? OTHERS_NONE : idle ? OTHERS_IDLE : OTHERS_WORKING;
    stall->others_seen_ns = member->seen.ns;
    stall->others_cpu_ns = cpu_ns;
}

static void restart(struct member *member, const struct meter *waiter, uint64_t signature)
{
    const int64_t now_ns = member->seen.ns;

    member->stall = (struct stall_watch){ .meter = waiter,
                                          .signature = signature,
                                          .from_ns = now_ns,
                                          .to_ns = now_ns,
                                          .ran_ns = now_ns,
                                          .cpu_ns = member->cpu_ns,
                                          .others = OTHERS_WORKING };
    if (waiter && polls(waiter))
        member->stall.polled = read_polls(waiter);
}

void stall_sample(struct member *member, enum depth depth)
{
    struct stall_watch *stall = &member->stall;
    const uint64_t signature = stall_signature(member);
    const struct meter *waiter = find_waiter(member);
    const bool ran = member->cpu_ns != stall->cpu_ns, stood_still = signature == stall->signature;

    if (member->has_died) {
        stall->meter = stood_still ? stall->meter : NULL;
        return;
    }
    const bool worth_a_look = !ran && stood_still && (stall->meter || depth == DEPTH_FULL);
    const char state = (char)(worth_a_look ? process_state(member) : ran || !stall->stopped ? 'S' : 'T');

    stall->cpu_ns = member->cpu_ns;
    stall->stopped = state == 'T' || state == 't';
    if (state != 'S')
        return; /* stopped, frozen, paged out or starved: what it was waiting for may have come */
    if (!waiter || waiter != stall->meter || !stood_still
        || member->seen.ns - stall->ran_ns > LONGEST_PAUSE_NS
        || (polls(waiter) && worked_between_polls(member))) {
        restart(member, waiter, signature);
        return;
    }
    stall->ran_ns = member->seen.ns;
    stall->to_ns = member->seen.ns - (polls(waiter) ? ns_since(member, LOAD(waiter->poll_ended)) : 0);
    if (depth == DEPTH_FULL || !stall->others_seen_ns)
        survey_others(member);
}
