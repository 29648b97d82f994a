/* A member's calls and traffic, summed over its meters. */
#include "collector/monitor/rows/describe.h"

#include <stdlib.h>

static int64_t amount(uint64_t value)
{
    return value < (uint64_t)RUN_MAX_AMOUNT ? (int64_t)value : RUN_MAX_AMOUNT;
}

uint64_t ticks_since(const struct member *member, uint64_t then)
{
    const uint64_t now = member_window_end(member).ticks;

    return then < now ? now - then : 0;
}

/* A call that is still open counts up to the end of the window so far. */
static void add_meter(struct call_total totals[CALL_COUNT], const struct meter *meter,
                      const struct member *member)
{
    for (int id = CALL_NONE + 1; id < CALL_Init; id++) {
        totals[id].count += LOAD(meter->calls[id].count);
        totals[id].ticks += ACQUIRE(meter->calls[id].ticks);
        totals[id].bytes += LOAD(meter->calls[id].bytes);
    }
    const uint32_t open = ACQUIRE(meter->call);
    if (open != CALL_NONE && open < CALL_Init)
        totals[open].ticks += ticks_since(member, LOAD(meter->entered));
}

static int64_t name_index(struct run *run, enum call_id id)
{
    size_t index = 0;

    while (index < run->call_name_count && run->call_names[index].name != call_name(id))
        index++;
    if (index == run->call_name_count)
        run->call_names[run->call_name_count++] = (struct call_name){ call_name(id), call_rows[id].kind };
    return (int64_t)index;
}

static int compare_peers(const void *left, const void *right)
{
    const struct traffic *a = left, *b = right;

    return (a->to_rank > b->to_rank) - (a->to_rank < b->to_rank);
}

/* Several threads may have sent to one rank. Returns the bytes that found no row. */
static uint64_t join_peers(struct process *p, size_t count)
{
    uint64_t unlisted = 0;

    qsort(p->traffic, count, sizeof *p->traffic, compare_peers);
    for (size_t i = 0; i < count; i++) {
        const struct traffic peer = p->traffic[i];
        struct traffic *last = p->traffic_count ? &p->traffic[p->traffic_count - 1] : NULL;

        if (last && last->to_rank == peer.to_rank) {
            last->messages = amount((uint64_t)last->messages + (uint64_t)peer.messages);
            last->bytes = amount((uint64_t)last->bytes + (uint64_t)peer.bytes);
        } else if (p->traffic_count < MAX_PEERS) {
            p->traffic[p->traffic_count++] = peer;
        } else {
            unlisted += (uint64_t)peer.bytes;
        }
    }
    return unlisted;
}

static bool describe_traffic(struct run *run, struct process *p, const struct member *member)
{
    const size_t meters = meters_used(member);
    size_t counts[MAX_METERS], total = 0, taken = 0;
    uint64_t unlisted = 0;

    for (size_t i = 0; i < meters; i++)
        total += counts[i] = (size_t)within(ACQUIRE(member->block->meters[i].traffic.count), 0, MAX_PEERS);
    if ((p->traffic = run_alloc(run, total, sizeof *p->traffic)) == NULL)
        return false;
    for (size_t i = 0; i < meters; i++) {
        const struct traffic_table *table = &member->block->meters[i].traffic;

        unlisted += LOAD(table->unlisted_bytes);
        for (const struct peer_total *peer = table->peers; peer < table->peers + counts[i]; peer++) {
            int64_t to = if_within(LOAD(peer->rank), member->world_size - 1);
            if (to != UNKNOWN)
                p->traffic[taken++] =
                    (struct traffic){ to, amount(LOAD(peer->messages)), amount(LOAD(peer->bytes)) };
        }
    }
    p->unlisted_sent_bytes = amount(unlisted + join_peers(p, taken));
    return true;
}

bool describe_calls(struct run *run, struct process *p, const struct member *member)
{
    const struct rank_record *record = &member->block->rank;
    const bool sized = record->abi_known && !LOAD(record->bytes_lost);
    struct call_total totals[CALL_COUNT] = { { 0 } };
    uint64_t progressed = 0;
    size_t made = 0;

    for (size_t i = 0, meters = meters_used(member); i < meters; i++) {
        const uint64_t returned = LOAD(member->block->meters[i].progressed);

        add_meter(totals, &member->block->meters[i], member);
        progressed = returned > progressed ? returned : progressed;
    }
    p->progress_ns = p->end_ns - member_ns(member, ticks_since(member, progressed), process_window_ns(p));
    for (int id = 0; id < CALL_COUNT; id++)
        made += totals[id].count != 0;
    if ((p->calls = run_alloc(run, made, sizeof *p->calls)) == NULL)
        return false;
    for (enum call_id id = 0; id < CALL_COUNT; id++)
        if (totals[id].count)
            p->calls[p->call_count++] = (struct call){ name_index(run, id), amount(totals[id].count),
                                                       member_ns(member, totals[id].ticks, RUN_MAX_NS),
                                                       sized ? amount(totals[id].bytes) : UNKNOWN };
    return !sized || describe_traffic(run, p, member);
}
