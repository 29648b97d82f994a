#include "analyzer/hangs/stalls.h"

#include "base/memory.h"

#include <stdlib.h>
#include <sys/param.h>

/* A message between two ranks that are both in MPI moves at least this fast. Between nodes it may first be
 * held up for this long, by a connection that is being made or by lost packets. */
#define SLOWEST_BYTES_PER_S 1e5
#define NETWORK_DELAY_NS (10 * NS_PER_S)

int64_t stall_age_ns(const struct stalls *stalls, const struct process *p)
{
    if (manner_of(p) == STALL_FINALIZED)
        return stalls->now_ns - MAX(process_window_ns(p), 0);
    return manner_of(p) == STALL_NONE ? UNKNOWN : stalls->now_ns - p->stalls->from_ns;
}

const struct process *wait_peer(const struct run *run, const struct wait *wait)
{
    const bool has_peer = wait->kind == WAIT_SEND || wait->kind == WAIT_RECEIVE;

    return has_peer && wait->peer != UNKNOWN ? run_rank(run, wait->peer) : NULL;
}

static int64_t shared_age_ns(const struct stalls *stalls, const struct process *p, const struct process *q)
{
    return MIN(stall_age_ns(stalls, p), stall_age_ns(stalls, q));
}

static bool may_still_move(int64_t bytes, int64_t age_ns)
{
    return bytes == UNKNOWN || (double)bytes > SLOWEST_BYTES_PER_S * (double)age_ns / (double)NS_PER_S;
}

static bool is_same_or_unknown(int64_t a, int64_t b)
{
    return a == b || a == UNKNOWN || b == UNKNOWN;
}

static void match_send(const struct stalls *stalls, const struct process *p, const struct wait *send)
{
    const struct process *q = wait_peer(stalls->run, send);

    for (size_t i = 0; q && i < q->wait_count; i++) {
        const struct wait *receive = &q->waits[i];

        if ((receive->kind != WAIT_RECEIVE_ANY && (receive->kind != WAIT_RECEIVE || receive->peer != p->rank))
            || !is_same_or_unknown(send->tag, receive->tag) || !is_same_or_unknown(send->comm, receive->comm))
            continue;
        const bool moves = may_still_move(send->bytes, shared_age_ns(stalls, p, q));
        const uint8_t found = (uint8_t)(moves ? MATCHED | UNDER_WAY : MATCHED);

        *evidence_of(stalls, p, send) |= found;
        *evidence_of(stalls, q, receive) |= found;
    }
}

static int compare_peer(const void *rank, const void *row)
{
    const int64_t a = *(const int64_t *)rank, b = ((const struct traffic *)row)->to_rank;

    return (a > b) - (a < b);
}

/* Traffic is in the order of its ranks, and a blocking send is in it only once it has returned. */
int64_t messages_sent(const struct process *from, const struct process *to)
{
    if (from->unlisted_sent_bytes != 0 || from->unseen_call || from->unrecorded)
        return UNKNOWN;
    const struct traffic *row = from->traffic_count ? bsearch(&to->rank, from->traffic, from->traffic_count,
                                                              sizeof *row, compare_peer)
                                                    : NULL;
    int64_t sent = row ? row->messages : 0;

    for (size_t i = 0; i < from->wait_count; i++) {
        const struct wait *wait = &from->waits[i];

        sent += wait->kind == WAIT_SEND && wait->bytes == UNKNOWN && is_same_or_unknown(wait->peer, to->rank);
    }
    return sent;
}

/* More receives than messages leave some unmet, but those may be ones that the call does not wait for. */
static bool is_unmet(const struct process *p, const struct wait *receive, const struct process *q)
{
    const int64_t sent = receive->number == UNKNOWN || p->stalls->unlisted ? UNKNOWN : messages_sent(q, p);
    int64_t excess = receive->number - sent;

    for (const struct wait *other = p->waits; sent != UNKNOWN && other < p->waits + p->wait_count; other++)
        if (other != receive && other->kind == WAIT_RECEIVE && other->peer == receive->peer
            && (!other->awaited || manner_of(p) != STALL_ALL))
            excess--;
    return sent != UNKNOWN && excess > 0;
}

/* Whether a message that has no row may be on its way between the two. */
static bool may_hide_message(const struct stalls *stalls, const struct process *p, const struct wait *wait,
                             const struct process *q)
{
    const int64_t age_ns = shared_age_ns(stalls, p, q);

    if (p->node != q->node && age_ns < NETWORK_DELAY_NS)
        return true;
    return q->stall_count
           && (q->stalls->unlisted || q->unseen_call
               || (wait->kind != WAIT_SEND && q->stalls->detached_bytes
                   && may_still_move(q->stalls->detached_bytes, age_ns)));
}

/* The stalled ranks from which a hidden message would be likeliest, for receives from any source. */
struct suspects {
    const struct process *unlisted, *detached;
};

static struct suspects find_suspects(const struct run *run)
{
    struct suspects found = { NULL, NULL };

    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        if (!p->stall_count)
            continue;
        if (p->stalls->unlisted || p->unseen_call)
            found.unlisted = p;
        if (p->stalls->detached_bytes > (found.detached ? found.detached->stalls->detached_bytes : 0))
            found.detached = p;
    }
    return found;
}

static bool may_be_hidden(const struct stalls *stalls, const struct process *p, const struct wait *wait,
                          struct suspects suspects)
{
    const struct process *q = wait_peer(stalls->run, wait);

    if (wait->kind != WAIT_RECEIVE_ANY)
        return wait->kind != WAIT_COLLECTIVE && (!q || may_hide_message(stalls, p, wait, q));
    return suspects.unlisted || (suspects.detached && may_hide_message(stalls, p, wait, suspects.detached))
           || (stalls->run->node_count > 1 && stall_age_ns(stalls, p) < NETWORK_DELAY_NS);
}

static void judge(const struct stalls *stalls, const struct process *p, const struct wait *wait,
                  struct suspects suspects)
{
    const struct process *q = wait_peer(stalls->run, wait);

    if (wait->kind == WAIT_RECEIVE && q && wait->awaited && is_unmet(p, wait, q))
        *evidence_of(stalls, p, wait) |= UNMET;
    else if (may_be_hidden(stalls, p, wait, suspects))
        *evidence_of(stalls, p, wait) |= UNDER_WAY;
}

/* Nodes write at different moments, and their clocks differ, but all ranks leave MPI_Init together. */
static int64_t common_moment_ns(const struct run *run)
{
    int64_t now_ns = INT64_MAX;

    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++)
        if (manner_of(p) != STALL_NONE && manner_of(p) != STALL_FINALIZED)
            now_ns = MIN(now_ns, p->stalls->to_ns);
    return now_ns;
}

bool stalls_examine(struct stalls *stalls, const struct run *run)
{
    const struct process *end = run->processes + run->process_count;
    size_t rows = 0;

    *stalls = (struct stalls){ .run = run, .now_ns = common_moment_ns(run) };
    if (stalls->now_ns == INT64_MAX)
        return false;
    stalls->first = must_calloc(run->process_count, sizeof *stalls->first);
    for (size_t i = 0; i < run->process_count; i++) {
        stalls->first[i] = rows;
        rows += run->processes[i].wait_count;
    }
    stalls->evidence = must_calloc(rows, sizeof *stalls->evidence);

    const struct suspects suspects = find_suspects(run);
    for (const struct process *p = run->processes; p < end; p++)
        for (size_t i = 0; p->stall_count && i < p->wait_count; i++) {
            if (p->waits[i].kind == WAIT_SEND)
                match_send(stalls, p, &p->waits[i]);
            judge(stalls, p, &p->waits[i], suspects);
        }
    return true;
}

void stalls_free(struct stalls *stalls)
{
    free(stalls->first);
    free(stalls->evidence);
}
