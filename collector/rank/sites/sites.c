#include "collector/rank/sites/sites.h"

#include "collector/rank/link.h"
#include "collector/rank/mpi/meter.h"
#include "collector/rank/sites/stack.h"
#include "collector/rank/sites/unwind.h"

#include <errno.h>
#include <string.h>

/* The first paths get a site at once. Set-up code may use those up, so later ones get one in proportion to
 * their time: whenever the calls without a path have taken another 1/ADMISSIONS of the run. Until then they
 * count at their return address alone, for which the table's last part is kept. */
enum { EARLY_SITES = MAX_SITES / 2, PATH_SITES = MAX_SITES / 8 * 7, EARLY_FRAMES = MAX_SITE_FRAMES / 3 * 2 };
enum { ADMISSIONS = 256 };

/* Bounds the search, where one wrapper is reached at one depth by very many paths. */
enum { MAX_PROBES = 64 };

static THREAD_LOCAL uintptr_t stack_top; /* 0 until the thread's first call */
static THREAD_LOCAL uintptr_t stack_bottom;

HOT uint64_t key_of(enum call_id id, const void *frame)
{
    return (uintptr_t)frame << 10 | id;
}
_Static_assert(CALL_COUNT <= 1 << 10, "a key has ten bits for the call");

HOT uint16_t *bucket_of(struct meter *meter, uint64_t caller, uint64_t key)
{
    return &meter->sites.buckets[(caller ^ key) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SITE_BUCKET_BITS)];
}

/* The words that it reads lie between the same frame and the same top as when the path was found. */
HOT bool is_at(const struct site_table *table, const struct site *site, uint64_t caller, uint64_t key,
               const uint64_t *frame)
{
    if (site->caller != caller || site->key != key || site->stack_top != stack_top)
        return false;
    for (const struct site_frame *at = table->frames + site->first, *end = at + site->depth; at < end; at++)
        if (UNLIKELY(frame[at->offset] != at->returns_to))
            return false;
    return true;
}

/* Moves what it finds to the front of its bucket. */
static uint16_t find(struct meter *meter, uint64_t caller, uint64_t key, const void *frame)
{
    struct site_table *table = &block->sites;
    uint16_t *bucket = bucket_of(meter, caller, key), *link = bucket;

    for (unsigned probes = 0; *link && probes < MAX_PROBES; probes++) {
        const uint16_t index = *link;
        struct site *site = &table->sites[index];

        if (is_at(table, site, caller, key, frame)) {
            *link = site->next;
            site->next = *bucket;
            return *bucket = index;
        }
        link = &site->next;
    }
    return 0;
}

/* Returns the first of `wanted` items that lie below `bound`, or 0. Item 0 is never given out. */
static uint16_t claim(uint32_t *count, unsigned wanted, uint32_t bound)
{
    if (LOAD(*count) + wanted >= bound)
        return 0;
    const uint32_t before = __atomic_fetch_add(count, wanted, __ATOMIC_RELAXED);
    return before + wanted < bound ? (uint16_t)(before + 1) : 0;
}

/* With a NULL frame, for the return address alone. */
static uint16_t add(struct meter *meter, enum call_id id, uint64_t caller, const void *frame)
{
    struct site_table *table = &block->sites;
    struct site_frame path[MAX_PATH_FRAMES];
    const unsigned depth = frame ? unwind_above(frame, stack_top, path) : 0;
    const uint16_t first = claim(&table->frame_count, depth, MAX_SITE_FRAMES);
    const uint16_t index = first || !depth ? claim(&table->site_count, 1, MAX_SITES) : 0;
    uint16_t *bucket = bucket_of(meter, caller, key_of(id, frame));

    if (!index)
        return 0;
    memcpy(table->frames + first, path, depth * sizeof *path);
    table->sites[index] = (struct site){ .caller = caller,
                                         .key = key_of(id, frame),
                                         .stack_top = stack_top,
                                         .next = *bucket,
                                         .first = first,
                                         .depth = (uint16_t)depth };
    RELEASE(table->sites[index].call, (uint16_t)id);
    return *bucket = index;
}

/* A user-level thread's stack, or a signal's own, has no bounds that we know. */
static bool can_add_path(const void *frame)
{
    return (uintptr_t)frame > stack_bottom && (uintptr_t)frame < stack_top && LOAD(block->sites.site_count) < PATH_SITES
           && LOAD(block->sites.frame_count) + MAX_PATH_FRAMES < MAX_SITE_FRAMES;
}

static void start_thread(struct meter *meter)
{
    const struct stack_bounds stack = stack_of_this_thread();

    stack_bottom = stack.bottom;
    stack_top = stack.top | 1;
    meter->sites.mpi_then = stopwatch_read(&meter->mpi, meter->entered);
    STORE(meter->sites.left, meter == block->meters ? record->opened.at.ticks : meter->entered);
}

static __attribute__((noinline)) void enter_slowly(struct meter *meter, enum call_id id, uint64_t caller,
                                                   const void *frame)
{
    struct site_table *table = &block->sites;
    const int saved_errno = errno;

    if (!stack_top)
        start_thread(meter);
    uint16_t index = find(meter, caller, key_of(id, frame), frame);
    if (!index && can_add_path(frame) && LOAD(table->site_count) < EARLY_SITES && LOAD(table->frame_count) < EARLY_FRAMES)
        index = add(meter, id, caller, frame);
    meter->sites.unplaced_caller = index ? 0 : caller;
    if (!index)
        index = find(meter, caller, key_of(id, NULL), NULL);
    if (!index && LOAD(table->site_count) < MAX_SITES - 1)
        index = add(meter, id, caller, NULL);
    if (index)
        ADD(table->sites[index].count, 1);
    STORE(meter->sites.open, index);
    errno = saved_errno;
}

void sites_enter(struct meter *meter, enum call_id id, const void *caller, const void *frame)
{
    struct site_table *table = &block->sites;
    const uint64_t key = key_of(id, frame);
    const uint16_t index = *bucket_of(meter, (uintptr_t)caller, key);
    struct site *site = &table->sites[index];

    if (UNLIKELY(!is_at(table, site, (uintptr_t)caller, key, frame))) {
        enter_slowly(meter, id, (uintptr_t)caller, frame);
        return;
    }
    ADD(site->count, 1);
    STORE(meter->sites.open, index);
}

/* The call's frame is still there, so if its path is admitted now, this call already counts at it. */
static __attribute__((noinline)) void consider_path(struct meter *meter, uint64_t now)
{
    struct meter_sites *own = &meter->sites;
    struct site *sites = block->sites.sites;
    const uint64_t caller = own->unplaced_caller;

    own->unplaced_caller = 0;
    own->unplaced_ticks += now - own->left;
    if (!own->open || own->unplaced_ticks < (now - record->opened.at.ticks) / ADMISSIONS || !can_add_path(meter->frame))
        return;

    const int saved_errno = errno;
    const uint16_t index = add(meter, sites[own->open].call, caller, meter->frame);
    errno = saved_errno;
    own->unplaced_ticks = 0;
    if (index) {
        STORE(sites[own->open].count, sites[own->open].count - 1);
        STORE(sites[index].count, 1);
        STORE(own->open, index);
    }
}

/* Site 0 takes the calls that found no room, and is never read. */
HOT struct site *close_site(struct meter *meter, uint64_t now)
{
    struct meter_sites *own = &meter->sites;
    const uint64_t mpi = meter->mpi.word / 2;

    if (UNLIKELY(own->unplaced_caller))
        consider_path(meter, now);
    struct site *site = &block->sites.sites[own->open];
    STORE(own->open, 0);
    ADD(site->span_ticks, now - own->left);
    ADD(site->ticks, mpi - own->mpi_then);
    STORE(own->left, now);
    own->mpi_then = mpi;
    return site;
}

void sites_leave_pending(struct meter *meter, uint64_t now)
{
    close_site(meter, now);
}

/* With no room left, sizes share the last tally. */
static struct tally *find_tally(struct tally *tally, uint32_t size_class)
{
    struct site_table *table = &block->sites;

    while (tally->count && tally->size_class != size_class) {
        if (!tally->next)
            STORE(tally->next, claim(&table->tally_count, 1, MAX_TALLIES));
        if (!tally->next)
            return tally;
        tally = &table->tallies[tally->next];
    }
    tally->size_class = size_class;
    return tally;
}

static void vote(struct site *site, int peer, uint64_t ticks)
{
    if (site->peer == peer || ticks > site->peer_lead) {
        STORE(site->peer_lead, site->peer == peer ? site->peer_lead + ticks : ticks - site->peer_lead);
        STORE(site->peer, peer);
    } else {
        STORE(site->peer_lead, site->peer_lead - ticks);
    }
}

/* Within this, waiting cannot be told from the noise of the transfer. */
HOT uint64_t quick_limit(uint64_t shortest)
{
    return 2 * shortest + gap_limits.slow;
}

static __attribute__((noinline)) void tally_slowly(struct site *site, uint32_t size_class, uint64_t ticks, int peer)
{
    if (!site->call)
        return;
    struct tally *tally = find_tally(&site->tally, size_class);

    if (!tally->count || quick_limit(ticks) < tally->limit) {
        tally->limit = quick_limit(ticks);
        if (tally->quick_count && tally->quick_ticks / tally->quick_count > tally->limit) {
            STORE(tally->quick_count, 0);
            STORE(tally->quick_ticks, 0);
        }
    }
    ADD(tally->count, 1);
    if (ticks <= tally->limit) {
        ADD(tally->quick_count, 1);
        ADD(tally->quick_ticks, ticks);
    }
    if (ticks > gap_limits.slow)
        vote(site, peer, ticks);
}

void sites_leave(struct meter *meter, uint64_t now, uint64_t expected, int peer)
{
    struct site *site = close_site(meter, now);
    struct tally *tally = &site->tally;
    const uint64_t size = meter->sites.posted_bytes + expected, ticks = site->ticks - site->settled_ticks;
    /* Up to a kilobyte, all take much the same time. */
    const uint32_t size_class = (uint32_t)__builtin_clzll(size | 1023);

    meter->sites.posted_bytes = 0;
    site->settled_ticks = site->ticks;
    ADD(site->size, size);
    if (UNLIKELY(tally->size_class != size_class || ticks > gap_limits.slow || quick_limit(ticks) < tally->limit)) {
        tally_slowly(site, size_class, ticks, peer);
        return;
    }
    ADD(tally->count, 1);
    ADD(tally->quick_count, 1);
    ADD(tally->quick_ticks, ticks);
}
