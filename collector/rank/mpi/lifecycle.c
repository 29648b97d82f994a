/* The calls that start and end a recording. */
#include "collector/rank/mpi/dispatch.h"
#include "collector/rank/session.h"

#include <errno.h>

static void *find_next(enum call_id id, enum call_prefix prefix, const void *caller, bool *recorded)
{
    void *library, *next = dispatch_next(id, prefix, caller, &library);

    *recorded = library && library == LOAD(recorded_library);
    return next;
}

static int init(enum call_id id, enum call_prefix prefix, const void *caller, PARAMETERS(4))
{
    int saved_errno = errno;
    bool recorded;
    int (*next)(PARAMETERS(4)) = find_next(id, prefix, caller, &recorded);
    void *library = next ? abi_library_of(next) : NULL;
    bool outermost = library && session_begin(id);

    errno = saved_errno;
    int rc = next ? next(ARGUMENTS(4)) : NO_SUCH_CALL;
    saved_errno = errno;
    if (outermost)
        session_open_window(rc == 0 ? library : NULL);
    errno = saved_errno;
    return rc;
}

static int finalize(enum call_prefix prefix, const void *caller)
{
    int saved_errno = errno;
    bool recorded;
    int (*next)(void) = find_next(CALL_Finalize, prefix, caller, &recorded);

    if (recorded)
        session_close_window();
    errno = saved_errno;
    return next ? next() : NO_SUCH_CALL;
}

static int abort_job(enum call_prefix prefix, const void *caller, word comm, word code)
{
    bool recorded;
    int (*next)(word comm, word code) = find_next(CALL_Abort, prefix, caller, &recorded);

    if (recorded)
        session_abort(word_int(code));
    return next ? next(comm, code) : NO_SUCH_CALL;
}

#define LIFECYCLE(prefix)                                                                          \
    EXPORT int prefix##_Init(PARAMETERS(2))                                                        \
    {                                                                                              \
        return init(CALL_Init, PREFIX_##prefix, __builtin_return_address(0), a0, a1, NULL, NULL);  \
    }                                                                                              \
    EXPORT int prefix##_Init_thread(PARAMETERS(4))                                                 \
    {                                                                                              \
        return init(CALL_Init_thread, PREFIX_##prefix, __builtin_return_address(0), ARGUMENTS(4)); \
    }                                                                                              \
    EXPORT int prefix##_Finalize(void)                                                             \
    {                                                                                              \
        return finalize(PREFIX_##prefix, __builtin_return_address(0));                             \
    }                                                                                              \
    EXPORT int prefix##_Abort(PARAMETERS(2))                                                       \
    {                                                                                              \
        return abort_job(PREFIX_##prefix, __builtin_return_address(0), ARGUMENTS(2));              \
    }

LIFECYCLE(MPI)
LIFECYCLE(PMPI)
