/* MPI_X and PMPI_X for every row of calls.h. Fortran bindings call the latter, so they need no wrappers. */
#include "collector/rank/mpi/dispatch.h"

/* Calls that take microseconds or are made once, and the large-count forms, share the general path. */
#define IS_GENERAL(kind, form)                                       \
    ((kind) >= KIND_SETUP || (form) & (WIDE | PERSISTENT | IN_ORDER) \
     || ((kind) == KIND_COLLECTIVE && !((form)&TOGETHER)))

#define WRAPPER(prefix, name, count, kind, rule, form)                                                      \
    EXPORT int prefix##_##name(PARAMETERS(count))                                                           \
    {                                                                                                       \
        static const struct call_row row = { "", count, KIND_##kind, RULE_##rule, form };                   \
        int (*next)(PARAMETERS(count)) = LOAD(next_calls[CALL_##name][PREFIX_##prefix]);                    \
        struct meter *meter = this_meter;                                                                   \
                                                                                                            \
        if (IS_GENERAL(KIND_##kind, form) || UNLIKELY(!next || !meter || meter->call != CALL_NONE))         \
            return dispatch_slowly(CALL_##name, PREFIX_##prefix, __builtin_return_address(0),               \
                                   __builtin_dwarf_cfa(), (const word[MAX_ARGUMENTS]){ ARGUMENTS(count) }); \
        const word a[count] = { ARGUMENTS(count) };                                                         \
        dispatch_before(meter, CALL_##name, &row, __builtin_return_address(0), __builtin_dwarf_cfa(), a);   \
        int rc = next(ARGUMENTS(count));                                                                    \
        dispatch_after(meter, CALL_##name, &row, __builtin_dwarf_cfa(), a, rc);                             \
        return rc;                                                                                          \
    }

#define AS_WRAPPERS(...) WRAPPER(MPI, __VA_ARGS__) WRAPPER(PMPI, __VA_ARGS__)
WRAPPED_CALLS(AS_WRAPPERS)
