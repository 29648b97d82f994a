/* The general way through a wrapper: first calls, nested calls, a privately loaded MPI, no recording. */
#include "collector/rank/mpi/dispatch.h"

#include "collector/rank/loader/resolve.h"
#include "collector/rank/threads.h"

#include <errno.h>

void *next_calls[CALL_COUNT][2];
void *recorded_library;

static struct memo private_calls, private_libraries;

void *dispatch_next(enum call_id id, enum call_prefix prefix, const void *caller, void **library)
{
    const char *name = prefix == PREFIX_PMPI ? call_rows[id].profiling_name : call_name(id);
    size_t key = 2 * (size_t)id + prefix;
    void *next = LOAD(next_calls[id][prefix]);

    *library = LOAD(recorded_library);
    if (next)
        return next;
    next = memo_get(&private_calls, caller, key);
    if (!next && (next = resolve_for_all(name)) != NULL) {
        STORE(next_calls[id][prefix], next);
        return next;
    }
    if (!next && (next = resolve_for(caller, name)) != NULL)
        memo_put(&private_calls, caller, key, next);
    /* Serial stubs may be loaded beside the real MPI. Their calls, and their handles, are not ours to use. */
    if (next && !(*library = memo_get(&private_libraries, next, 0))) {
        *library = abi_library_of(next);
        memo_put(&private_libraries, next, 0, *library ? *library : next);
    }
    return next;
}

/* An error handler that throws or jumps leaves its call open, and so does a switch to another user-level
 * thread. A later call from no deeper in the stack shows that. When the call really ended is not known, so
 * its time is dropped. */
static void close_if_abandoned(struct meter *meter, const void *frame)
{
    if (meter->call == CALL_NONE || meter->call >= CALL_Init || (uintptr_t)frame < (uintptr_t)meter->frame)
        return;
    stopwatch_stop(&meter->mpi, meter->entered);
    STORE(meter->call, CALL_NONE);
    STORE(meter->poll_ended, 0);
}

/* Callers pop their own arguments, so a function may be given more than it takes. */
static int forward(void *next, const word *a)
{
    return ((int (*)(PARAMETERS(13)))next)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10],
                                           a[11], a[12]);
}

int dispatch_slowly(enum call_id id, enum call_prefix prefix, const void *caller, const void *frame,
                    const word *a)
{
    const struct call_row *row = &call_rows[id];
    int saved_errno = errno;
    void *library, *next = dispatch_next(id, prefix, caller, &library);
    bool recorded = library && library == LOAD(recorded_library);
    struct meter *meter = !recorded ? NULL : this_meter ? this_meter : threads_meter();

    errno = saved_errno;
    if (!next)
        return NO_SUCH_CALL;
    if (meter)
        close_if_abandoned(meter, frame);
    if (!meter || meter->call != CALL_NONE) {
        if (recorded)
            dispatch_forget(row->rule, a);
        return forward(next, a);
    }
    dispatch_before(meter, id, row, caller, frame, a);
    int rc = forward(next, a);
    dispatch_after(meter, id, row, frame, a, rc);
    return rc;
}
