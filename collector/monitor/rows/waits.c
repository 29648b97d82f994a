/* What a member waits for: the call that it is in, and if it is stalled, its operations and communicators. */
#include "collector/monitor/rows/describe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A rank whose last poll failed no longer ago than this is still polling. */
#define POLLING_NS (20 * NS_PER_MS)

/* What one thread's call waits for. */
struct awaited {
    struct operation operations[MAX_AWAITED + 1];
    size_t count;
};

static const struct open_request *find_request(const struct meter *meter, uintptr_t handle)
{
    const struct open_request *home = &meter->waits.requests[handle_home(handle)];

    for (const struct open_request *slot = home; handle && slot < home + PROBES; slot++)
        if (slot->handle == handle)
            return slot;
    return NULL;
}

/* A request that one thread opens and another completes stays listed, and its handle may be used again. */
static struct operation operation_of(const struct member *member, uintptr_t handle)
{
    struct operation operation = OTHER_OPERATION;
    size_t listings = 0;

    for (size_t i = 0, used = meters_used(member); i < used; i++) {
        const struct open_request *slot = find_request(&member->block->meters[i], handle);

        if (slot)
            operation = listings++ ? OTHER_OPERATION : slot->operation;
    }
    return operation;
}

static bool takes_requests(enum call_id id)
{
    return call_rows[id].form & (ONE_REQUEST | ALL_REQUESTS | ANY_REQUEST);
}

static void add_awaited(struct awaited *awaited, struct operation operation)
{
    if (operation.kind == WAIT_COLLECTIVE || operation.peer != TO_NOBODY)
        awaited->operations[awaited->count++] = operation;
}

static void read_awaited(struct awaited *awaited, const struct member *member, const struct meter *meter,
                         enum call_id id)
{
    const struct call_row *row = &call_rows[id];
    const struct waits *waits = &meter->waits;
    const int32_t requests = LOAD(waits->awaited_count);

    awaited->count = 0;
    if (!member->block->rank.abi_known || call_is_buffered(id) || id == CALL_Request_free) {
        add_awaited(awaited, OTHER_OPERATION);
    } else if (takes_requests(id)) {
        for (int i = 0; i < requests && i <= MAX_AWAITED; i++)
            if (i == MAX_AWAITED)
                add_awaited(awaited, OTHER_OPERATION);
            else if (waits->awaited[i] != member->block->rank.request_null)
                add_awaited(awaited, operation_of(member, waits->awaited[i]));
    } else {
        add_awaited(awaited,
                    row->form & TOGETHER || call_names_peer(row) ? waits->named[0] : OTHER_OPERATION);
        if (call_names_peer(row) && (row->rule == RULE_SENDRECV || row->rule == RULE_REPLACE))
            add_awaited(awaited, waits->named[1]);
    }
}

static bool is_stalled(const struct member *member)
{
    const struct stall_watch *stall = &member->stall;

    return member->stage == STAGE_OPEN && stall->meter && stall->to_ns - stall->from_ns >= SHORTEST_STALL_NS;
}

/* CALL_NONE unless the thread is in a call, or between two failed polls. */
static enum call_id open_call(const struct process *p, const struct member *member, const struct meter *meter,
                              uint64_t *since)
{
    const uint64_t polled = LOAD(meter->poll_ended);
    uint32_t id = ACQUIRE(meter->call);

    *since = LOAD(meter->entered);
    if (id == CALL_NONE && p->ending == ENDING_ABORTED) {
        *since = UINT64_MAX;
        return CALL_Abort;
    }
    if (id == CALL_NONE && polled && p->ending == ENDING_UNSEEN
        && (is_stalled(member) || member_ns(member, ticks_since(member, polled), POLLING_NS) < POLLING_NS))
        id = LOAD(meter->poll_call);
    if (id >= CALL_Finalize || (id >= CALL_Init && p->init_end_ns != UNKNOWN))
        return CALL_NONE;
    if (polled && call_rows[id].kind == KIND_POLL)
        *since = LOAD(meter->poll_began);
    return id;
}

/* That of a call's receive, or else the one that all its requests name. */
static int64_t one_peer(const struct awaited *awaited, enum call_id id, const struct member *member)
{
    const struct operation *first = awaited->operations;

    for (size_t i = 0; i < awaited->count && (i == 0 || takes_requests(id)); i++)
        if (first[i].peer != first->peer || (first[i].kind != WAIT_SEND && first[i].kind != WAIT_RECEIVE))
            return UNKNOWN;
    return awaited->count ? if_within(first->peer, member->world_size - 1) : UNKNOWN;
}

void describe_open_call(struct process *p, const struct member *member)
{
    const struct stall_watch *stall = &member->stall;
    const bool stalled = is_stalled(member) && p->ending != ENDING_ABORTED;
    const struct meter *meter = stalled ? stall->meter : member->block->meters;
    struct awaited awaited;
    uint64_t since;
    const enum call_id id = open_call(p, member, meter, &since);

    if (id == CALL_NONE)
        return;
    p->in_call = call_name(id);
    p->in_call_ns = member_ns(member, ticks_since(member, since), p->end_ns);
    if (stalled && call_rows[id].kind == KIND_POLL) /* an interruption does not end the polling */
        p->in_call_ns = within(member->seen.ns - stall->from_ns, p->in_call_ns, p->end_ns);
    read_awaited(&awaited, member, meter, id);
    p->in_call_peer = one_peer(&awaited, id, member);
    if (p->in_call_peer != UNKNOWN)
        p->in_call_peer_is_world = 1;
}

static int64_t bytes_of(uint32_t size_bits)
{
    return size_bits < 62 ? INT64_C(1) << size_bits : RUN_MAX_AMOUNT;
}

static int64_t receives_from(const struct member *member, int64_t peer)
{
    int64_t sum = 0;

    for (size_t i = 0, used = meters_used(member); i < used; i++) {
        const struct source_count source = member->block->meters[i].waits.sources[peer % SOURCE_SLOTS];

        sum += source.rank == peer ? source.receives : 0;
    }
    return sum;
}

static const struct membership *membership_of(const struct process *p, int64_t comm)
{
    for (size_t i = 0; i < p->membership_count; i++)
        if (p->memberships[i].comm == comm)
            return &p->memberships[i];
    return NULL;
}

static struct wait row_of(const struct process *p, const struct member *member, struct operation operation)
{
    const struct membership *comm = membership_of(p, operation.comm);
    struct wait row = blank_wait;

    if (operation.kind == WAIT_COLLECTIVE && comm) {
        row.kind = WAIT_COLLECTIVE;
        row.peer = if_within(operation.peer, RUN_MAX_RANKS - 1);
        row.number =
            if_within(comm->collectives - ((comm->collectives - operation.tag) & INT32_MAX), RUN_MAX_AMOUNT);
    } else if (operation.kind == WAIT_SEND || operation.kind == WAIT_RECEIVE) {
        row.kind = operation.kind == WAIT_RECEIVE && operation.peer == TO_ANYBODY ? WAIT_RECEIVE_ANY
                                                                                  : operation.kind;
        row.peer = if_within(operation.peer, member->world_size - 1);
        row.tag = if_within(operation.tag, INT32_MAX);
    }
    if (row.kind != WAIT_OTHER && operation.comm != COMM_UNKNOWN_ID)
        row.comm = operation.comm;
    if (row.kind == WAIT_SEND && operation.size_bits != SIZE_UNKNOWN)
        row.bytes = bytes_of(operation.size_bits);
    if (row.kind == WAIT_RECEIVE && row.peer != UNKNOWN)
        row.number = receives_from(member, row.peer);
    return row;
}

static struct wait *add_row(struct process *p, const struct member *member, struct operation operation,
                            bool awaited)
{
    if (p->wait_count == RUN_MAX_WAITS) {
        p->stalls->unlisted = true;
        p->stalls->others = awaited ? OTHERS_WORKING : p->stalls->others;
        return NULL;
    }
    struct wait *row = &p->waits[p->wait_count++];

    *row = row_of(p, member, operation);
    row->awaited = awaited;
    if ((row->kind == WAIT_SEND || row->kind == WAIT_RECEIVE) && row->peer == UNKNOWN)
        p->stalls->unlisted = true;
    return row;
}

/* The stalled thread comes first. Returns how many threads wait. */
static size_t add_calls(struct process *p, const struct member *member)
{
    const size_t used = meters_used(member), first = (size_t)(member->stall.meter - member->block->meters);
    size_t waiting = 0;

    for (size_t i = 0; i < used; i++) {
        const struct meter *meter = &member->block->meters[(first + i) % used];
        const enum call_id id = stall_call(meter);
        struct awaited awaited;

        if (id == CALL_NONE || (i && call_rows[id].kind == KIND_POLL))
            continue;
        waiting++;
        read_awaited(&awaited, member, meter, id);
        for (size_t k = 0; k < awaited.count; k++) {
            struct wait *row = add_row(p, member, awaited.operations[k], true);

            if (row && row->number != UNKNOWN
                && (call_rows[id].rule == RULE_PROBE || call_rows[id].rule == RULE_IPROBE))
                row->number++;
        }
    }
    return waiting;
}

static bool is_awaited(const struct member *member, uintptr_t handle)
{
    const struct meter *meter = member->stall.meter;

    for (int i = 0; i < meter->waits.awaited_count && i < MAX_AWAITED; i++)
        if (meter->waits.awaited[i] == handle)
            return takes_requests(stall_call(meter)) && operation_of(member, handle).kind != WAIT_OTHER;
    return false;
}

static void add_requests(struct process *p, const struct member *member)
{
    for (size_t i = 0, used = meters_used(member); i < used; i++) {
        const struct waits *waits = &member->block->meters[i].waits;
        const uint32_t detached_bits = LOAD(waits->detached_bits);

        p->stalls->unlisted |= LOAD(waits->unlisted) != 0;
        if (detached_bits && bytes_of(detached_bits) > p->stalls->detached_bytes)
            p->stalls->detached_bytes = bytes_of(detached_bits);
        for (const struct open_request *slot = waits->requests; slot < waits->requests + HANDLE_SLOTS; slot++)
            if (slot->handle && (slot->operation.kind == WAIT_COLLECTIVE || slot->operation.peer != TO_NOBODY)
                && !(is_stalled(member) && is_awaited(member, slot->handle)))
                add_row(p, member, slot->operation, false);
    }
}

/* The forms with large counts match the plain ones. */
static const char *recent_text(struct run *run, uint64_t recent)
{
    char text[RECENT_COLLECTIVES * sizeof call_rows->profiling_name] = "";
    int length = 0;

    for (; (uint16_t)recent != CALL_NONE && (uint16_t)recent < CALL_Init; recent >>= 16) {
        const char *name = call_name((uint16_t)recent) + strlen("MPI_");
        const size_t kept = strlen(name) - (call_rows[(uint16_t)recent].form & WIDE ? strlen("_c") : 0);

        length += snprintf(text + length, sizeof text - (size_t)length, "%s%.*s", length ? " " : "",
                           (int)kept, name);
    }
    return length ? run_text(run, text) : NULL;
}

static bool add_memberships(struct run *run, struct process *p, const struct member *member)
{
    const struct comm_table *table = &member->block->comms;
    struct membership rows[1 + HANDLE_SLOTS];
    size_t count = 0;

    for (size_t i = 0; i <= HANDLE_SLOTS; i++) {
        const struct communicator comm = i ? table->others[i - 1] : table->world;
        const int64_t size = i ? comm.size : member->world_size;

        if (size > 0 && size <= RUN_MAX_RANKS && comm.collectives < (uint64_t)RUN_MAX_AMOUNT)
            rows[count++] = (struct membership){ i ? comm.id : COMM_WORLD_ID, size, (int64_t)comm.collectives,
                                                 recent_text(run, comm.recent) };
    }
    if ((p->memberships = run_alloc(run, count, sizeof *rows)) == NULL)
        return false;
    memcpy(p->memberships, rows, count * sizeof *rows);
    p->membership_count = count;
    return true;
}

static enum stall_manner manner_of(enum call_id id, size_t waiting_threads)
{
    if (call_rows[id].kind == KIND_POLL)
        return STALL_POLLING;
    return waiting_threads > 1 || call_rows[id].form & ANY_REQUEST ? STALL_ANY : STALL_ALL;
}

static bool add_operations(struct run *run, struct process *p, const struct member *member)
{
    struct wait rows[RUN_MAX_WAITS];

    if (!add_memberships(run, p, member))
        return false;
    p->waits = rows;
    if (is_stalled(member))
        p->stalls->manner = manner_of(stall_call(member->stall.meter), add_calls(p, member));
    add_requests(p, member);
    if ((p->waits = run_alloc(run, p->wait_count, sizeof *rows)) == NULL)
        return false;
    memcpy(p->waits, rows, p->wait_count * sizeof *rows);
    return true;
}

/* MPI_Finalize waits for the other ranks. A rank that has left it and ended well needs no rows. */
static bool waits_in_finalize(const struct member *member)
{
    return member->stage == STAGE_CLOSED && member->row.exit_status != 0
           && member->seen.ns - member->closed.at.ns >= SHORTEST_STALL_NS;
}

static int64_t in_window(const struct member *member, int64_t ns)
{
    return within(ns - member->opened.at.ns, 0, RUN_MAX_NS);
}

bool describe_waits(struct run *run, struct process *p, const struct member *member)
{
    const struct stall_watch *watch = &member->stall;
    const bool finalized = waits_in_finalize(member), stopped = watch->stopped && member->stage == STAGE_OPEN;

    if (!finalized && !stopped && !is_stalled(member))
        return true;
    if ((p->stalls = run_alloc(run, 1, sizeof *p->stalls)) == NULL)
        return false;
    p->stall_count = 1;
    *p->stalls =
        (struct stall){ .manner = finalized ? STALL_FINALIZED : STALL_NONE,
                        .from_ns = in_window(member, finalized ? member->closed.at.ns : watch->from_ns),
                        .to_ns = in_window(member, finalized ? member->seen.ns : watch->to_ns),
                        .stopped = stopped,
                        .others = finalized ? OTHERS_NONE : watch->others };
    if ((finalized || is_stalled(member)) && !add_operations(run, p, member))
        return false;
    /* The rank may have moved on while it was read. */
    if (is_stalled(member) && stall_signature(member) != watch->signature)
        p->stall_count = p->wait_count = p->membership_count = 0;
    return true;
}
