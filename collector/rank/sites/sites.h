/* Counts each MPI call at its call path.
 *
 * A path is unwound once, which shows where on the stack its return addresses are kept. A later call from the
 * same instruction and stack depth only compares those few words. Even that is too much for a thread that
 * makes a call every microsecond. It compares them for slow calls and a sample of the others, and takes the
 * rest for the path that it last found from that instruction and depth. */
#ifndef COLLECTOR_RANK_SITES_SITES_H
#define COLLECTOR_RANK_SITES_SITES_H

#include "collector/rank/mpi/meter.h"
#include "collector/rank/mpi/payload.h"

/* The block's, from the first call on. Unlike `block`, it stays usable in a child forked within a call. */
INTERNAL struct site_table *site_table;

/* The rare halves of sites_enter() and sites_leave(). */
void sites_enter_with_check(struct meter *meter, enum call_id id, uint64_t caller);
void sites_check_again(struct meter *meter, enum call_id id, uint64_t ticks);
int64_t sites_communicator(enum call_id id, const word *a); /* as a site's partner */
void sites_note_slow(struct meter *meter, enum call_id id, const word *a, uint64_t sent, uint64_t ticks);

/* Returns the first of `wanted` items that lie below `bound`, or 0. Item 0 is never given out. */
static inline uint16_t sites_claim(uint32_t *count, unsigned wanted, uint32_t bound)
{
    if (LOAD(*count) + wanted >= bound)
        return 0;
    const uint32_t before = __atomic_fetch_add(count, wanted, __ATOMIC_RELAXED);
    return before + wanted < bound ? (uint16_t)(before + 1) : 0;
}

HOT uint64_t sites_key(enum call_id id, const void *frame)
{
    return (uintptr_t)frame << 10 | id;
}
_Static_assert(CALL_COUNT <= 1 << 10, "a key has ten bits for the call");

HOT uint16_t *sites_bucket(struct meter *meter, uint64_t caller, uint64_t key)
{
    return &meter->sites.buckets[(caller ^ key) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SITE_BUCKET_BITS)];
}

/* After meter_enter(). `caller` and `frame` are the wrapper's return address and frame. */
HOT void sites_enter(struct meter *meter, enum call_id id, const void *caller, const void *frame)
{
    const uint64_t key = sites_key(id, frame);
    const uint32_t index = *sites_bucket(meter, (uintptr_t)caller, key);
    struct site *site = meter->sites.trust ? &site_table->sites[index] : NULL;

    if (UNLIKELY(!site || site->caller != (uintptr_t)caller || site->key != key)) {
        sites_enter_with_check(meter, id, (uintptr_t)caller);
        return;
    }
    meter->sites.trust--;
    ADD(site->count, 1);
    STORE(meter->sites.open, index);
}

/* The size of a receive's buffer. With no source, its type may be anything. */
HOT uint64_t sites_expected(const word *count, word source, unsigned form)
{
    return word_int(source) == abi.is.proc_null ? 0 : payload_buffer(count, form);
}

/* A library may move a request's data in any later call, so each wait is given the size of the whole batch.
 */
HOT void sites_note_start(struct meter_sites *own, const struct call_row *row, const word *a, uint64_t sent)
{
    if (own->batch_is_over)
        own->batch_sent = own->batch_expected = own->batch_is_over = 0;
    own->batch_sent += sent;
    if (row->rule == RULE_RECV && row->form & NONBLOCKING)
        own->batch_expected += sites_expected(a + 1, a[3], row->form);
}

/* After meter_leave() has closed the call, and before its requests are forgotten. `a` is NULL if the
 * arguments must not be read. `sent` is the payload. */
HOT void sites_leave(struct meter *meter, enum call_id id, const struct call_row *row, const word *a,
                     uint64_t sent, bool failed_poll, uint64_t own_ticks)
{
    struct meter_sites *own = &meter->sites;
    const uint64_t now = failed_poll ? meter->poll_ended : meter->progressed;
    uint64_t ticks = now - meter->entered;

    if (row->kind == KIND_POLL) {
        ticks += meter->gap_ticks - own->gaps_then;
        own->gaps_then = meter->gap_ticks;
    }
    if (UNLIKELY(now - own->left > gap_limits.slow))
        sites_check_again(meter, id, ticks);
    struct site *site = &site_table->sites[own->open]; /* site 0 takes the calls that found no room */
    ADD(site->span_ticks, now - own->left - own_ticks);
    ADD(site->ticks, ticks);
    STORE(own->left, now);
    if (failed_poll)
        return;
    if (row->kind == KIND_POLL) {
        ticks = site->ticks - site->settled_ticks;
        ADD(site->successes, 1);
        STORE(site->settled_ticks, site->ticks);
    }
    if (call_starts_transfer(row)) {
        if (a)
            sites_note_start(own, row, a, sent);
        return;
    }
    if (row->kind == KIND_WAIT || row->kind == KIND_POLL || row->kind == KIND_ONE_SIDED)
        own->batch_is_over = true;
    if (UNLIKELY(ticks > gap_limits.slow))
        sites_note_slow(meter, id, a, sent, ticks);
    else if (row->form & TOGETHER && UNLIKELY(site->count == 1) && a)
        STORE(site->partner, sites_communicator(id, a)); /* the rank that comes last may have no slow call */
}

#endif
