#include "collector/shared/calls.h"

#define AS_ROW(name, count, kind, rule, form) \
    [CALL_##name] = { "PMPI_" #name, count, KIND_##kind, RULE_##rule, form },

const struct call_row call_rows[CALL_COUNT] = { WRAPPED_CALLS(AS_ROW) LIFECYCLE_CALLS(AS_ROW) };
