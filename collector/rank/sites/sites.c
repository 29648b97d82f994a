#include "collector/rank/sites/sites.h"

#include "collector/rank/link.h"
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
enum { MAX_PROBES = 48 };

struct site_table *site_table;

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
    struct site_table *table = site_table;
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

/* With a NULL frame, for the return address alone. */
static uint16_t add(struct meter *meter, enum call_id id, uint64_t caller, const void *frame)
{
    struct site_table *table = site_table;
    struct site_frame path[MAX_PATH_FRAMES];
    const unsigned depth = frame ? unwind_above(frame, stack_top, path) : 0;
    const uint16_t first = sites_claim(&table->frame_count, depth, MAX_SITE_FRAMES);
    const uint16_t index = first || !depth ? sites_claim(&table->site_count, 1, MAX_SITES) : 0;
    uint16_t *bucket = bucket_of(meter, caller, key_of(id, frame));

    if (!index)
        return 0;
    memcpy(table->frames + first, path, depth * sizeof *path);
    table->sites[index] = (struct site){ .caller = caller,
                                         .key = key_of(id, frame),
                                         .stack_top = stack_top,
                                         .next = *bucket,
                                         .first = first,
                                         .depth = (uint16_t)depth,
                                         .partner = NO_PARTNER };
    RELEASE(table->sites[index].call, (uint16_t)id);
    return *bucket = index;
}

/* A user-level thread's stack, or a signal's own, has no bounds that we know. */
static bool can_add_path(const void *frame)
{
    return (uintptr_t)frame > stack_bottom && (uintptr_t)frame < stack_top
           && LOAD(site_table->site_count) < PATH_SITES
           && LOAD(site_table->frame_count) + MAX_PATH_FRAMES < MAX_SITE_FRAMES;
}

/* False in a child that a signal handler forked just now. */
static bool start_thread(struct meter *meter)
{
    struct block *shared = LOAD(block);

    if (!shared)
        return false;
    const struct stack_bounds stack = stack_of_this_thread();
    STORE(site_table, &shared->sites);
    stack_bottom = stack.bottom;
    stack_top = stack.top | 1;
    STORE(meter->sites.mpi_then, stopwatch_read(&meter->mpi, meter->entered));
    STORE(meter->sites.left, meter == shared->meters ? record->opened.at.ticks : meter->entered);
    return true;
}

static uint16_t find_or_add(struct meter *meter, enum call_id id, uint64_t caller, const void *frame)
{
    uint16_t index = find(meter, caller, key_of(id, frame), frame);

    if (!index && can_add_path(frame) && LOAD(site_table->site_count) < EARLY_SITES
        && LOAD(site_table->frame_count) < EARLY_FRAMES)
        index = add(meter, id, caller, frame);
    meter->sites.unplaced_caller = index ? 0 : caller;
    if (!index)
        index = find(meter, caller, key_of(id, NULL), NULL);
    if (!index && LOAD(site_table->site_count) < MAX_SITES - 1)
        index = add(meter, id, caller, NULL);
    return index;
}

static __attribute__((noinline)) void enter_slowly(struct meter *meter, enum call_id id, uint64_t caller,
                                                   const void *frame)
{
    const int saved_errno = errno;

    if (stack_top || start_thread(meter)) {
        const uint16_t index = find_or_add(meter, id, caller, frame);

        ADD(site_table->sites[index].count, 1);
        STORE(meter->sites.open, index);
    }
    errno = saved_errno;
}

void sites_enter(struct meter *meter, enum call_id id, const void *caller, const void *frame)
{
    struct site_table *table = site_table;
    const uint64_t key = key_of(id, frame);
    const uint16_t index = *bucket_of(meter, (uintptr_t)caller, key);

    if (UNLIKELY(!index || !is_at(table, &table->sites[index], (uintptr_t)caller, key, frame))) {
        enter_slowly(meter, id, (uintptr_t)caller, frame);
        return;
    }
    ADD(table->sites[index].count, 1);
    STORE(meter->sites.open, index);
}

/* The call's frame is still there, so if its path is admitted now, this call already counts at it. */
void sites_consider_path(struct meter *meter, uint64_t now)
{
    struct meter_sites *own = &meter->sites;
    struct site *sites = site_table->sites;
    const uint64_t caller = own->unplaced_caller;

    own->unplaced_caller = 0;
    own->unplaced_ticks += now - own->left;
    if (!own->open || own->unplaced_ticks < (now - record->opened.at.ticks) / ADMISSIONS
        || !can_add_path(meter->frame))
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
