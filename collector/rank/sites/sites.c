#include "collector/rank/sites/sites.h"

#include "collector/rank/link.h"
#include "collector/rank/sites/stack.h"
#include "collector/rank/sites/unwind.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

/* The first paths get a site at once. Set-up code may use those up, so later ones get one in proportion to
 * their time: whenever the calls without a path have taken another share of the run, which grows as the room
 * shrinks. Until then they count at their return address alone, for which the table's last part is kept. */
enum { EARLY_SITES = MAX_SITES / 2, PATH_SITES = MAX_SITES / 8 * 7, EARLY_FRAMES = MAX_SITE_FRAMES / 3 };

/* Bounds the search, where one wrapper is reached at one depth by very many paths. */
enum { MAX_PROBES = 48 };

/* Calls are rapid if so many checks in a row found them less than half a slow call apart. From then on, the
 * next check comes after a random number of calls, lest it keep step with the program's loop. */
enum { RAPID_CHECKS = 64, LEAST_TRUST = 32, TRUST_BITS = 6 };

struct site_table *site_table;

static THREAD_LOCAL uintptr_t stack_top; /* 0 until the thread's first call */
static THREAD_LOCAL uintptr_t stack_bottom;

/* The words that it reads lie between the same frame and the same top as when the path was found. */
HOT bool is_at(const struct site_table *table, const struct site *site, uint64_t caller, uint64_t key,
               const uint64_t *frame)
{
    if (site->caller != caller || site->key != key || site->stack_top != stack_top)
        return false;
    for (const struct site_frame *at = table->frames + site->first, *end = at + site->depth; at < end; at++)
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): with no frame, the key matches only depth 0 */
        if (UNLIKELY(frame[at->offset] != at->returns_to))
            return false;
    return true;
}

/* Moves what it finds to the front of its bucket. */
static uint16_t find(struct meter *meter, uint64_t caller, uint64_t key, const void *frame)
{
    struct site_table *table = site_table;
    uint16_t *bucket = sites_bucket(meter, caller, key), *link = bucket;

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
static __attribute__((noinline)) uint16_t add(struct meter *meter, enum call_id id, uint64_t caller,
                                              const void *frame)
{
    struct site_table *table = site_table;
    struct site_frame path[MAX_PATH_FRAMES];
    const int saved_errno = errno;
    const unsigned depth = frame ? unwind_above(frame, stack_top, path) : 0;
    const uint16_t first = sites_claim(&table->frame_count, depth, MAX_SITE_FRAMES);
    const uint16_t index = first || !depth ? sites_claim(&table->site_count, 1, MAX_SITES) : 0;
    uint16_t *bucket = sites_bucket(meter, caller, sites_key(id, frame));

    errno = saved_errno;
    if (!index)
        return 0;
    memcpy(table->frames + first, path, depth * sizeof *path);
    table->sites[index] = (struct site){ .caller = caller,
                                         .key = sites_key(id, frame),
                                         .stack_top = stack_top,
                                         .next = *bucket,
                                         .first = first,
                                         .depth = (uint16_t)depth,
                                         .partner = NO_PARTNER };
    RELEASE(table->sites[index].call, (uint16_t)id);
    return *bucket = index;
}

/* How many more paths there is room for, if they are half as deep as they may be. */
static int64_t room_for_paths(void)
{
    const int64_t sites = LOAD(site_table->site_count), frames = LOAD(site_table->frame_count);

    return MIN(PATH_SITES - sites, (MAX_SITE_FRAMES - MAX_PATH_FRAMES - frames) / (MAX_PATH_FRAMES / 2));
}

/* False in a child that a signal handler forked just now. */
static bool start_thread(struct meter *meter)
{
    struct block *shared = LOAD(block);

    if (!shared)
        return false;
    const int saved_errno = errno;
    const struct stack_bounds stack = stack_of_this_thread();
    errno = saved_errno;
    STORE(site_table, &shared->sites);
    stack_bottom = stack.bottom;
    stack_top = stack.top | 1;
    STORE(meter->sites.left, meter == shared->meters ? record->opened.at.ticks : meter->entered);
    return true;
}

static bool admits_path(struct meter *meter, uint64_t ticks)
{
    struct meter_sites *own = &meter->sites;
    const uintptr_t frame = (uintptr_t)meter->frame;
    const int64_t room = room_for_paths();

    /* A user-level thread's stack, or a signal's own, has no bounds that we know. */
    if (room <= 0 || frame <= stack_bottom || frame >= stack_top)
        return false;
    if (LOAD(site_table->site_count) < EARLY_SITES && LOAD(site_table->frame_count) < EARLY_FRAMES)
        return true;
    own->unplaced_ticks += ticks;
    if (own->unplaced_ticks * (uint64_t)room < 2 * (meter->entered - record->opened.at.ticks))
        return false;
    own->unplaced_ticks = 0;
    return true;
}

/* Counts the call at its site. `ticks` is the time that has passed for it since it was last placed. */
static void place(struct meter *meter, enum call_id id, uint64_t caller, uint64_t ticks)
{
    uint16_t index = find(meter, caller, sites_key(id, meter->frame), meter->frame);

    if (!index && admits_path(meter, ticks))
        index = add(meter, id, caller, meter->frame);
    if (!index)
        index = find(meter, caller, sites_key(id, NULL), NULL);
    if (!index && LOAD(site_table->site_count) < MAX_SITES - 1)
        index = add(meter, id, caller, NULL);
    ADD(site_table->sites[index].count, 1);
    STORE(meter->sites.open, index);
}

static void plan_next_check(struct meter_sites *own, uint64_t now)
{
    own->rapid_checks = now < own->deadline ? MIN(own->rapid_checks + 1, RAPID_CHECKS) : 0;
    own->random = own->random * UINT64_C(6364136223846793005) + 1;
    own->trust =
        own->rapid_checks < RAPID_CHECKS ? 0 : LEAST_TRUST + (uint32_t)(own->random >> (64 - TRUST_BITS));
    own->deadline = now + (own->trust + 1) * gap_limits.slow / 2;
}

void sites_enter_with_check(struct meter *meter, enum call_id id, uint64_t caller)
{
    if (!stack_top && !start_thread(meter))
        return;
    place(meter, id, caller, meter->entered - meter->sites.left);
    plan_next_check(&meter->sites, meter->entered);
}

/* The wrapper's frame is still there, so a call that turned out to matter can move to its own path. */
void sites_check_again(struct meter *meter, enum call_id id, uint64_t ticks)
{
    if ((!stack_top && !start_thread(meter)) || !meter->sites.open)
        return;

    struct site *site = &site_table->sites[meter->sites.open];
    if (meter->sites.rapid_checks < RAPID_CHECKS && site->key != sites_key(id, NULL))
        return; /* it was checked as it began, and has its path */
    STORE(site->count, site->count - 1);
    place(meter, id, site->caller, ticks);
}
