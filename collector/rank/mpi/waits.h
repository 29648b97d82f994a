/* Noting what each call waits for. Peers become world ranks here, as the monitor cannot ask MPI. */
#ifndef COLLECTOR_RANK_MPI_WAITS_H
#define COLLECTOR_RANK_MPI_WAITS_H

#include "collector/rank/mpi/traffic.h"

/* `peer` points at that argument, which the tag follows. */
HOT struct operation waits_operation(struct meter *meter, enum wait_kind kind, const word *peer, word comm)
{
    struct operation operation = { word_int(peer[0]), word_int(peer[1]), kind, GROUP_WORLD };

    if (UNLIKELY(operation.peer < 0))
        operation.peer = operation.peer == abi.is.proc_null ? TO_NOBODY : TO_ANYBODY;
    if (abi_handle(comm) != abi.is.comm_world)
        operation.group = traffic_locate(meter, comm, &operation.peer);
    return operation;
}

HOT void waits_count_receive(struct waits *waits, int from)
{
    struct source_count *source = &waits->sources[(uint32_t)from % SOURCE_SLOTS];

    if (from >= 0)
        *source = (struct source_count){ (uint32_t)from,
                                         source->rank == (uint32_t)from ? source->receives + 1 : 1 };
}

HOT void waits_open(struct waits *waits, uintptr_t handle, struct operation operation)
{
    struct open_request *slot = &waits->requests[request_home(handle)], *end = slot + REQUEST_PROBES;

    if (operation.kind == WAIT_RECEIVE)
        waits_count_receive(waits, operation.peer);
    while (UNLIKELY(slot->handle && slot->handle != handle))
        if (++slot == end) {
            STORE(waits->overflowed, true);
            return;
        }
    *slot = (struct open_request){ handle, operation };
}

HOT void waits_close(struct waits *waits, uintptr_t handle)
{
    struct open_request *slot = &waits->requests[request_home(handle)], *end = slot + REQUEST_PROBES;

    while (UNLIKELY(slot->handle != handle))
        if (++slot == end)
            return;
    slot->handle = 0;
}

HOT uintptr_t waits_handle_at(const void *requests, int index)
{
    return (uintptr_t)abi_handle(abi_handle_at(requests, (size_t)index));
}

/* MPI overwrites the handles that complete, so they are copied first. */
HOT void waits_await(struct waits *waits, int count, const void *requests)
{
    waits->awaited_count = count = requests ? count : 0;
    for (int i = 0; i < count && i < MAX_AWAITED; i++)
        waits->awaited[i] = waits_handle_at(requests, i);
}

/* A persistent request keeps its handle, so it is seen to complete only when `all` do. */
HOT void waits_complete(struct waits *waits, int count, const void *requests, bool all)
{
    for (int i = 0; i < count && i < MAX_AWAITED; i++)
        if (all || waits_handle_at(requests, i) != waits->awaited[i])
            waits_close(waits, waits->awaited[i]);
}

HOT void waits_join(struct meter *meter, word comm)
{
    const uint32_t group = abi_handle(comm) == abi.is.comm_world
                               ? GROUP_WORLD
                               : traffic_locate(meter, comm, &(int){ TO_NOBODY });

    meter->waits.named[0] = (struct operation){ TO_NOBODY, -1, WAIT_COLLECTIVE, group };
    meter->waits.groups[group].collectives++;
}

HOT struct operation waits_named(struct meter *meter, enum call_rule rule, const word *a)
{
    return waits_operation(meter, rule == RULE_SEND ? WAIT_SEND : WAIT_RECEIVE, a + rule_peer_at(rule),
                           a[rule_comm_at(rule)]);
}

HOT void waits_before(struct meter *meter, const struct call_row *row, const word *a)
{
    struct waits *waits = &meter->waits;

    if (row->form & TOGETHER) {
        waits_join(meter, a[row->kind == KIND_COLLECTIVE ? row->arguments - 1 : 0]);
    } else if (row->form & ONE_REQUEST) {
        waits_await(waits, 1, a[0]);
    } else if (row->form & (ALL_REQUESTS | ANY_REQUEST)) {
        waits_await(waits, word_int(a[0]), a[1]);
    } else if (call_names_peer(row)) {
        waits->named[0] = waits_named(meter, row->rule, a);
        if (row->kind == KIND_POINT && row->rule != RULE_SEND)
            waits_count_receive(waits, waits->named[0].peer);
        if (row->rule == RULE_SENDRECV || row->rule == RULE_REPLACE)
            waits->named[1] = waits_operation(meter, WAIT_SEND, a + 3, a[rule_comm_at(row->rule)]);
    }
}

/* After a call that succeeded, and was no failed poll. */
HOT void waits_after(struct meter *meter, enum call_id id, const struct call_row *row, const word *a)
{
    struct waits *waits = &meter->waits;

    if (row->form & ONE_REQUEST) {
        waits_close(waits, waits->awaited[0]);
    } else if (row->form & (ALL_REQUESTS | ANY_REQUEST)) {
        waits_complete(waits, word_int(a[0]), a[1], row->form & ALL_REQUESTS);
    } else if (row->form & NONBLOCKING) {
        /* One request cannot stand for both halves of MPI_Isendrecv. */
        if (row->rule == RULE_SEND || row->rule == RULE_RECV)
            waits_open(waits, waits_handle_at(a[row->arguments - 1], 0), waits_named(meter, row->rule, a));
        else
            STORE(waits->overflowed, true);
    } else if (id == CALL_Cancel) {
        __builtin_memset(waits->sources, 0, sizeof waits->sources);
    } else if (row->rule == RULE_NEW_COMM) {
        /* A member that never uses the communicator is the one that the others will wait for. */
        traffic_locate(meter, abi_handle_at(a[row->arguments - 1], 0), &(int){ TO_NOBODY });
    }
}

#endif
