/* What happens around a wrapped call. With a constant row, all but that row's own steps compile away. */
#ifndef COLLECTOR_RANK_MPI_DISPATCH_H
#define COLLECTOR_RANK_MPI_DISPATCH_H

#include "collector/rank/mpi/meter.h"
#include "collector/rank/mpi/persistent.h"
#include "collector/rank/mpi/waits.h"
#include "collector/rank/sites/sites.h"

/* Each name leads to the next definition of the same name, which keeps other PMPI tools working. */
enum call_prefix { PREFIX_MPI, PREFIX_PMPI };

/* With no next definition. Any non-zero value is an error under every MPI. */
enum { NO_SUCH_CALL = 16 };

/* The next definitions that are the same for every caller, once they have been looked up. */
INTERNAL void *next_calls[CALL_COUNT][2];

/* The MPI being recorded, as abi_library_of() gives it; NULL outside the window. */
INTERNAL void *recorded_library;

/* NULL if there is none. `library` is set to the MPI that it belongs to. */
void *dispatch_next(enum call_id id, enum call_prefix prefix, const void *caller, void **library);

/* Any call, in any state. `a` has MAX_ARGUMENTS words. */
int dispatch_slowly(enum call_id id, enum call_prefix prefix, const void *caller, const void *frame,
                    const word *a);

/* Also for calls that are not counted: a handle must be forgotten before MPI can reuse it. */
HOT void dispatch_forget(enum call_rule rule, const word *a)
{
    if (rule == RULE_FREE_COMM && abi.known && a[0]) {
        traffic_forget_comms();
        comms_remove(abi_handle_at(a[0], 0));
    } else if (rule == RULE_FREE_REQUEST && abi.known && a[0]) {
        persistent_forget(abi_handle_at(a[0], 0));
    }
}

HOT void dispatch_before(struct meter *meter, enum call_id id, const struct call_row *row, const void *caller,
                         const void *frame, const word *a)
{
    dispatch_forget(row->rule, a);
    meter_enter(meter, id, row->kind == KIND_POLL, frame);
    if (abi.known)
        waits_before(meter, id, row, a);
    sites_enter(meter, id, caller, frame);
}

HOT void dispatch_count(struct meter *meter, enum call_id id, struct payload payload)
{
    ADD(meter->calls[id].bytes, payload.bytes);
    if (payload.to != TO_NOBODY)
        traffic_count(&meter->traffic, payload.to, payload.bytes);
}

HOT void dispatch_size(struct meter *meter, enum call_id id, const struct call_row *row, const word *a)
{
    struct payload payload = { 0, TO_NOBODY };
    struct operation operation;

    if (row->rule == RULE_START || row->rule == RULE_STARTALL) {
        bool all = row->rule == RULE_STARTALL;
        for (int i = 0; i < (all ? word_int(a[0]) : 1); i++)
            if (persistent_find(abi_handle_at(a[all], (size_t)i), &payload, &operation)) {
                dispatch_count(meter, id, payload);
                waits_open(&meter->waits, waits_handle_at(a[all], i), operation, true);
            }
    } else if (row->form & PERSISTENT) {
        payload = payload_of(meter, row->rule, row->form, a);
        operation = waits_of_request(meter, id, row, a);
        persistent_remember(abi_handle_at(a[row->arguments - 1], 0), payload, operation);
    } else if (row->rule >= RULE_BUFFER_1 || (row->rule >= RULE_SEND && row->rule <= RULE_PARTITIONED)) {
        dispatch_count(meter, id, payload_of(meter, row->rule, row->form, a));
    }
}

HOT void dispatch_after(struct meter *meter, enum call_id id, const struct call_row *row, const void *frame,
                        const word *a, int rc)
{
    const bool completes = row->form & (ONE_REQUEST | ALL_REQUESTS | ANY_REQUEST);
    const uint64_t sent_before = meter->calls[id].bytes;
    bool failed_poll = false;

    if (rc == 0 && row->kind == KIND_POLL)
        failed_poll = *(const int *)a[row->rule == RULE_IPROBE ? 3 : 1 + row->rule - RULE_FLAG_1] == 0
                      || waits_tested_in_vain(meter, row);
    else if (rc == 0 && abi.known)
        dispatch_size(meter, id, row, a);
    const bool readable = rc == 0 && !failed_poll && abi.known;
    const bool is_open = meter->call == id && meter->frame == frame;
    if (readable && !completes)
        waits_after(meter, id, row, a);
    else if (UNLIKELY(rc != 0))
        waits_forget_receives(&meter->waits);
    const uint64_t own_ticks = meter_leave(meter, id, row->kind == KIND_POLL, failed_poll, frame);
    if (is_open)
        sites_leave(meter, id, row, readable ? a : NULL, meter->calls[id].bytes - sent_before, failed_poll,
                    own_ticks);
    if (readable && completes) /* last, as a slow call's site asks whom its requests named */
        waits_after(meter, id, row, a);
}

#endif
