/* Noting what each call waits for. Peers become world ranks here, as the monitor cannot ask MPI. */
#ifndef COLLECTOR_RANK_MPI_WAITS_H
#define COLLECTOR_RANK_MPI_WAITS_H

#include "collector/rank/mpi/comms.h"
#include "collector/rank/mpi/traffic.h"

/* The rare halves of the functions below. */
void waits_await_more(struct waits *waits, int count, const void *requests);
void waits_complete_more(struct waits *waits, const void *requests, bool all);
void waits_let_go(struct waits *waits, uintptr_t handle);
void waits_learn(enum call_id collective, word comm);

/* After a call that failed or was cancelled, so that a receive may have taken no message. */
void waits_forget_receives(struct waits *waits);

/* `peer` points at that argument, which the tag follows. */
HOT struct operation waits_operation(struct meter *meter, enum wait_kind kind, const word *peer, word comm)
{
    struct operation operation = { word_int(peer[0]), word_int(peer[1]), COMM_WORLD_ID,
                                   (uint8_t)kind,     SIZE_UNKNOWN,      0 };

    if (operation.peer < 0)
        operation.peer = operation.peer == abi.is.proc_null ? TO_NOBODY : TO_ANYBODY;
    if (abi_handle(comm) != abi.is.comm_world) {
        const struct communicator *known = comms_find(comm);

        operation.comm = known ? known->id : COMM_UNKNOWN_ID;
        if (operation.peer >= 0)
            operation.peer = known ? traffic_translate(&meter->traffic, comm, operation.peer) : TO_ELSEWHERE;
    }
    return operation;
}

HOT struct operation waits_named(struct meter *meter, enum call_rule rule, const word *a)
{
    return waits_operation(meter, rule == RULE_SEND ? WAIT_SEND : WAIT_RECEIVE, a + rule_peer_at(rule),
                           a[rule_comm_at(rule)]);
}

HOT uint8_t waits_size_bits(uint64_t bytes)
{
    return (uint8_t)(64 - __builtin_clzll(bytes | 1));
}

HOT void waits_detach(struct waits *waits, uint32_t size_bits)
{
    if (size_bits > waits->detached_bits)
        STORE(waits->detached_bits, size_bits);
}

/* What the request of a call that has just succeeded stands for. Its payload has been measured. */
HOT struct operation waits_of_request(struct meter *meter, enum call_id id, const struct call_row *row,
                                      const word *a)
{
    if (row->rule != RULE_SEND && row->rule != RULE_RECV)
        return OTHER_OPERATION;

    struct operation operation = waits_named(meter, row->rule, a);
    if (row->rule == RULE_SEND)
        operation.size_bits = waits_size_bits(meter->waits.sent_bytes);
    if (call_is_buffered(id))
        operation.peer = TO_NOBODY;
    return operation;
}

HOT void waits_count_receive(struct waits *waits, int from)
{
    struct source_count *source = &waits->sources[(uint32_t)from % SOURCE_SLOTS];

    if (from >= 0)
        *source = (struct source_count){ (uint32_t)from,
                                         source->rank == (uint32_t)from ? source->receives + 1 : 1 };
}

HOT struct open_request *waits_find(struct waits *waits, uintptr_t handle)
{
    struct open_request *slot = &waits->requests[handle_home(handle)], *end = slot + PROBES;

    while (UNLIKELY(slot->handle != handle))
        if (++slot == end)
            return NULL;
    return slot;
}

HOT void waits_open(struct waits *waits, uintptr_t handle, struct operation operation, bool persistent)
{
    struct open_request *slot = &waits->requests[handle_home(handle)], *end = slot + PROBES;

    if (operation.kind == WAIT_RECEIVE)
        waits_count_receive(waits, operation.peer);
    while (UNLIKELY(slot->handle && slot->handle != handle))
        if (++slot == end) {
            ADD(waits->unlisted, 1);
            return;
        }
    operation.copies = slot->handle && !persistent ? slot->operation.copies + 1 : 0;
    *slot = (struct open_request){ handle, operation };
}

HOT void waits_close(struct waits *waits, uintptr_t handle)
{
    if (handle == (uintptr_t)abi.is.request_null)
        return;

    struct open_request *slot = waits_find(waits, handle);
    if (slot && slot->operation.copies)
        slot->operation.copies--;
    else if (slot)
        slot->handle = 0;
    else if (UNLIKELY(waits->unlisted))
        STORE(waits->unlisted, waits->unlisted - 1);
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
    if (UNLIKELY(count > MAX_AWAITED))
        waits_await_more(waits, count, requests);
}

/* A persistent request keeps its handle, so it is seen to complete only when `all` do. */
HOT void waits_complete(struct waits *waits, int count, const void *requests, bool all)
{
    for (int i = 0; i < count && i < MAX_AWAITED; i++)
        if (all || waits_handle_at(requests, i) != waits->awaited[i])
            waits_close(waits, waits->awaited[i]);
    if (UNLIKELY(count > MAX_AWAITED))
        waits_complete_more(waits, requests, all);
}

/* The communicator, window or file of a call that is collective. */
HOT word waits_comm_of(enum call_id id, const struct call_row *row, const word *a)
{
    if (id == CALL_File_close || id == CALL_Win_free)
        return a[0] ? abi_handle_at(a[0], 0) : NULL;
    if (id == CALL_Win_fence || id == CALL_Win_create_dynamic)
        return a[1];
    if (row->rule == RULE_NEW_WINDOW)
        return a[id == CALL_Win_create || id == CALL_Win_create_c ? 4 : 3];
    return a[row->kind == KIND_COLLECTIVE ? row->arguments - (row->form & TOGETHER ? 1 : 2) : 0];
}

HOT void waits_join(struct waits *waits, enum call_id id, const struct call_row *row, const word *a)
{
    struct communicator *comm = comms_find(waits_comm_of(id, row, a));
    const int root =
        rule_has_root(row->rule) ? word_int(a[row->arguments - (row->form & TOGETHER ? 2 : 3)]) : -1;

    if (UNLIKELY(!comm)) {
        waits->named[0] = OTHER_OPERATION;
        return;
    }
    comm->recent = comm->recent << 16 | id;
    waits->named[0] = (struct operation){ root,         (int32_t)(++comm->collectives & INT32_MAX),
                                          comm->id,     WAIT_COLLECTIVE,
                                          SIZE_UNKNOWN, 0 };
    if (id == CALL_File_close || id == CALL_Win_free)
        comms_remove(waits_comm_of(id, row, a));
}

HOT void waits_before(struct meter *meter, enum call_id id, const struct call_row *row, const word *a)
{
    struct waits *waits = &meter->waits;

    if (row->form & (TOGETHER | IN_ORDER)) {
        waits_join(waits, id, row, a);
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

/* A loop that tests each of its requests in turn also tests those that it has already seen complete. */
HOT bool waits_tested_in_vain(const struct meter *meter, const struct call_row *row)
{
    return row->form & ONE_REQUEST && meter->poll_ended && abi.known
           && meter->waits.awaited[0] == (uintptr_t)abi.is.request_null;
}

HOT void waits_after_request(struct meter *meter, enum call_id id, const struct call_row *row, const word *a)
{
    struct waits *waits = &meter->waits;
    const uintptr_t handle = waits_handle_at(a[row->arguments - 1], 0);

    if (row->form & IN_ORDER)
        waits_open(waits, handle, waits->named[0], false);
    else if (row->rule == RULE_SEND || row->rule == RULE_RECV)
        waits_open(waits, handle, waits_of_request(meter, id, row, a), false);
    else /* MPI_Isendrecv has two peers, and MPI_Imrecv names none */
        ADD(waits->unlisted, 1);
}

/* After a call that succeeded, and was no failed poll. */
HOT void waits_after(struct meter *meter, enum call_id id, const struct call_row *row, const word *a)
{
    struct waits *waits = &meter->waits;

    if (row->rule == RULE_FREE_REQUEST)
        waits_let_go(waits, waits->awaited[0]);
    else if (row->form & ONE_REQUEST)
        waits_close(waits, waits->awaited[0]);
    else if (row->form & (ALL_REQUESTS | ANY_REQUEST))
        waits_complete(waits, word_int(a[0]), a[1], row->form & ALL_REQUESTS);
    else if (row->form & (NONBLOCKING | IN_ORDER))
        waits_after_request(meter, id, row, a);
    else if (id == CALL_Cancel)
        waits_forget_receives(waits);
    else if (row->rule == RULE_NEW_COMM)
        comms_add(abi_handle_at(a[row->arguments - 1], 0), row->form & TOGETHER ? comms_find(a[0]) : NULL);
    else if (id == CALL_File_open || row->rule == RULE_NEW_WINDOW)
        comms_add_alike(abi_handle_at(a[row->arguments - 1], 0), comms_find(waits_comm_of(id, row, a)));

    if (call_is_buffered(id))
        waits_detach(waits, waits_size_bits(waits->sent_bytes));
    if (row->kind == KIND_COLLECTIVE && row->form & (TOGETHER | IN_ORDER)
        && UNLIKELY(waits->named[0].comm == COMM_UNKNOWN_ID))
        waits_learn(id, waits_comm_of(id, row, a));
    else if (call_names_peer(row) && UNLIKELY(waits->named[0].comm == COMM_UNKNOWN_ID))
        waits_learn(CALL_NONE, a[rule_comm_at(row->rule)]);
}

#endif
