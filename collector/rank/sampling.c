#include "collector/rank/sampling.h"

#include "collector/rank/link.h"
#include "collector/shared/meeting.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

enum { JOIN_MS = 200 };

/* A program that makes threads without end pays for this many at once, and then for a few per second. */
enum { FREE_FAVOURS = 512 };
#define FAVOUR_GAP_NS (100 * NS_PER_MS)

THREAD_LOCAL const uint64_t *this_ring_head;

/* Each stays mapped until the meter's next thread needs one. */
static void *rings[MAX_METERS];

/* The kernel gives a child none of these mappings. */
static void in_forked_child(void)
{
    this_ring_head = NULL;
    memset(rings, 0, sizeof rings);
}

static bool has_fork_handler(void)
{
    static bool is_set;

    /* Two threads may both set it, which does no harm. */
    if (!ACQUIRE(is_set) && pthread_atfork(NULL, NULL, in_forked_child) == 0)
        RELEASE(is_set, true);
    return ACQUIRE(is_set);
}

struct allowance {
    uint64_t asked;
    int64_t due_ns;
};

static bool may_trouble_monitor(struct allowance *allowance)
{
    if (!block || !LOAD(block->answers.samples))
        return false;
    if (__atomic_add_fetch(&allowance->asked, 1, __ATOMIC_RELAXED) <= FREE_FAVOURS)
        return true;
    const int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    if (now_ns < LOAD(allowance->due_ns))
        return false;
    STORE(allowance->due_ns, now_ns + FAVOUR_GAP_NS);
    return true;
}

/* The monitor has connected and sent by the time that it answers. */
static struct perf_event_mmap_page *fetch_ring(struct meter_sampling *sampling)
{
    sampling->meeting_place = clock_ticks() << 22 ^ (uint64_t)sampling->tid;
    const int listener = meeting_listen(sampling->meeting_place, 0);
    if (listener < 0)
        return NULL;
    RELEASE(sampling->state, RING_ASKED);
    const int connection = link_ask(JOIN_MS) ? meeting_accept(listener, NULL) : -1;
    close(listener);
    const int event = connection < 0 ? -1 : meeting_receive(connection);
    void *ring = event < 0 ? MAP_FAILED : mmap(NULL, ring_mapping_bytes(), PROT_READ, MAP_SHARED, event, 0);

    if (connection >= 0)
        close(connection);
    if (event >= 0)
        close(event);
    return ring == MAP_FAILED ? NULL : ring;
}

void sampling_join(struct meter *meter)
{
    static struct allowance joins;
    struct meter_sampling *sampling = &meter->sampling;
    void **ring = &rings[meter - block->meters];
    const int saved_errno = errno;
    int cancels;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancels);
    this_ring_head = NULL;
    if (*ring)
        munmap(*ring, ring_mapping_bytes());
    STORE(sampling->state, 0);
    RELEASE(sampling->tid, (int32_t)syscall(SYS_gettid));
    *ring = may_trouble_monitor(&joins) && has_fork_handler() ? fetch_ring(sampling) : NULL;
    if (*ring) {
        this_ring_head = (const uint64_t *)&((const struct perf_event_mmap_page *)*ring)->data_head;
        STORE(sampling->marked, 0);
        sampling_mark(meter, false);
    }
    RELEASE(sampling->state, *ring ? RING_SHARED : RING_MISSED);
    pthread_setcancelstate(cancels, NULL);
    errno = saved_errno;
}

void sampling_announce_thread(void)
{
    static struct allowance announcements;

    if (!may_trouble_monitor(&announcements))
        return;
    __atomic_add_fetch(&block->asked, 1, __ATOMIC_ACQ_REL);
    lifeline_ring(&block->rank_lives);
}

void sampling_mark(struct meter *meter, bool was_in_mpi)
{
    struct meter_sampling *sampling = &meter->sampling;
    const uint64_t head = LOAD(*this_ring_head), end = head / MARK_BYTES,
                   first = sampling->marked / MARK_BYTES;
    const enum mark mark = was_in_mpi ? MARK_MPI
                           : meter == block->meters && stopwatch_running(&record->omp.in_regions)
                               ? MARK_TEAM
                               : MARK_PROGRAM;

    for (uint64_t at = end - first > MARK_COUNT ? end - MARK_COUNT : first; at != end; at++)
        STORE(sampling->marks[at % MARK_COUNT], (uint8_t)mark);
    RELEASE(sampling->marked, head);
}
